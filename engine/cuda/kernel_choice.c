/* Which of a file's kernels are translated. */
#include "cuda/template.h"

/* A prototype that matches no definition is not a kernel. */
static bool is_defined(const Function *function) {
  if (function->generic) return cu_is(function->generic->outline.end - 1, "}");
  return function->body || function->failure;
}

static const char *list_kernels(Unit *unit) {
  const char *list = "";
  for (const Function *kernel = unit->file->kernels; kernel && strlen(list) < 300;
       kernel = kernel->next_kernel) {
    if (!is_defined(kernel)) continue;
    list = cu_format(unit, "%s%s%.80s", list, *list ? ", " : "", kernel->name->text);
    if (kernel->generic)
      list = cu_format(unit, "%s<%s>", list, cu_describe_parameters(unit, kernel->generic));
  }
  return list;
}

static _Noreturn void fail_overloaded(Unit *unit, const Function *kernel) {
  cu_fail(unit, kernel->at,
          "'%.80s' is overloaded: 'name' must give the types of its first parameters, as in "
          "\"%.80s(float *)\"",
          kernel->name->text, kernel->name->text);
}

static Function *choose_all(Unit *unit, const Token *start) {
  Function *first = NULL, **link = &first;
  for (Function *kernel = unit->file->kernels; kernel; kernel = kernel->next_kernel) {
    if (kernel->generic || !is_defined(kernel)) continue;
    for (const Function *other = first; other; other = other->next_chosen) {
      cu_spend(unit, 1);
      if (other->name == kernel->name) fail_overloaded(unit, kernel);
    }
    *link = kernel;
    link = &kernel->next_chosen;
  }
  if (first) return first;
  if (!*list_kernels(unit)) cu_fail(unit, start, "the source defines no __global__ function");
  cu_fail(unit, start,
          "'name' must pick a template's instance, as in \"name<float, 4>\"; the source has %s",
          list_kernels(unit));
}

typedef struct Search {
  const Token *word;
  const Name *qualifier;
  const Bindings *arguments;
  const Failure *failure; /* of a template that does not take them */
  const Type **types;     /* of the first parameters */
  size_t type_count;
} Search;

static Function *first_overload(const Function *kernel) {
  const Symbol *symbol = kernel->name->global;
  while (symbol && symbol->home != kernel->at->home) symbol = symbol->rival;
  return symbol ? symbol->functions : NULL;
}

static Function *instance_of(Unit *unit, Search *search, Function *kernel) {
  const Namespace *home = kernel->at->home;
  if (kernel->name != search->word->name ||
      (search->qualifier && (!home || home->name != search->qualifier)))
    return NULL;
  if (!kernel->generic) return is_defined(kernel) && !search->arguments ? kernel : NULL;
  const Failure *failure = NULL;
  Function *made = cu_apply_function_template(unit, search->word, kernel, search->arguments,
                                              (Values){0}, &failure);
  if (failure && (!search->failure || !failure->is_mismatch)) search->failure = failure;
  made = made ? cu_complete_function(unit, made, first_overload(kernel)) : NULL;
  return made && made->body ? made : NULL;
}

static bool starts_with_types(const Function *kernel, const Search *search) {
  if (kernel->failure) return !search->type_count;
  for (size_t i = 0; i < search->type_count; i++)
    if (i >= kernel->count || !cu_same_type(kernel->parameters[i].type, search->types[i]))
      return false;
  return true;
}

static void read_types(Unit *unit, Search *search) {
  size_t capacity = 0;
  do {
    const Type *type = cu_parse_type(unit);
    search->types = cu_grow(unit, search->types, search->type_count, &capacity, sizeof(Type *));
    search->types[search->type_count++] = type;
  } while (cu_accept(unit, ","));
  cu_expect(unit, ")");
}

static Search read_name(Unit *unit, const Token *start, const Token *name) {
  Search search = {name};
  for (; search.word->kind == TOKEN_WORD && cu_is(search.word + 1, "::"); search.word += 2)
    search.qualifier = search.word->name;
  if (search.word->kind != TOKEN_WORD)
    cu_fail(unit, start, "'name' does not spell a kernel's name");
  unit->token = search.word + 1;
  if (cu_is(unit->token, "<")) search.arguments = cu_parse_template_arguments(unit);
  if (cu_accept(unit, "(")) read_types(unit, &search);
  if (unit->token->kind != TOKEN_END) cu_fail_expected(unit, "the end of the kernel's name");
  return search;
}

Function *cu_choose_kernels(Unit *unit, const Token *start, const Token *name) {
  if (!name) return choose_all(unit, start);
  Search search = read_name(unit, start, name);
  Function *chosen = NULL;
  for (Function *kernel = unit->file->kernels; kernel; kernel = kernel->next_kernel) {
    Function *made = instance_of(unit, &search, kernel);
    if (made && !starts_with_types(made, &search)) continue;
    if (made && chosen && made->body != chosen->body && !made->origin == !chosen->origin)
      fail_overloaded(unit, kernel);
    if (made && (!chosen || (chosen->origin && !made->origin))) chosen = made;
  }
  if (chosen) return chosen;
  if (search.failure) cu_raise(unit, search.failure);
  if (!*list_kernels(unit)) cu_fail(unit, start, "the source defines no __global__ function");
  cu_fail(unit, start, "there is no kernel '%.80s%s'; the source has %s", search.word->name->text,
          search.type_count  ? "(...)"
          : search.arguments ? "<...>"
                             : "",
          list_kernels(unit));
}
