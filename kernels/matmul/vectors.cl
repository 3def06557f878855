/* The vectors of a CPU's product kernels. */

typedef JOIN(PART, LANES) Vector;

/* A vector at any element. PoCL splits vload and vstore into short pieces. */
#define LOOSE(Type, place) (((global struct __attribute__((packed, may_alias)) { Type whole; } *)(place))->whole)
#define LOAD(from) LOOSE(Vector, from)
#define STORE(value, to) LOOSE(Vector, to) = (value)
