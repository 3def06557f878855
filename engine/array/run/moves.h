/* One general kernel for plans whose parts only copy or fill, so that they take no compile. */
#ifndef ARRAY_RUN_MOVES_H
#define ARRAY_RUN_MOVES_H

#include "array/run/plan.h"
#include "base/text.h"

enum { LARGEST_MOVE = 1 << 14 }; /* a longer copy does better in a kernel of its own */

/* These mirror kernels/array/move.cl. */
enum { MOVE_AXES = 3 };

typedef struct Side {
  cl_int offset, strides[MOVE_AXES], memory;
} Side;

typedef struct Move {
  _Alignas(16) unsigned char value[16];
  Side from, to;
  cl_int size, rows, columns, first_group, unused[2];
} Move;

/* For a part of a plan that moves_can_run, and a move that starts as zeros. */
void move_encode(const Plan *plan, const Part *part, Move *move);
/* Defines Unit, Move and move_box. */
void move_write_source(size_t element_bytes, Text *text);

bool moves_can_run(const Plan *plan);
/* With `ordered`, each part sees what the earlier ones wrote. */
clune_status moves_launch(const Plan *plan, bool ordered);

#endif
