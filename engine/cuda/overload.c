#include "cuda/overload.h"

static Rank rank_qualifiers(const Type *from, const Type *to) {
  if ((from->is_const && !to->is_const) || (from->is_volatile && !to->is_volatile))
    return RANK_NONE;
  return from->is_const == to->is_const && from->is_volatile == to->is_volatile ? RANK_EXACT
                                                                                : RANK_QUALIFIED;
}

static Rank rank_pointer(const Value *value, const Type *to) {
  if (cu_is_null(value)) return RANK_CONVERTED;
  if (value->type->kind != TYPE_POINTER && value->type->kind != TYPE_ARRAY) return RANK_NONE;
  Rank rank = rank_qualifiers(value->type->target, to->target);
  if (cu_same_type(value->type->target, to->target)) return rank;
  return (to->target->kind == TYPE_VOID || cu_derives(value->type->target, to->target)) &&
                 rank != RANK_NONE
             ? RANK_CONVERTED
             : RANK_NONE;
}

static Rank rank_of(Unit *unit, const Value *value, const Type *to, bool may_construct);

static Rank best_conversion(Unit *unit, const Value *value, const Type *to, bool is_cast,
                            Function **best) {
  Rank least = RANK_NONE;
  const Symbol *symbol =
      cu_find_member(unit, value->type->record, cu_name(unit, "operator conversion"));
  for (Function *function = symbol ? symbol->functions : NULL; function;
       function = function->next) {
    cu_spend(unit, 1);
    if (function->failure || function->generic || (function->is_explicit && !is_cast)) continue;
    Rank object = rank_qualifiers(value->type, function->parameters->type->target);
    const Type *result = function->result;
    bool is_place = result->kind == TYPE_REFERENCE;
    Value given = {value->at, is_place ? result->target : result,
                   .storage = is_place ? result->space : NULL};
    Rank rank = object == RANK_NONE ? RANK_NONE
                : to                ? rank_of(unit, &given, to, false)
                                    : RANK_EXACT;
    /* Later in the list is earlier in the source. */
    if (rank < RANK_CONSTRUCTED &&
        (rank < least || (rank == least && (object == RANK_EXACT ||
                                            !value->type->is_const ==
                                                (*best)->parameters->type->target->is_const)))) {
      least = rank;
      *best = function;
    }
  }
  return least;
}

Function *cu_find_conversion(Unit *unit, const Value *value, const Type *type, bool is_cast) {
  Function *best = NULL;
  if (value->type->kind == TYPE_RECORD) best_conversion(unit, value, type, is_cast, &best);
  return best;
}

static bool can_construct(Unit *unit, const Value *value, const Record *record) {
  for (Function *maker = record->constructors; maker; maker = maker->next) {
    const Failure *failure = NULL;
    const Function *made =
        maker->generic && !maker->is_explicit
            ? cu_apply_function_template(unit, value->at, maker, NULL,
                                         (Values){(Value *)value, 1, 1}, &failure)
            : maker;
    cu_spend(unit, 1);
    if (made && !made->failure && !made->is_explicit && made->count &&
        (made->count == 1 || made->parameters[1].fallback) &&
        rank_of(unit, value, made->parameters[0].type, false) != RANK_NONE)
      return true;
  }
  return false;
}

static Rank rank_of(Unit *unit, const Value *value, const Type *to, bool may_construct) {
  const Type *from = value->type;
  if (to->kind == TYPE_REFERENCE) {
    bool is_place = value->storage || value->operands, inherits = cu_derives(from, to->target);
    if (!is_place || !(inherits || cu_same_type(from, to->target)))
      return to->target->is_const || to->takes_temporaries
                 ? rank_of(unit, value, to->target, may_construct)
                 : RANK_NONE;
    Rank rank = rank_qualifiers(from, to->target);
    return inherits && rank != RANK_NONE ? RANK_CONVERTED : rank;
  }
  if (cu_derives(from, to)) return RANK_CONVERTED;
  if (from->kind == TYPE_RECORD && !cu_same_type(from, to) && may_construct) {
    Function *conversion = NULL;
    Rank rest = best_conversion(unit, value, to, false, &conversion);
    if (conversion) return RANK_CONSTRUCTED + rest;
  }
  if (to->kind == TYPE_POINTER) return rank_pointer(value, to);
  if (value->null && cu_is_arithmetic(to)) return RANK_CONSTRUCTED;
  if (cu_same_type(from, to)) return RANK_EXACT;
  if (cu_is_arithmetic(from) && cu_is_arithmetic(to)) {
    bool promoted = from->kind == TYPE_FLOAT ? to->kind == TYPE_DOUBLE
                                             : from->kind < TYPE_INT && to->kind == TYPE_INT;
    return promoted ? RANK_PROMOTED : RANK_CONVERTED;
  }
  if (to->kind == TYPE_BOOL && from->target) return RANK_CONVERTED;
  return may_construct && to->kind == TYPE_RECORD && can_construct(unit, value, to->record)
             ? RANK_CONSTRUCTED
             : RANK_NONE;
}

/* The copy of a function with `auto` parameters that is for these values, or NULL. */
static Function *settle_autos(Unit *unit, Function *function, const Value *values, size_t count) {
  Function *copy = NULL;
  for (size_t i = 0; i < function->count; i++) {
    if (!cu_has_auto(function->parameters[i].type)) continue;
    if (!copy) {
      size_t bytes = function->count * sizeof(Parameter);
      copy = memcpy(CU_NEW(unit, Function), function, sizeof *copy);
      copy->parameters = memcpy(cu_allocate(unit, bytes), function->parameters, bytes);
    }
    const Type **type = &copy->parameters[i].type;
    if (i >= count || !(*type = cu_deduce_auto(unit, *type, values[i].type))) return NULL;
  }
  if (!copy) return function;
  for (Function *known = function->concrete; known; known = known->concrete)
    if (cu_same_parameters(unit, known, copy)) return known;
  return function->concrete = copy;
}

static void consider(Unit *unit, Overloads *overloads, Function *function, Function *siblings) {
  size_t first = cu_first_taken(overloads, function), count = overloads->values.count - first;
  const Value *values = count ? overloads->values.items + first : NULL;
  if (count > function->count || (count < function->count && !function->parameters[count].fallback))
    return;
  function = settle_autos(unit, function, values, count);
  if (!function) return;
  Rank *ranks = cu_allocate(unit, overloads->values.count * sizeof *ranks);
  for (size_t i = 0; i < count; i++) {
    const Type *type = function->parameters[i].type;
    bool is_object = i == 0 && function->has_this;
    if (is_object && !cu_same_type(values->type, type->target) &&
        !cu_derives(values->type, type->target))
      return;
    /* A struct is not made from a value by way of another of its own kind. */
    const Record *wanted = (type->kind == TYPE_REFERENCE ? type->target : type)->record;
    bool may_construct = !function->is_constructor || count > 1 || wanted != function->record;
    ranks[first + i] = is_object ? rank_qualifiers(values->type, type->target)
                                 : rank_of(unit, &values[i], type, may_construct);
    if (ranks[first + i] == RANK_NONE) return;
  }
  Candidate *candidate = CU_NEW(unit, Candidate);
  *candidate = (Candidate){function, siblings, ranks, overloads->candidates};
  overloads->candidates = candidate;
}

static Function *apply_template(Unit *unit, Overloads *overloads, Function *generic) {
  size_t first = overloads->has_object;
  size_t count = overloads->values.count - first;
  Values values = {count ? overloads->values.items + first : NULL, count};
  const Failure *failure = NULL;
  Function *function = cu_apply_function_template(unit, overloads->at, generic,
                                                  overloads->arguments, values, &failure);
  if (failure) *(failure->is_mismatch ? &overloads->mismatch : &overloads->unreadable) = failure;
  return function;
}

/* Bodies are read after the whole file, but must not see overloads that are declared later. A
 * template does see those that take a struct. */
static bool is_in_sight(const Unit *unit, const Overloads *overloads, const Function *function) {
  const Instance *caller = unit->frame->instance;
  if (!caller || caller->function->record || function->record || function->at < overloads->at ||
      !function->next || cu_in_prelude(unit, overloads->at))
    return true;
  for (size_t i = 0; caller->function->bindings && i < overloads->values.count; i++) {
    const Type *type = overloads->values.items[i].type;
    while (type->target) type = type->target;
    if (type->record) return true;
  }
  return false;
}

void cu_consider(Unit *unit, Overloads *overloads, Function *functions) {
  for (Function *function = functions; function; function = function->next) {
    cu_spend(unit, 1);
    if (function->is_specialization || (overloads->arguments && !function->generic) ||
        !is_in_sight(unit, overloads, function))
      continue;
    if (function->failure) overloads->unreadable = function->failure;
    if (function->failure || (function->has_this && !overloads->has_object)) continue;
    Function *made = function->generic ? apply_template(unit, overloads, function) : function;
    if (made) consider(unit, overloads, made, functions);
  }
}

static int specificity_of(Unit *unit, const Function *function) {
  const Template *generic = function->origin->generic;
  return cu_specificity(unit, generic, cu_parameter_list(unit, generic));
}

/* Of two that fit equally: the user's, then one that is no template, then the more specialised.
 * A template's declaration goes before its definition, since it has the defaults. */
static bool wins_tie(Unit *unit, const Function *a, const Function *b) {
  bool a_is_own = !cu_in_prelude(unit, a->at), b_is_own = !cu_in_prelude(unit, b->at);
  if (a_is_own != b_is_own) return a_is_own;
  if (!a->origin || !b->origin) return b->origin != NULL;
  int lead = specificity_of(unit, a) - specificity_of(unit, b);
  bool is_declaration = !cu_is(a->origin->generic->outline.end - 1, "}");
  return lead ? lead > 0 : is_declaration && a->at < b->at;
}

static bool is_better(Unit *unit, const Overloads *overloads, const Candidate *a,
                      const Candidate *b) {
  bool better = false;
  cu_spend(unit, 1 + overloads->values.count);
  for (size_t i = 0; i < overloads->values.count; i++) {
    if (a->ranks[i] > b->ranks[i]) return false;
    better |= a->ranks[i] < b->ranks[i];
  }
  return better || wins_tie(unit, a->function, b->function);
}

const Candidate *cu_best(Unit *unit, const Overloads *overloads) {
  const Candidate *best = overloads->candidates;
  for (const Candidate *other = best; other; other = other->next)
    if (is_better(unit, overloads, other, best)) best = other;
  for (const Candidate *other = overloads->candidates; other; other = other->next)
    if (other != best && !is_better(unit, overloads, best, other)) return NULL;
  return best;
}

/* CUDA's maths takes any mix of numbers: min and max in their common type, the rest as doubles. */
static const Candidate *best_for_mixed(Unit *unit, const Overloads *overloads) {
  const Type *type = cu_basic(cu_among(overloads->at, "min max") ? TYPE_INT : TYPE_DOUBLE);
  for (size_t i = 0; i < overloads->values.count; i++)
    if (cu_is_arithmetic(overloads->values.items[i].type))
      type = cu_common_type(type, overloads->values.items[i].type);
  for (const Candidate *candidate = overloads->candidates; candidate; candidate = candidate->next) {
    const Function *function = candidate->function;
    if (cu_in_prelude(unit, function->at) && function->count &&
        function->parameters->type->kind == type->kind &&
        (function->count == 1 || function->parameters[1].type->kind == type->kind))
      return candidate;
  }
  return NULL;
}

void cu_fail_overloads(Unit *unit, const Overloads *overloads, const Name *name) {
  const char *types = "";
  for (size_t i = overloads->has_object; i < overloads->values.count && i < 16; i++)
    types = cu_format(unit, "%s%s%s", types, *types ? ", " : "",
                      cu_describe(unit, overloads->values.items[i].type));
  if (overloads->candidates)
    cu_fail(unit, overloads->at, "'%.80s' is ambiguous for (%s)", name->text, types);
  cu_mismatch(unit, overloads->at, "no '%.80s' takes (%s)%s%s", name->text, types,
              overloads->mismatch ? "; " : "",
              overloads->mismatch ? overloads->mismatch->cause : "");
}

Function *cu_resolve(Unit *unit, const Overloads *overloads, const Name *name) {
  const Candidate *best = cu_best(unit, overloads);
  bool exact = best != NULL;
  for (size_t i = 0; exact && i < overloads->values.count; i++)
    exact = best->ranks[i] <= (best->function->origin ? RANK_QUALIFIED : RANK_EXACT);
  if (overloads->unreadable && !exact)
    cu_fail_use(unit, overloads->at, name, overloads->unreadable);
  if (!best) best = best_for_mixed(unit, overloads);
  if (!best) cu_fail_overloads(unit, overloads, name);
  return cu_complete_function(unit, best->function, best->siblings);
}
