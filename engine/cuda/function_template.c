/* The functions that templates give, and the bodies that are declared apart from them. */
#include "cuda/template.h"

typedef struct Application {
  const Token *at;
  Function *generic;
  const Bindings *given;
  Values values;
  Function *result;
} Application;

static Function *read_signature(Unit *unit, const Template *generic, Function sketch,
                                const Bindings *bindings) {
  Function *function = memcpy(CU_NEW(unit, Function), &sketch, sizeof sketch);
  function->bindings = bindings;
  Bookmark bookmark =
      cu_visit(unit, (Frame){NULL, generic->record, bindings}, generic->outline.first);
  cu_parse_signature(unit, function);
  cu_return(unit, bookmark);
  return function;
}

static void apply(Unit *unit, void *data) {
  Application *application = data;
  Template *generic = application->generic->generic;
  const Bindings *given = application->given ? application->given : &(Bindings){0};
  if (generic->failure) cu_raise(unit, generic->failure);
  Bindings found = {.count = given->count > generic->count ? given->count : generic->count};
  found.symbols = cu_allocate(unit, found.count * sizeof(Symbol *));
  for (size_t i = 0; i < given->count; i++) found.symbols[i] = given->symbols[i];
  cu_descend(unit, application->at);
  cu_deduce_call(unit, application->at, generic, cu_parameter_list(unit, generic),
                 application->values, &found);
  Product *product = cu_product(unit, generic, cu_bind(unit, application->at, generic, &found));
  if (!product->function) {
    Function sketch = *application->generic;
    sketch.origin = application->generic;
    sketch.arguments = product->arguments;
    sketch.generic = NULL;
    sketch.next = sketch.next_kernel = NULL;
    product->function = read_signature(unit, generic, sketch, product->arguments);
  }
  cu_ascend(unit);
  application->result = product->function;
}

Function *cu_apply_function_template(Unit *unit, const Token *at, Function *generic,
                                     const Bindings *given, Values values,
                                     const Failure **failure) {
  const Token *resume = unit->token;
  Application application = {at, generic, given, values};
  *failure = cu_attempt(unit, apply, &application);
  unit->token = resume;
  return application.result;
}

static bool same_signature(Unit *unit, const Function *a, const Function *b) {
  return cu_same_parameters(unit, a, b) &&
         (cu_has_auto(a->result) || cu_has_auto(b->result) || cu_same_type(a->result, b->result));
}

static bool is_specialization_of(Unit *unit, const Function *special, const Function *function) {
  const Bindings *spelled = special->arguments;
  if (!special->is_specialization || special->failure || !special->body ||
      !same_signature(unit, special, function) ||
      (spelled && spelled->count > function->arguments->count))
    return false;
  for (size_t i = 0; spelled && i < spelled->count; i++)
    if (!cu_same_argument(spelled->symbols[i], function->arguments->symbols[i])) return false;
  return true;
}

/* One whose signature cannot be read names a type that is unknown here, so it is for others. */
static Function *find_specialization(Unit *unit, const Function *function, Function *siblings) {
  for (; siblings; siblings = siblings->next) {
    cu_spend(unit, 1);
    if (is_specialization_of(unit, siblings, function)) return siblings;
  }
  return NULL;
}

static void find_later_template(Unit *unit, Function *function, Function *siblings) {
  for (; siblings && !function->body; siblings = siblings->next) {
    const Template *generic = siblings->generic;
    const Failure *failure = NULL;
    cu_spend(unit, 1);
    if (!generic || !cu_is(generic->outline.end - 1, "}") ||
        generic->count != function->arguments->count)
      continue;
    const Function *other = cu_apply_function_template(unit, function->at, siblings,
                                                       function->arguments, (Values){0}, &failure);
    if (other && same_signature(unit, other, function)) cu_merge_function(unit, function, other);
  }
}

typedef struct Member {
  const Template *generic;
  Function *function;
} Member;

/* Its head has the parameters of the struct's template, or of the specialisation in use. */
static void read_member(Unit *unit, void *data) {
  const Member *member = data;
  Function *function = member->function;
  const Template *generic = member->generic;
  Function *sketch = cu_sketch_function(unit, &generic->outline);
  if (!sketch) return;
  sketch->is_constructor = function->is_constructor;
  const Bindings *bindings = cu_bind(unit, function->at, generic, function->record->bindings);
  const Function *other = read_signature(unit, generic, *sketch, bindings);
  if (other->record == function->record && other->name == function->name &&
      cu_same_parameters(unit, other, function))
    cu_merge_function(unit, function, other);
}

static void find_member_outside(Unit *unit, Function *function) {
  const Token *resume = unit->token;
  const Template *member = function->record->generic->members;
  for (; member && !function->body; member = member->next) {
    cu_spend(unit, 1);
    if (member->at->name != function->at->name) continue;
    const Failure *failure = cu_attempt(unit, read_member, &(Member){member, function});
    if (failure && !failure->is_mismatch) cu_raise(unit, failure);
  }
  unit->token = resume;
}

Function *cu_complete_function(Unit *unit, Function *function, Function *siblings) {
  Function *special = function->origin ? find_specialization(unit, function, siblings) : NULL;
  for (size_t i = 1; special && i <= function->count - function->has_this; i++)
    special->parameters[special->count - i].fallback =
        function->parameters[function->count - i].fallback;
  if (special) {
    special->bindings =
        function->bindings; /* for those defaults; its own text has none of the names */
    if (special->has_this && !function->has_this) {
      special->has_this = false; /* outside its struct, a static function does not say so */
      special->parameters++;
      special->count--;
    }
    return special;
  }
  if (function->origin) find_later_template(unit, function, siblings);
  if (!function->origin && function->record && function->record->generic)
    find_member_outside(unit, function);
  return function;
}
