/* The elementwise operations. One row gives the enumerator, the name in Lua, the operand count,
 * the type rule and the OpenCL C for bool, signed, unsigned, float and complex operands. Rows are
 * only ever appended, because their order is the value of the enumerator.
 *
 * A spelling is an expression in a, b and c, of type T. It must hold for vectors too, unless it is
 * complex or starts with "each". 0 refuses the kind. Macros are in engine/array/spelling.c;
 * F(name) is a helper from kernels/array for this dtype. Only the enumerators are public. */
#ifndef CLUNE_OP_TABLE_H
#define CLUNE_OP_TABLE_H

/* clang-format off */
#define CLUNE_OP_ALIKE(ROW, id, name, arity, rule, real, complex_) \
  ROW(id, name, arity, rule, real, real, real, real, complex_)
#define CLUNE_OP_MATHS(ROW, id, name, arity, real, complex_) \
  ROW(id, name, arity, TO_FLOAT | COSTLY, 0, 0, 0, real, complex_)

#define CLUNE_OP_TABLE(ROW) \
  ROW(CLUNE_ADD, "add", 2, 0, "a | b", "WRAP(a, +, b)", "WRAP(a, +, b)", "a + b", "a + b") \
  ROW(CLUNE_SUBTRACT, "subtract", 2, 0, 0, "WRAP(a, -, b)", "WRAP(a, -, b)", "a - b", "a - b") \
  ROW(CLUNE_MULTIPLY, "multiply", 2, 0, "a & b", "WRAP(a, *, b)", "WRAP(a, *, b)", "a * b", \
      "F(multiply)(a, b)") \
  ROW(CLUNE_DIVIDE, "divide", 2, TO_FLOAT, 0, 0, 0, "a / b", "F(divide)(a, b)") \
  ROW(CLUNE_FLOOR_DIVIDE, "floor_divide", 2, BOOL_TO_INT | COSTLY, 0, \
      "each F(floor_divide)(a, b)", "each b ? a / b : 0", "each F(floor_divide)(a, b)", 0) \
  ROW(CLUNE_MOD, "mod", 2, BOOL_TO_INT | COSTLY, 0, "each F(mod)(a, b)", "each b ? a % b : 0", \
      "each F(mod)(a, b)", 0) \
  CLUNE_OP_MATHS(ROW, CLUNE_POWER, "power", 2, "pow(a, b)", "F(power)(a, b)") \
  ROW(CLUNE_NEGATIVE, "negative", 1, 0, 0, "WRAP(ZERO, -, a)", "WRAP(ZERO, -, a)", "-a", "-a") \
  ROW(CLUNE_AND, "bitwise_and", 2, 0, "a & b", "a & b", "a & b", 0, 0) \
  ROW(CLUNE_OR, "bitwise_or", 2, 0, "a | b", "a | b", "a | b", 0, 0) \
  ROW(CLUNE_XOR, "bitwise_xor", 2, 0, "a ^ b", "a ^ b", "a ^ b", 0, 0) \
  ROW(CLUNE_NOT, "invert", 1, 0, "a ^ (T)1", "~a", "~a", 0, 0) \
  ROW(CLUNE_SHIFT_LEFT, "left_shift", 2, BOOL_TO_INT, 0, \
      "b < (T)0 || b >= BITS ? (T)0 : WRAP(a, <<, b)", "b >= BITS ? (T)0 : WRAP(a, <<, b)", 0, 0) \
  ROW(CLUNE_SHIFT_RIGHT, "right_shift", 2, BOOL_TO_INT, 0, \
      "a >> (b < (T)0 || b >= BITS ? BITS - (T)1 : b)", "b >= BITS ? (T)0 : a >> b", 0, 0) \
  CLUNE_OP_ALIKE(ROW, CLUNE_LT, "lt", 2, GIVES_BOOL, "a < b", "F(before)(a, b)") \
  CLUNE_OP_ALIKE(ROW, CLUNE_LE, "le", 2, GIVES_BOOL, "a <= b", "F(before)(a, b) || all(a == b)") \
  CLUNE_OP_ALIKE(ROW, CLUNE_GT, "gt", 2, GIVES_BOOL, "a > b", "F(before)(b, a)") \
  CLUNE_OP_ALIKE(ROW, CLUNE_GE, "ge", 2, GIVES_BOOL, "a >= b", "F(before)(b, a) || all(a == b)") \
  CLUNE_OP_ALIKE(ROW, CLUNE_EQ, "eq", 2, GIVES_BOOL, "a == b", "all(a == b)") \
  CLUNE_OP_ALIKE(ROW, CLUNE_NE, "ne", 2, GIVES_BOOL, "a != b", "any(a != b)") \
  ROW(CLUNE_ABS, "abs", 1, GIVES_REAL, "a", "a < (T)0 ? WRAP(ZERO, -, a) : a", "a", "fabs(a)", \
      "F(abs)(a)") \
  ROW(CLUNE_SIGN, "sign", 1, 0, 0, "a > (T)0 ? (T)1 : a < (T)0 ? (T)(-1) : a", \
      "a > (T)0 ? (T)1 : a", "a > (T)0 ? (T)1 : a < (T)0 ? (T)(-1) : fabs(a)", "F(sign)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_SQRT, "sqrt", 1, "sqrt(a)", "F(sqrt)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_EXP, "exp", 1, "exp(a)", "F(exp)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_EXPM1, "expm1", 1, "expm1(a)", "F(expm1)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_LOG, "log", 1, "log(a)", "F(log)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_LOG1P, "log1p", 1, "log1p(a)", "F(log1p)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_LOG2, "log2", 1, "log2(a)", "F(log2)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_LOG10, "log10", 1, "log10(a)", "F(log10)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_SIN, "sin", 1, "PERIODIC(sin, a)", "F(sin)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_COS, "cos", 1, "PERIODIC(cos, a)", "F(cos)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_TAN, "tan", 1, "PERIODIC(tan, a)", "F(tan)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ASIN, "asin", 1, "asin(a)", "F(asin)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ACOS, "acos", 1, "acos(a)", "F(acos)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ATAN, "atan", 1, "atan(a)", "F(atan)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ATAN2, "atan2", 2, "atan2(a, b)", 0) \
  CLUNE_OP_MATHS(ROW, CLUNE_SINH, "sinh", 1, "sinh(a)", "F(sinh)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_COSH, "cosh", 1, "cosh(a)", "F(cosh)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_TANH, "tanh", 1, "fabs(a) > (T)20 ? copysign((T)1, a) : tanh(a)", \
                 "F(tanh)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ERF, "erf", 1, "erf(a)", 0) \
  CLUNE_OP_MATHS(ROW, CLUNE_HYPOT, "hypot", 2, "hypot(a, b)", 0) \
  ROW(CLUNE_FLOOR, "floor", 1, 0, "a", "a", "a", "floor(a)", 0) \
  ROW(CLUNE_CEIL, "ceil", 1, 0, "a", "a", "a", "ceil(a)", 0) \
  ROW(CLUNE_ROUND, "round", 1, 0, "a", "a", "a", "rint(a)", "rint(a)") \
  ROW(CLUNE_TRUNC, "trunc", 1, 0, "a", "a", "a", "trunc(a)", 0) \
  CLUNE_OP_ALIKE(ROW, CLUNE_MINIMUM, "minimum", 2, 0, "LEAST(a, b)", "F(minimum)(a, b)") \
  CLUNE_OP_ALIKE(ROW, CLUNE_MAXIMUM, "maximum", 2, 0, "GREATEST(a, b)", "F(maximum)(a, b)") \
  CLUNE_OP_ALIKE(ROW, CLUNE_CLIP, "clip", 3, 0, "LEAST(GREATEST(a, b), c)", \
                 "F(minimum)(F(maximum)(a, b), c)") \
  CLUNE_OP_ALIKE(ROW, CLUNE_WHERE, "where", 3, SELECTS, "a ? b : c", "a ? b : c") \
  CLUNE_OP_ALIKE(ROW, CLUNE_ISNAN, "isnan", 1, GIVES_BOOL, "a != a", "any(a != a)") \
  ROW(CLUNE_ISINF, "isinf", 1, GIVES_BOOL, "a != a", "a != a", "a != a", \
      "fabs(a) == (T)INFINITY", "any(fabs(a) == (T)INFINITY)") \
  ROW(CLUNE_ISFINITE, "isfinite", 1, GIVES_BOOL, "a == a", "a == a", "a == a", \
      "fabs(a) < (T)INFINITY", "all(fabs(a) < (T)INFINITY)") \
  ROW(CLUNE_COMPLEX, "complex", 2, TO_FLOAT | GIVES_COMPLEX, 0, 0, 0, "each (R)(a, b)", 0) \
  CLUNE_OP_ALIKE(ROW, CLUNE_REAL, "real", 1, GIVES_REAL, "a", "a.x") \
  CLUNE_OP_ALIKE(ROW, CLUNE_IMAG, "imag", 1, GIVES_REAL, "(T)0", "a.y") \
  CLUNE_OP_ALIKE(ROW, CLUNE_CONJ, "conj", 1, 0, "a", "(T)(a.x, -a.y)") \
  ROW(CLUNE_ANGLE, "angle", 1, TO_FLOAT | GIVES_REAL | COSTLY, 0, 0, 0, "atan2((T)0, a)", \
      "atan2(a.y, a.x)") \
  /* What CLUNE_MULTIPLY does when `b` is real. Lua has no name for it. */ \
  ROW(CLUNE_SCALE, "scale", 2, 0, 0, 0, 0, 0, "F(scale)(a, b.x)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ASINH, "asinh", 1, "asinh(a)", "F(asinh)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ACOSH, "acosh", 1, "acosh(a)", "F(acosh)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ATANH, "atanh", 1, "atanh(a)", "F(atanh)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_CBRT, "cbrt", 1, "cbrt(a)", 0) \
  CLUNE_OP_MATHS(ROW, CLUNE_EXP2, "exp2", 1, "exp2(a)", "F(exp2)(a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_ERFC, "erfc", 1, "erfc(a)", 0) \
  CLUNE_OP_MATHS(ROW, CLUNE_LGAMMA, "lgamma", 1, "lgamma(a)", 0) \
  ROW(CLUNE_COPYSIGN, "copysign", 2, TO_FLOAT, 0, 0, 0, "copysign(a, b)", 0) \
  ROW(CLUNE_NEXTAFTER, "nextafter", 2, TO_FLOAT, 0, 0, 0, "nextafter(a, b)", 0) \
  ROW(CLUNE_SIGNBIT, "signbit", 1, GIVES_BOOL, "a != a", "a < (T)0", "a != a", "signbit(a)", 0) \
  ROW(CLUNE_SQUARE, "square", 1, BOOL_TO_INT, 0, "WRAP(a, *, a)", "WRAP(a, *, a)", "a * a", \
      "F(multiply)(a, a)") \
  ROW(CLUNE_RECIPROCAL, "reciprocal", 1, TO_FLOAT, 0, 0, 0, "(T)1 / a", \
      "F(divide)((T)(1, 0), a)") \
  CLUNE_OP_MATHS(ROW, CLUNE_LOGADDEXP, "logaddexp", 2, \
                 "fmax(a, b) + log1p(exp(a == b ? (T)0 : -fabs(a - b)))", 0) \
  CLUNE_OP_MATHS(ROW, CLUNE_SIGMOID, "sigmoid", 1, "(T)1 / ((T)1 + exp(-a))", 0)
/* clang-format on */

#endif
