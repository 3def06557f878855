/* Templates. One is kept as its tokens, and these are parsed with its parameters bound. */
#ifndef CUDA_TEMPLATE_H
#define CUDA_TEMPLATE_H

#include "cuda/syntax.h"

typedef struct TemplateParameter {
  Name *name;               /* may be NULL */
  const Token *first, *end; /* without its default */
  const Token *fallback, *fallback_end;
  SymbolKind kind; /* SYMBOL_VALUE also takes a function */
} TemplateParameter;

/* What a template has given for one list of arguments. */
typedef struct Product {
  const Bindings *arguments;
  Symbol *symbol;
  Function *function;
  struct Product *next;
} Product;

typedef struct Template {
  const Token *at;
  TemplateParameter *parameters;
  size_t count;
  Outline outline;      /* of what follows its head */
  const Token *pattern; /* the < after the name of a specialisation */
  Record *record;       /* that it is declared in */
  const Bindings *bindings;
  const Failure *failure;
  Product *products;
  struct Template *specializations, *members; /* the latter are defined outside the struct */
  struct Template *next;
} Template;

/* template_declaration.c */

/* The > that closes a list of template arguments, or NULL. */
const Token *cu_angle_end(Unit *unit, const Token *open);
/* As cu_skip, also over such a list. */
const Token *cu_skip_angles(Unit *unit, const Token *token);
/* From `template`, to the end of the declaration. */
void cu_declare_template(Unit *unit);

/* template.c */

/* From the <. */
Bindings *cu_parse_template_arguments(Unit *unit);
/* Names the arguments, checks them, and adds the defaults. */
const Bindings *cu_bind(Unit *unit, const Token *at, const Template *generic,
                        const Bindings *given);
bool cu_same_argument(const Symbol *a, const Symbol *b);
/* The product for these arguments. A new one is empty. */
Product *cu_product(Unit *unit, Template *generic, const Bindings *arguments);
/* The struct, type or variable. */
Symbol *cu_apply_template(Unit *unit, const Token *at, Template *generic, const Bindings *given);
/* Such as "scale<float, 4>". */
const char *cu_describe_instance(Unit *unit, const Name *name, const Bindings *arguments);
/* Such as "class T, int N = 4". */
const char *cu_describe_parameters(Unit *unit, const Template *generic);

/* function_template.c */

/* The function that a template gives for a call, or NULL and the reason. `given` may be NULL. */
Function *cu_apply_function_template(Unit *unit, const Token *at, Function *generic,
                                     const Bindings *given, Values values, const Failure **failure);
/* Finds a body or a specialisation that is declared apart from the function. `siblings` starts
 * the list of its overloads. */
Function *cu_complete_function(Unit *unit, Function *function, Function *siblings);

/* deduction.c */

/* Adds to `found`, which has room for all parameters, what a call's arguments say of them. */
void cu_deduce_call(Unit *unit, const Token *at, const Template *generic, const Token *parameters,
                    Values values, Bindings *found);
/* The same for a specialisation's pattern and the arguments of its template. */
void cu_deduce_pattern(Unit *unit, const Template *specialization, const Bindings *arguments,
                       Bindings *found);
/* Grows with how much the tokens from a ( or < demand of what they match. */
int cu_specificity(Unit *unit, const Template *generic, const Token *open);
/* The ( of a function template's parameters. */
const Token *cu_parameter_list(Unit *unit, const Template *generic);

#endif
