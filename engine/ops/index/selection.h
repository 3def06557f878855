/* The elements of an array that an index array selects, and the kernels that visit them. */
#ifndef OPS_INDEX_SELECTION_H
#define OPS_INDEX_SELECTION_H

#include "clune/indexing.h"
#include "ops/common/held.h"

/* As in kernels/index/exact_sums.cl. */
typedef struct Planes {
  cl_long size, count, span;
} Planes;

typedef struct Selection {
  clune_array *array, *indices;
  int first_axis, axis_count; /* the indexed axes, taken as flattened */
  int origin;
  bool wraps;    /* negative indices count from the end */
  bool distinct; /* it is known that no element is selected twice */

  /* Set by selection_shape. */
  int64_t extent; /* the size of the indexed axes */
  clune_shape shape;

  Planes planes; /* for SELECT_ADD_EXACTLY */
} Selection;

clune_status selection_shape(Selection *selection);

/* Checks the arguments of a public call, but not yet the values of the indices. */
clune_status selection_describe(clune_array *array, clune_array *indices,
                                const clune_index_desc *desc, Selection *selection);

/* Whether a capture has yet to see to it that the indices are checked on each replay. */
bool selection_needs_watch(const Selection *selection);

/* Refuses an index out of range, unless those are skipped. May wait, but in a capture leaves the
 * refusal to the next wait. */
clune_status selection_check_range(const Selection *selection);

/* A span of row-major positions: a view if the strides allow one, else NULL and a selection. */
clune_status span_select(Held *held, clune_array *array, clune_span span, clune_array **view,
                         Selection *selection);

/* Up to this size, a selection of values that the host knows is served there. */
enum { HOST_SELECTION_LIMIT = 256 };

/* False if the host cannot serve it. Else gives each element's place in the storage, or -1. */
bool selection_places(const Selection *selection, int64_t *places);

/* The jobs of kernels/index/select.cl. */
typedef enum SelectJob {
  SELECT_CHECK,
  SELECT_WATCH,
  SELECT_TAKE,
  SELECT_PUT,
  SELECT_PUT_TRUE,
  SELECT_ADD,
  SELECT_ADD_ATOMIC_32,
  SELECT_ADD_ATOMIC_64,
  SELECT_MAX_ATOMIC_32,
  SELECT_ADD_EXACTLY,
  SELECT_LOWER,
  SELECT_RAISE,
  SELECT_LOWER_ATOMIC_32,
  SELECT_RAISE_ATOMIC_32
} SelectJob;

/* Neither takes an empty selection. */
clune_status selection_read(const Selection *selection, const Region *target);
/* `serial` visits the elements one by one, in order. */
clune_status selection_write(const Selection *selection, SelectJob job, Node *values, bool serial);

#endif
