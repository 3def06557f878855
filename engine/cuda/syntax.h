/* The parser. It checks and translates in one pass over the tokens, and passes over a function
 * again for each combination of address spaces that it is called with, over a template for each
 * list of arguments, and over a constexpr function for each call. */
#ifndef CUDA_SYNTAX_H
#define CUDA_SYNTAX_H

#include "cuda/type.h"

/* A node in the graph of what may differ between the threads of a block. NULL never differs. */
typedef struct Flow {
  struct FlowEdge *edges;
  struct Flow *next_reached;
  Space *origin;      /* of an integer variable: as of the Values that it has been given */
  const Token *array; /* of a pointer variable: as of the Values that it has been given */
  bool varies;
  bool addressed; /* of a variable: whether something points to it */
  bool lane;      /* of a variable: whether it has been given a Value that is a lane */
} Flow;

/* An expression, translated. */
typedef struct Value {
  const Token *at;
  const Type *type;
  const Code *code;
  Space *storage; /* of an lvalue; else NULL */
  Space *origin;  /* of the pointer that an integer was made from */
  Flow *flow;
  Flow *variable; /* of the private variable that this is, or is part of */
  /* Of an assignment or a ?:, which are lvalues in C++ and not in C: see cu_lvalue. */
  const struct Value *operands;
  const Token *sign;  /* the assignment's */
  const Token *array; /* declares the __shared__ variable that this lies in or points into */
  Symbol *slot;       /* the variable that this is, in a function that is being evaluated */
  int64_t integer;
  double real;
  bool is_real;  /* a float that is known, for integers that are made from it */
  bool constant; /* an integer that is known */
  bool null;     /* nullptr */
  bool lane;     /* threadIdx.x, give or take an offset */
} Value;

typedef struct Values {
  Value *items;
  size_t count, capacity;
} Values;

/* What a function needs from the kernel that calls it, as bits of a mask. */
typedef enum HiddenParameter {
  HIDDEN_CONSTANTS = CUDA_CONSTANTS,
  HIDDEN_GLOBALS = CUDA_GLOBALS,
  HIDDEN_DYNAMIC,
  HIDDEN_VOTE,
  HIDDEN_SHARED, /* and up: the __shared__ variables that are declared outside kernels */
  HIDDEN_COUNT = 64
} HiddenParameter;

typedef enum SymbolKind {
  SYMBOL_VALUE, /* a local variable or an enumerator */
  SYMBOL_TYPE,
  SYMBOL_FUNCTION,
  SYMBOL_TEMPLATE, /* of a struct, an alias or a variable */
  SYMBOL_FIELD,
  SYMBOL_INDEX,    /* threadIdx and its kin */
  SYMBOL_TABLE,    /* a constant at file scope */
  SYMBOL_VARIABLE, /* __constant__ or __device__, in a block that the host owns */
  SYMBOL_SHARED,
  SYMBOL_REFUSED
} SymbolKind;

struct Symbol {
  SymbolKind kind;
  const Token *at;
  Name *name;
  const Namespace *home;
  const Type *type;
  Value value;
  const char *spelling;
  const Code *initializer;
  struct Function *functions;
  struct Template *generic;
  const struct Bindings *arguments; /* of a function that is a template's argument */
  const struct Function *owner;     /* that a __shared__ variable is declared in */
  const Failure *failure;
  CudaBlock block;
  int64_t offset, alignment;
  bool used, is_dynamic;
  bool by_pointer;        /* of what a lambda has captured */
  struct Frame *frame;    /* of a local */
  struct Statement *loop; /* that a local is declared in */
  Symbol *shadowed, *next, *next_variable;
  Symbol *rival; /* of the same name, in another namespace */
};

/* A template's arguments. Once they have their parameters' names, they are a scope. */
typedef struct Bindings {
  Symbol **symbols; /* NULL for one that is not known yet */
  size_t count;
  const struct Bindings *outer;
} Bindings;

/* What a name, perhaps with qualifiers and template arguments, stands for. */
typedef struct Lookup {
  Symbol *symbol;    /* may be NULL */
  const Token *word; /* its last word */
  const Token *end;  /* the token after it. A function's template arguments are left to come */
  Record *owner;     /* the struct that qualifies it */
  bool qualified;
} Lookup;

typedef struct Parameter {
  const Token *at;
  Name *name; /* may be NULL */
  const Type *type;
  const Token *fallback; /* its default argument */
  bool restricted;
} Parameter;

typedef struct Function {
  const Token *at;
  Name *name;
  const Type *result;
  Parameter *parameters; /* `this` comes first */
  size_t count;
  const Token *body;  /* its {, or the : of a constructor */
  const char *opencl; /* the built-in that it stands for */
  Record *record;
  const Failure *failure;
  struct Template
      *generic; /* of a function template, which has no parameters until it is applied */
  const struct Function *origin; /* the template that this was made from */
  const Bindings *bindings;      /* the names that its body sees */
  const Bindings *arguments;     /* of its template, or those that a specialisation spells out */
  const Symbol *captures;        /* of a lambda */
  bool is_kernel, is_constructor, has_this, is_defaulted;
  bool is_constexpr, is_explicit, is_specialization, is_lambda;
  bool is_too_long;          /* to be evaluated where that is not needed */
  struct Function *concrete; /* its copies for the types that `auto` parameters have had */
  struct Instance *instances;
  struct Function *next, *next_kernel, *next_chosen;
} Function;

/* A call that all threads of a block must make together, because it holds a barrier. */
typedef struct Meeting {
  const Token *at;
  Code *slot;              /* stands for the call in its expression */
  const char *callee;      /* NULL for a store in lockstep, of a value through a pointer */
  struct Instance *target; /* NULL for a built-in */
  const Type *result;
  Values arguments;
  Code *old;        /* of a store: a slot for the value that it replaces */
  bool conditional; /* after a comma, so that it cannot be moved out */
  bool is_test;     /* no call, but the condition of a &&, || or ?: that has one in a branch */
  const struct Meeting *test; /* of the innermost such branch that this is in */
  bool wanted;                /* the outcome of that test which leads here */
  struct Meeting *next;
} Meeting;

/* A full expression. */
typedef struct Step {
  const Code *code;
  Meeting *meetings;
} Step;

typedef enum StatementKind {
  STATEMENT_PLAIN,
  STATEMENT_LIST,
  STATEMENT_BLOCK,
  STATEMENT_IF,
  STATEMENT_LOOP,
  STATEMENT_SWITCH,
  STATEMENT_CASE, /* without a value for `default` */
  STATEMENT_BREAK,
  STATEMENT_CONTINUE,
  STATEMENT_RETURN
} StatementKind;

typedef struct Statement {
  StatementKind kind;
  const Token *at, *end;
  Step head, step; /* a condition, value or whole statement; a loop's increment */
  struct Statement *body, *otherwise, *next;
  struct Statement *target; /* of break and continue */
  struct Statement *outer;  /* the loop round a loop */
  Flow *control, *exited;   /* of a loop: who takes another turn, and who has returned */
  const char *id;
  size_t labels; /* of a switch */
  bool meets, tests_last, has_continue;
} Statement;

/* A function with the address spaces of its parameters decided. */
typedef struct Instance {
  Function *function;
  const char *spelling;
  const Type **parameters, *result;
  Flow **parameter_flows, *result_flow;
  Flow *divergent; /* whether only some threads may reach one of its barriers */
  Flow *jumps;
  const Token *label; /* the first */
  Statement *body;
  const Code *shared; /* a kernel's own __shared__ declarations */
  const Code *temporaries;
  uint64_t hidden;
  bool meets, finished, entered_masked;
  bool meets_in_branch; /* under an `if` whose condition is not a constant */
  struct Instance *next, *earlier;
} Instance;

/* What is being parsed: a function body, or the file. */
typedef struct Frame {
  Instance *instance; /* NULL at file scope */
  Record *record;
  const Bindings *bindings;
  const Token *constructor; /* the name being declared, which is then no type */
  bool evaluating;          /* a constexpr function, which runs as it is read */
  int idle;                 /* how many branches deep it is in what does not run */
  Symbol *locals, *scope_start;
  Flow *control, *exited;
  Statement *loop, *breakable, *choice; /* the innermost loop, loop or switch, and switch */
  Meeting *meetings, *last_meeting;
  int conditional, branches; /* how deep it is after commas, and in &&, || and ?: */
  bool in_lockstep;          /* whether the latest meeting was a store */
} Frame;

typedef struct FileScope {
  Flow *thread; /* the source of all that varies */
  Space *spaces[REGION_COUNT];
  Function *kernels, *last_kernel;
  Instance *last_instance; /* callers come later than what they call */
  Record *completed, *last_completed, *used;
  Symbol *variables, *last_variable;
  Symbol *shared[HIDDEN_COUNT - HIDDEN_SHARED];
  size_t shared_count;
  const Code *tables, *forward_records;
  int64_t block_bytes[CUDA_BLOCK_COUNT];
  uint64_t serial;
  bool masks_branches; /* as requested, until something turns up that masking would refuse */
  bool has_real_warps, uses_warps, has_masked;
  size_t turns; /* and calls, within the constexpr call in hand */
} FileScope;

/* scope.c: the cursor, and declaring names */

const Token *cu_next(Unit *unit);
bool cu_accept(Unit *unit, const char *text);
void cu_expect(Unit *unit, const char *text);
const Token *cu_expect_word(Unit *unit);
_Noreturn void cu_fail_expected(Unit *unit, const char *what);
_Noreturn void cu_fail_undeclared(Unit *unit, const Token *word);
/* The token after this one, or after the brackets that it opens. */
const Token *cu_skip(Unit *unit, const Token *token);

/* Users' names end in _ and generated ones do not, so neither meets the other or OpenCL's. */
const char *cu_spelling(Unit *unit, const Name *name);
const char *cu_unique_spelling(Unit *unit, const Name *name);
const char *cu_serial(Unit *unit);

/* In the innermost scope: a function's, else a record's, else the file's. */
Symbol *cu_declare(Unit *unit, SymbolKind kind, const Token *at, Name *name);
Symbol *cu_declare_member(Unit *unit, Record *record, SymbolKind kind, const Token *at, Name *name);
Symbol *cu_find_innermost(Unit *unit, const Token *at, const Name *name);
/* Gives what cu_close_scope needs. */
Symbol *cu_open_scope(Unit *unit);
void cu_close_scope(Unit *unit, Symbol *outer);

/* Where the parser was, before it went to read something that was declared elsewhere. */
typedef struct Bookmark {
  Frame *frame;
  const Token *token, *stop;
} Bookmark;
Bookmark cu_visit(Unit *unit, Frame frame, const Token *token);
void cu_return(Unit *unit, Bookmark bookmark);

/* lookup.c */

/* Also in its base. */
Symbol *cu_find_member(Unit *unit, const Record *record, const Name *name);
Symbol *cu_find_local(Unit *unit, const Name *name);
Symbol *cu_find(Unit *unit, const Name *name);
Lookup cu_look_up(Unit *unit, const Token *first);
/* For a lookup that gave nothing, or a template without its arguments. */
_Noreturn void cu_fail_lookup(Unit *unit, const Lookup *found);
/* Whether a call without a qualifier also sees the functions of this namespace. */
bool cu_reaches(const Namespace *home, const Values *arguments);

/* declaration.c */

typedef enum Specifier {
  SPECIFIER_CONST = 1 << 0,
  SPECIFIER_VOLATILE = 1 << 1,
  SPECIFIER_RESTRICT = 1 << 2,
  SPECIFIER_TYPEDEF = 1 << 3,
  SPECIFIER_STATIC = 1 << 4,
  SPECIFIER_EXTERN = 1 << 5,
  SPECIFIER_CONSTEXPR = 1 << 6,
  SPECIFIER_KERNEL = 1 << 7,
  SPECIFIER_DEVICE = 1 << 8,
  SPECIFIER_SHARED = 1 << 9,
  SPECIFIER_CONSTANT = 1 << 10,
  SPECIFIER_FRIEND = 1 << 11,
  SPECIFIER_IGNORED = 1 << 12,
  SPECIFIER_ATTRIBUTE = 1 << 13, /* followed by parentheses */
  SPECIFIER_BASIC = 1 << 14,     /* int, unsigned and the like */
  SPECIFIER_TAG = 1 << 15,
  SPECIFIER_TYPEOF = 1 << 16,
  SPECIFIER_REFUSED = 1 << 17,
  SPECIFIER_EXPLICIT = 1 << 18,
  SPECIFIER_TYPENAME = 1 << 19
} Specifier;

typedef struct Specifiers {
  const Type *type; /* NULL before a constructor */
  unsigned flags;
  int64_t alignment;
  bool packed;
  const char *opencl;
} Specifiers;

typedef struct Declarator {
  const Token *at;
  Name *name;    /* NULL if it is abstract */
  Record *owner; /* the X of X::name */
  const Type *type;
  int64_t alignment;
  bool restricted, converts;
} Declarator;

void cu_mark_keywords(Unit *unit);
bool cu_starts_type(Unit *unit, const Token *token);
void cu_parse_attributes(Unit *unit, Specifiers *specifiers);
Specifiers cu_parse_specifiers(Unit *unit);
/* Leaves a parenthesis after the name to the caller. */
Declarator cu_parse_declarator(Unit *unit, const Specifiers *specifiers);
const Type *cu_parse_type(Unit *unit);
/* From the token after `operator`. */
Name *cu_operator_name(Unit *unit, const Token *sign);
void cu_declare_type(Unit *unit, const Token *at, Name *name, const Type *type);
/* Handles `using`, `static_assert` and namespace aliases, if one is next. */
bool cu_parse_using(Unit *unit);

/* record.c, function.c and file_scope.c */

/* After struct, class, union or enum. */
const Type *cu_parse_tagged(Unit *unit, const Token *keyword);
/* `word` may be NULL. */
Record *cu_new_record(Unit *unit, const Token *keyword, const Token *word);
/* From the keyword of a template's definition. It stays incomplete if that has no body. */
void cu_define_instance(Unit *unit, Record *record);
/* The extent of a declaration, found without understanding it. */
typedef struct Outline {
  const Token *first, *end;
  const Token *function; /* the name of the function that it declares, or NULL */
  unsigned flags;        /* the Specifier keywords outside brackets */
  bool is_specialization;
} Outline;
Outline cu_outline(Unit *unit, const Token *first);
/* Declares a function, or else remembers why it cannot be called. */
void cu_declare_function(Unit *unit, const Outline *outline);
/* A function of which only the outline is known; NULL for one that is the host's. */
Function *cu_sketch_function(Unit *unit, const Outline *outline);
/* Fills that in, from the start of its declaration. */
void cu_parse_signature(Unit *unit, Function *function);
/* From the ( to the {. */
void cu_parse_lambda_signature(Unit *unit, Function *function);
void cu_add_function(Unit *unit, Function *function);
bool cu_same_parameters(Unit *unit, const Function *a, const Function *b);
/* A definition gives its body and its names to the earlier declaration. */
void cu_merge_function(Unit *unit, Function *known, const Function *function);
void cu_parse_file(Unit *unit);

/* range_for.c */

/* Each head becomes "for (: declarations (test; step) declaration of the element)". */
void cu_spell_range_loops(Unit *unit);

/* lambda.c */

Value cu_parse_lambda(Unit *unit);
void cu_declare_captures(Unit *unit, const Instance *instance);

/* evaluate.c */

/* False if the call must be left to run time. `values` lack the object. */
bool cu_evaluate_call(Unit *unit, const Token *at, Function *function, Values values,
                      Value *result);
/* Of a value that has a slot. `sign` is that of a binary operator, or NULL to assign. */
Value cu_evaluate_store(Unit *unit, const Token *at, const char *sign, Value target, Value source);
/* Gives a variable that has just been declared a slot, if its function is being evaluated. */
void cu_give_slot(Unit *unit, Symbol *symbol, Value initial);
/* Fails if a function is being evaluated. */
void cu_need_run_time(Unit *unit, const Token *at);

/* variable.c */

/* A declaration of types or variables, in any scope. Gives statements only inside a function. */
Statement *cu_parse_declaration(Unit *unit);
/* An assignment to a local pointer, which may turn to another kind of memory; else NULL. */
Statement *cu_parse_repointing(Unit *unit);
void cu_declare_variable(Unit *unit, const Specifiers *specifiers, const Declarator *declarator);
Symbol *cu_declare_local(Unit *unit, const Token *at, Name *name, const Type *type, Flow *flow);
Value cu_use_symbol(Unit *unit, const Token *at, Symbol *symbol);
void cu_place_variable(Unit *unit, Symbol *symbol);
const Code *cu_shared_declaration(Unit *unit, const Symbol *symbol);
/* The hidden parameters in `mask`, as declarations or as arguments. */
const Code *cu_hidden_list(Unit *unit, uint64_t mask, bool declared);

/* initializer.c */

/* Whether a variable of this type does anything when it is declared. */
bool cu_needs_default(Unit *unit, const Type *type);

/* From an =, { or (. The code may be a braced list. Completes an array without a length. */
Value cu_parse_initializer(Unit *unit, const Type *type);
/* The same as an expression, for T(...) and T{...}. */
Value cu_parse_temporary(Unit *unit, const Type *type);
/* The code is NULL if there is nothing to do. */
Value cu_default_value(Unit *unit, const Token *at, const Type *type);
/* The statements that initialise a constructor's fields. */
Statement *cu_parse_field_initializers(Unit *unit);

/* literal.c, expression.c and operator.c */

Value cu_integer(Unit *unit, const Token *at, TypeKind kind, int64_t integer);
/* Notes what a value of a float type is, rounded to that type. */
Value cu_known_real(Value value, double real);
/* False if the number is not known. */
bool cu_real_of(const Value *value, const Type *type, double *real);
/* The same number, spelled as a literal. */
Value cu_real_literal(Unit *unit, Value value);
Value cu_parse_literal(Unit *unit);
Value cu_parse_printf(Unit *unit, const Token *at);
/* False if the result is undefined. The operands have been converted to `type`. */
bool cu_fold(const char *sign, const Type *type, int64_t a, int64_t b, int64_t *result);

Value cu_parse_expression(Unit *unit);
Value cu_parse_assignment(Unit *unit);
int64_t cu_parse_constant(Unit *unit, const char *purpose);
Values cu_parse_arguments(Unit *unit);
void cu_push_value(Unit *unit, Values *values, Value value);

/* The value as an operand: arrays become pointers. */
Value cu_decay(Unit *unit, Value value);
/* The name of a new variable of the function in hand. */
const Code *cu_temporary(Unit *unit, const Token *at, const Type *type);
/* The same value, with storage if it has any in C++. */
Value cu_lvalue(Unit *unit, Value value);
Value cu_address(Unit *unit, Value value);
Value cu_dereference(Unit *unit, const Token *at, Value pointer);
Value cu_condition(Unit *unit, Value value);
/* Implicit conversion; to a reference, it gives the pointer that stands for one. */
Value cu_convert(Unit *unit, Value value, const Type *type);
Value cu_cast(Unit *unit, const Token *at, Value value, const Type *type);
/* Calls the struct's conversion operator that best gives `type`, or for NULL its first. Any other
 * value comes back as it is. */
Value cu_unwrap(Unit *unit, Value value, const Type *type, bool is_cast);
/* The part of a struct that it inherits from `base`. */
Value cu_as_base(Unit *unit, Value value, const Type *base);
bool cu_is_null(const Value *value);
Value cu_unary(Unit *unit, const Token *sign, Value operand);
Value cu_increment(Unit *unit, const Token *sign, Value operand, bool postfix);
Value cu_binary(Unit *unit, const Token *at, const char *sign, Value left, Value right);
Value cu_assign(Unit *unit, const Token *sign, Value target, Value source);
Value cu_choose(Unit *unit, Value condition, Value yes, Value no);
Value cu_index(Unit *unit, const Token *at, Value base, Value index);
Value cu_field(Unit *unit, const Token *at, Value object, const Symbol *field);

/* call.c */

/* `object` is NULL unless this is a member call, and `arguments` unless a template's are given. */
Value cu_call(Unit *unit, const Lookup *name, const Bindings *arguments, const Value *object,
              Values values);
/* Of a function that needs no choosing. */
Value cu_call_function(Unit *unit, const Token *at, Function *function, Values values);
Value cu_default_argument(Unit *unit, const Function *function, const Parameter *parameter);
Value cu_construct(Unit *unit, const Token *at, const Type *type, Values values);
/* False if no overload of the operator takes these operands. */
bool cu_call_operator(Unit *unit, const Token *at, const char *sign, Values values, Value *result);
/* Translates the function for parameters in the spaces of `types`, unless that has been done. */
Instance *cu_instantiate(Unit *unit, const Token *at, Function *function, const Type **types);

/* statement.c */

Statement *cu_statement(Unit *unit, StatementKind kind, const Token *at, const Code *code);
Statement *cu_list(Unit *unit, const Token *at);
/* `last` is the last statement of the list so far. */
void cu_add_statement(Statement *list, Statement **last, Statement *statement);
const Token *cu_skip_statement(Unit *unit, const Token *first);
bool cu_starts_declaration(Unit *unit);
void cu_parse_body(Unit *unit, Instance *instance);

/* divergence.c */

Flow *cu_join(Unit *unit, Flow *a, Flow *b);
void cu_feed(Unit *unit, Flow *from, Flow *to);
void cu_spread_variance(Unit *unit);
/* Records a call with a barrier in it, and gives the code that stands for it. */
const Code *cu_meet(Unit *unit, Meeting meeting, const Code *call);
/* Puts the meetings since `before`, which was the last one then, under a condition. The ones after
 * `middle`, unless that is NULL, are on its false side. Gives the condition to use. */
Value cu_test_meetings(Unit *unit, Value condition, Meeting *before, Meeting *const *middle,
                       bool wanted);

/* lockstep.c */

/* Whether the assignment from `first` to the cursor counts on a warp moving in lockstep. */
bool cu_needs_lockstep(Unit *unit, const Token *first, const Token *sign, const Value *target);
Value cu_lockstep_store(Unit *unit, const Token *sign, Value target, Value source);

/* kernel_choice.c */

/* The kernel that `name` spells, or for NULL all but templates. Errors without a line of their own
 * are at `start`. */
Function *cu_choose_kernels(Unit *unit, const Token *start, const Token *name);

/* body.c and output.c */

/* Callers must be written before what they call. */
const Code *cu_write_body(Unit *unit, Instance *instance);
/* `name` is the request's `only`, preprocessed. */
void cu_write_program(Unit *unit, const CudaRequest *request, const Token *name,
                      CudaProgram *program);

#endif
