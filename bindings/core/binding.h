/* What every binding file uses. A file in any folder adds functions to the module with a line that
 * starts with TOPIC, which the build finds:
 *
 *   static int running(Call *call) {
 *     static const char *const keys[] = {"axis", "exclusive", NULL};
 *     clune_array *array = check_array(call, 1, "the input");
 *     int options = check_options(call, 2, keys);
 *     clune_scan_desc desc = {.exclusive = option_bool(call, options, "exclusive", false)};
 *     if (push_option(call, options, "axis"))
 *       desc.axis = check_axis(call, -1, clune_array_shape(array)->ndim);
 *     clune_array **result = push_array(call);
 *     ENGINE(call, clune_scan(array, call->variant, &desc, result));
 *     return 1;
 *   }
 *
 *   TOPIC(scan) = {{"cumsum", running, 2, METHOD, CLUNE_SUM}, {NULL}};
 *
 * Errors are raised by a long jump, so a binding owns nothing: results go straight into the slot of
 * push_array or push_object, and temporary memory comes from push_buffer. Tables are read raw, so
 * the only Lua code that can interrupt a binding is a finalizer, and no finalizer can release a
 * handle that the running binding has fetched. One that calls Lua itself must fetch them again.
 *
 * An `index` is an argument's position, or a negative stack index for a value that the binding has
 * pushed. A position past the last argument holds nothing, whatever has been pushed since. `what`
 * names the value in messages: "the shape", "option 'low'". */
#ifndef CLUNE_BINDING_H
#define CLUNE_BINDING_H

#include <clune.h>
#include <lauxlib.h>
#include <lua.h>

/* Calls and their tables */

typedef struct ObjectType ObjectType;

/* One for each Lua state. */
typedef struct ModuleState {
  bool forbid_files;  /* set by a host: scripts may not name a path */
  bool forbid_source; /* set by a host: scripts may not supply device code */
  bool forbid_open;   /* set by a host: scripts may not open contexts of their own */
  /* Set by a host, beside forbid_source: kernels in Lua still run, checked and with bounded loops.
   */
  bool allow_lua_kernels;
  bool hide_leftovers; /* set by a host: no array may show what its memory held before */
  const ObjectType *array_type;
  struct Scope *default_scope;
  struct Scope *library_scope; /* has the context of the running composite */
  const char *composite;       /* the outermost one running, which lends errors its name */
  clune_context *capturing;    /* while cl.compile records */
  uint64_t captures;           /* how many it has begun */
  uint64_t epoch;    /* changes when a binding ends; what it fetched is marked with this */
  uint64_t turnover; /* what clune_memory_turnover gave since collect_before_call last stepped */
} ModuleState;

typedef struct Call {
  lua_State *L;
  const char *name; /* starts every message; a binding may set a better one */
  int variant;      /* from the function's row */
  int count;        /* of arguments, `self` included */
  ModuleState *state;
  clune_context *context; /* NULL until known: read it through call_context */
  struct Scope *scope;    /* the table that the function came from */
  bool pins;              /* whether finalizers must leave fetched handles alone */
  unsigned beside;        /* a bit for each dtype that was given to note_dtype */
} Call;

typedef int BindingFunction(Call *call);

enum { ANY_COUNT = -1 };
typedef enum FunctionKind {
  FUNCTION,
  METHOD,  /* also a method of arrays */
  INTERNAL /* only for bindings/lib, in require "clune.internal" */
} FunctionKind;

typedef struct FunctionRow {
  const char *name; /* "linalg.solve" goes in a table of that name */
  BindingFunction *function;
  int most_arguments; /* more are an error; or ANY_COUNT */
  FunctionKind kind;
  int variant;
  bool hands_on; /* it gives back its arguments, which may be about to replace an older result */
} FunctionRow;

#define TOPIC(name)                            \
  extern const FunctionRow name##_functions[]; \
  const FunctionRow name##_functions[]

/* The context of the first array or object fetched or passed, else that of the function's table.
 * The default context opens here. */
clune_context *call_context(Call *call);

/* NULL if nothing has used it yet. */
clune_context *opened_default_context(const Call *call);

/* Errors */

/* Raises "file:line: name: message" at the script's line. The format is printf's. */
_Noreturn void raise_error(Call *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Raises "`what` must be `expected`, got" and a description of the value. */
_Noreturn void raise_type(Call *call, int index, const char *what, const char *expected);

/* Pushes and returns a few words such as "nothing", "the string 'x'" or "a float32 array of shape
 * {2, 3}". */
const char *push_description(Call *call, int index);

/* Raises a message that came from the engine, of any length. */
_Noreturn void raise_message(Call *call, const char *message);

/* Pushes and returns "{2, 3}". */
const char *push_shape_text(Call *call, const clune_shape *shape);

/* Makes an engine call, and raises the context's message if it fails. After CLUNE_DEVICE_MEMORY it
 * collects garbage and evaluates `expression` once more, so that must have no other effect. */
#define ENGINE(call, expression)                                                            \
  do {                                                                                      \
    for (bool retried_ = false; must_retry(call, (expression), retried_);) retried_ = true; \
  } while (0)
bool must_retry(Call *call, clune_status status, bool retried);

/* The name of one of clune's functions; NULL for any other value. */
const char *function_name(lua_State *L, int index);

/* Raise if the host has forbidden it. */
void need_files(Call *call);
void need_source(Call *call);

/* Plain values. No string passes for a number, nor a number for a string. */

/* The Lua type; LUA_TNONE past the last argument. */
static inline int type_at(const Call *call, int index) {
  return index > call->count ? LUA_TNONE : lua_type(call->L, index);
}

static inline bool given(const Call *call, int index) {
  return type_at(call, index) > LUA_TNIL;
}

bool check_bool(Call *call, int index, const char *what);
double check_number(Call *call, int index, const char *what);
/* An integer, or a float with a whole value. */
int64_t check_integer(Call *call, int index, const char *what);
int64_t check_integer_in(Call *call, int index, const char *what, int64_t least, int64_t most);
/* Refuses embedded zeros, unless `length` is asked for. Valid while the value is reachable. */
const char *check_string(Call *call, int index, const char *what, size_t *length);
/* The position of the string in `names`, which ends in NULL. */
int check_enum(Call *call, int index, const char *what, const char *const *names);
/* The length of a table that has the keys 1 to n and no others. */
size_t check_list(Call *call, int index, const char *what);
/* The first `most` strings of a list, and then NULL. */
void check_names(Call *call, int index, const char **names, size_t most);

/* A number, a boolean or {re = , im = }. */
bool to_scalar(Call *call, int index, clune_scalar *scalar);
clune_scalar check_scalar(Call *call, int index, const char *what);
void push_scalar(Call *call, clune_scalar scalar);

clune_dtype check_dtype(Call *call, int index);
clune_dtype optional_dtype(Call *call, int index); /* CLUNE_AUTO if not given */

/* A size, or a list of sizes. */
clune_shape check_shape(Call *call, int index, const char *what);
/* Any whole number or list of up to CLUNE_MAX_AXES of them; returns how many. */
int check_integers(Call *call, int index, const char *what, int64_t *values);
void push_shape(Call *call, const clune_shape *shape);

/* From Lua's 1 to `ndim` or -`ndim` to -1, to the engine's 0 to `ndim` - 1. These two also
 * take {axis = }. */
int check_axis(Call *call, int index, int ndim);
/* An axis, or a list of different ones. */
clune_axes check_axes(Call *call, int index, int ndim);
clune_axes check_repeatable_axes(Call *call, int index, int ndim);

/* Pushes memory that lasts while it is on the stack, aligned for any dtype, and not zeroed. */
void *push_buffer(Call *call, size_t count, size_t size);

/* Options */

/* Refuses a key that is not in `keys`, which ends in NULL, suggesting the nearest. Returns
 * `options` for the functions below: the table's absolute index, or 0 if it was not given.
 * Where "axis" is a key, a number or a list in the table's place stands for {axis = }. */
int check_options(Call *call, int index, const char *const *keys);

/* If the option is set, leaves it on the stack, at index -1, and returns true. */
bool push_option(Call *call, int options, const char *key);

/* These leave the stack as it was. */
bool option_bool(Call *call, int options, const char *key, bool fallback);
double option_number(Call *call, int options, const char *key, double fallback);
int64_t option_integer(Call *call, int options, const char *key, int64_t fallback);
const char *option_string(Call *call, int options, const char *key, const char *fallback);
int option_enum(Call *call, int options, const char *key, const char *const *names, int fallback);
clune_dtype option_dtype(Call *call, int options); /* the key "dtype"; else CLUNE_AUTO */

/* The one of `names` that `word` is a slip or an abbreviation for. NULL if none or several are. */
const char *nearest_name(const char *word, const char *const *names);

/* Arrays */

/* NULL for a value that is no array. A freed array is an error. */
clune_array *to_array(Call *call, int index);

/* An array; or a table of values, which is replaced on the stack by a new array. */
clune_array *check_array(Call *call, int index, const char *what);

/* An array and nothing else, for an argument that will be written to. */
clune_array *check_target(Call *call, int index, const char *what);

/* A scalar, or whatever check_array takes. */
clune_operand check_operand(Call *call, int index, const char *what);

/* As check_array, but a table becomes an array of `dtype` (CLUNE_AUTO: by its contents). */
clune_array *check_array_as(Call *call, int index, const char *what, clune_dtype dtype);

/* Tables that are converted after this keep their values beside that dtype, as they do beside an
 * array among the arguments. note_list does it for each array in the list at `index`. */
void note_dtype(Call *call, clune_dtype dtype);
void note_list(Call *call, int index);

/* A value to store into `target`: as check_operand, but a table takes the target's dtype. */
clune_operand check_source(Call *call, int index, const clune_array *target);

/* For an array that goes to the engine on its own, since a failure is read from the call's context.
 */
void check_context(Call *call, const clune_array *array);

/* Pushes an array without a handle, and returns the place for the engine to put one. */
clune_array **push_array(Call *call);

/* Objects: userdata that own an engine handle, such as kernels and generators */

struct ObjectType {
  const char *name;              /* in messages and tostring: "kernel" */
  void (*release)(void *handle); /* called at most once, and never with NULL */
  /* Ends in {NULL}. Names such as "__call" and "__tostring" become metamethods. */
  const FunctionRow *methods;
  /* May be NULL. Given the object and a string that names no method, pushes that field and returns
   * 1, or returns 0 if there is none. */
  BindingFunction *field;
  BindingFunction *element;       /* may be NULL; the same, for a key that is not a string */
  const char *const *field_names; /* may be NULL; suggested for a misspelt key; ends in NULL */
};

/* Pushes an object in the call's context, with one free user value, and returns the place for its
 * handle. Store that straight after the ENGINE call that made it. */
void **push_object(Call *call, const ObjectType *type);

/* The handle; NULL for a value of another type. */
void *to_object(Call *call, int index, const ObjectType *type);
void *check_object(Call *call, int index, const ObjectType *type);

/* Outside a binding: for luaopen functions and hosts */

/* Made on first use. */
ModuleState *get_module_state(lua_State *L);

/* A call, to use the helpers above from a plain lua_CFunction or a host. Every value on the stack
 * counts as an argument. Its table is the module's default one. */
Call plain_call(lua_State *L, const char *name);

/* Adds functions to the table on top of the stack, for an optional module such as clune.mpi. Their
 * default context is that of require "clune". */
void add_functions(lua_State *L, const FunctionRow *rows);

/* Pushes an embedded Lua file as a function. Errors raised by the bindings skip its lines, and name
 * those of the script that called it. */
void load_embedded(lua_State *L, const char *source, const char *name);

#endif
