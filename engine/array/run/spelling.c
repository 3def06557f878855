#include "array/run/spelling.h"

#include <stdio.h>
#include <string.h>

extern const char embedded_array_complex_cl[];
extern const char embedded_array_float_division_cl[];
extern const char embedded_array_integer_division_cl[];
extern const char embedded_array_narrow_cl[];

static const char LANE_MARK[] = "each ";

static bool has_lane_mark(const char *spelling) {
  return strncmp(spelling, LANE_MARK, strlen(LANE_MARK)) == 0;
}

bool spelling_takes_vectors(clune_op op, clune_dtype dtype) {
  return !dtype_is_complex(dtype) && !has_lane_mark(operation_spelling(op, dtype));
}

LaneName spell_lane(clune_dtype dtype, int width, int lane) {
  static const char digits[] = "0123456789abcdef";
  if (width == 1) return (LaneName){""};
  if (!dtype_is_complex(dtype)) return (LaneName){{'.', 's', digits[lane]}};
  return (LaneName){{'.', 's', digits[2 * (size_t)lane], digits[2 * lane + 1]}};
}

const char *spell_unit(size_t bytes) {
  return bytes == 16 ? "ulong2" : dtype_table[dtype_of(CLUNE_KIND_UNSIGNED, bytes)].part;
}

static void define_helpers(Speller *speller, clune_dtype dtype) {
  if (speller->helpers[dtype]) return;
  speller->helpers[dtype] = true;
  text_format(speller->text, "#define T %s\n#define Part %s\n#define IS_DOUBLE %d\n",
              dtype_kernel_type(dtype, 1).text, dtype_table[dtype].part,
              dtype_needs_float64(dtype));
  text_add(speller->text, dtype_is_complex(dtype)   ? embedded_array_complex_cl
                          : dtype_is_inexact(dtype) ? embedded_array_float_division_cl
                                                    : embedded_array_integer_division_cl);
  text_add(speller->text, "#undef T\n#undef Part\n#undef IS_DOUBLE\n");
}

/* Only the macros that a spelling uses are defined, and only around it: user code comes later. */
static void write_macros(const Speller *speller, const char *spelling, clune_dtype dtype, int width,
                         bool on) {
  Text *text = speller->text;
  /* NVIDIA's assembler 13.0 loses an integer negation when it merges max(max(a, -b), c) into one
   * instruction, and Oclgrind cannot run the llvm.abs that one may become. Launches have one
   * dimension, so this is a zero that no compiler can know. */
  const char *zero =
      speller->traits->nvidia || speller->traits->checks_memory ? "(T)get_group_id(2)" : "(T)0";
  const char *wrap = "((x) op (y))"; /* vector arithmetic always wraps */
  if (width == 1 && dtype_size(dtype) == 8) wrap = "(T)((ulong)(x) op (ulong)(y))";
  if (width == 1 && dtype_size(dtype) < 8) wrap = "(T)((uint)(x) op (uint)(y))";
  /* PoCL 3.1 gets the sine of a small lane wrong when another lane is huge, so the two are parted.
   */
  const char *periodic = width == 1 ? "f(x)"
                                    : "(all(fabs(x) < (T)0x1p20f) ? f(x) : fabs(x) < (T)0x1p20f "
                                      "? f(fabs(x) < (T)0x1p20f ? x : (T)0) : f(x))";
  char helper[48], bits[16];
  snprintf(helper, sizeof helper, "fused_##name##_of_%s", dtype_name(dtype));
  snprintf(bits, sizeof bits, "(T)%d", 8 * (unsigned char)dtype_size(dtype));
  const struct {
    const char *name, *parameters, *body;
  } macros[] = {{"F", "(name)", helper},
                {"WRAP", "(x, op, y)", wrap},
                {"PERIODIC", "(f, x)", periodic},
                {"ZERO", "", zero},
                {"BITS", "", bits},
                {"LEAST", "(x, y)", "((x) < (y) || (x) != (x) ? (x) : (y))"},
                {"GREATEST", "(x, y)", "((x) > (y) || (x) != (x) ? (x) : (y))"}};
  for (size_t k = 0; k < COUNT_OF(macros); k++) {
    if (!strstr(spelling, macros[k].name)) continue;
    if (on)
      text_format(text, "#define %s%s %s\n", macros[k].name, macros[k].parameters, macros[k].body);
    else
      text_format(text, "#undef %s\n", macros[k].name);
  }
}

static void write_head(Text *text, clune_op op, clune_dtype dtype, int width) {
  const Operation *operation = &operation_table[op];
  TypeName type = dtype_kernel_type(dtype, width);
  TypeName result = dtype_kernel_type(operation_result(op, dtype), width);
  text_format(text, "static %s fused_%s_%s(", result.text, operation->name, dtype_name(dtype));
  if (operation->rule & SELECTS)
    text_format(text, "%s %s", dtype_kernel_type(CLUNE_BOOL, width).text, width > 1 ? "on" : "a");
  else
    text_format(text, "%s a", type.text);
  for (int k = 1; k < operation->arity; k++) text_format(text, ", %s %c", type.text, 'a' + k);
  text_format(text, ") {\n  typedef %s T;\n", type.text);
  if (operation->rule & GIVES_COMPLEX) text_format(text, "  typedef %s R;\n", result.text);
  if (operation->rule & SELECTS && width > 1) {
    /* A vector condition is the top bit of an integer as wide as the values. */
    TypeName mask = dtype_kernel_type(dtype_of(CLUNE_KIND_SIGNED, dtype_size(dtype)), width);
    text_format(text, "  %s a = convert_%s(on) != (%s)0;\n", mask.text, mask.text, mask.text);
  }
}

void spell_function(Speller *speller, clune_op op, clune_dtype dtype, int width) {
  if (speller->functions[op][dtype]) return;
  speller->functions[op][dtype] = true;
  Text *text = speller->text;
  const char *spelling = operation_spelling(op, dtype);
  if (has_lane_mark(spelling)) spelling += strlen(LANE_MARK);
  write_macros(speller, spelling, dtype, width, true);
  if (strstr(spelling, "F(")) define_helpers(speller, dtype);
  write_head(text, op, dtype, width);
  if (operation_table[op].rule & GIVES_BOOL && width > 1)
    text_format(text, "  return convert_uchar%d(-(%s));\n}\n", width, spelling);
  else
    text_format(text, "  return %s;\n}\n", spelling);
  write_macros(speller, spelling, dtype, width, false);
}

/* A float that is out of range saturates in a type of at least 32 bits, and then wraps. */
static clune_dtype truncation_dtype(clune_dtype to) {
  if (to == CLUNE_UINT32) return CLUNE_INT64;
  return dtype_size(to) < 4 ? CLUNE_INT32 : to;
}

void spell_narrow_functions(Speller *speller, int width) {
  if (!speller->narrow) text_add(speller->text, embedded_array_narrow_cl);
  if (!speller->narrow_vectors && width > 1)
    text_format(speller->text, "NARROW_FUNCTIONS(%d)\n", width);
  speller->narrow = true;
  speller->narrow_vectors |= width > 1;
}

/* Whether a float32 cannot hold every value. */
static bool outgrows_float(clune_dtype dtype) {
  return dtype_needs_float64(dtype) || (dtype_is_integer(dtype) && dtype_size(dtype) >= 4);
}

bool cast_takes_vectors(const Traits *traits, clune_dtype from, clune_dtype to) {
  if (dtype_is_complex(from) || dtype_is_complex(to)) return false;
  if (!dtype_is_narrow(from) && !dtype_is_narrow(to)) return true;
  return !traits->gpu_shaped && !outgrows_float(from);
}

static void spell_widening(Text *text, const char *value, clune_dtype from, clune_dtype to,
                           int width) {
  char loaded[192];
  snprintf(loaded, sizeof loaded, "%s%.0d(%s)", dtype_table[from].coding.load,
           width > 1 ? width : 0, value);
  spell_cast(text, loaded, dtype_computed(from), to, width);
}

static void spell_narrowing(Text *text, const char *value, clune_dtype from, clune_dtype to,
                            int width) {
  text_format(text, "%s%.0d(", dtype_table[to].coding.store, width > 1 ? width : 0);
  if (outgrows_float(from))
    text_format(text, "odd_float_of_%s(%s%s)",
                dtype_is_inexact(from) ? "double"
                : from == CLUNE_UINT64 ? "ulong"
                                       : "long",
                value, dtype_is_complex(from) ? ".x" : "");
  else
    spell_cast(text, value, from, dtype_computed(to), width);
  text_add(text, ")");
}

void spell_cast(Text *text, const char *value, clune_dtype from, clune_dtype to, int width) {
  TypeName source = dtype_kernel_type(from, width), target = dtype_kernel_type(to, width);
  const char *real = dtype_is_complex(from) ? ".x" : "";
  if (from == to)
    text_add(text, value);
  else if (dtype_is_narrow(from))
    spell_widening(text, value, from, to, width);
  else if (dtype_is_narrow(to))
    spell_narrowing(text, value, from, to, width);
  else if (to == CLUNE_BOOL && dtype_is_complex(from))
    text_format(text, "(uchar)any(%s != (%s)0)", value, source.text);
  else if (to == CLUNE_BOOL)
    text_format(text, "convert_%s(%s(%s != (%s)0))", target.text, width > 1 ? "-" : "", value,
                source.text);
  else if (dtype_is_complex(to) && dtype_is_complex(from))
    text_format(text, "convert_%s(%s)", target.text, value);
  else if (dtype_is_complex(to))
    text_format(text, "(%s)(convert_%s(%s), 0)", target.text, dtype_table[to].part, value);
  else if (dtype_is_integer(to) && dtype_is_inexact(from))
    text_format(text, "convert_%s(convert_%s_sat(%s%s))", target.text,
                dtype_kernel_type(truncation_dtype(to), width).text, value, real);
  else
    text_format(text, "convert_%s(%s%s)", target.text, value, real);
}
