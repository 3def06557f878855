/* Index rewriting. A frame says which element of a node each point of a kernel needs: the element's
 * row-major position, as an affine function of the kernel's variables. */
#ifndef ARRAY_SCHEDULE_FRAME_H
#define ARRAY_SCHEDULE_FRAME_H

#include "base/layout.h"

typedef struct Frame {
  int64_t offset, strides[CLUNE_MAX_AXES];
} Frame;

/* Cutting `variable` into runs of `inner` would help. An `inner` of 0 says that nothing would. */
typedef struct Split {
  int variable;
  int64_t inner;
} Split;

/* The coordinate along each axis of `shape`, each again affine. False if they are not. */
bool frame_coordinates(const clune_shape *variables, const Frame *frame, const clune_shape *shape,
                       Frame *coordinates, Split *split);

/* The places that `layout` gives the frame's elements. False if they are not affine. */
bool frame_compose(const clune_shape *variables, const Frame *frame, const Layout *layout,
                   Frame *places, Split *split);

/* Adds `factor` times `term`. */
void frame_add(const clune_shape *variables, Frame *frame, const Frame *term, int64_t factor);
void frame_range(const clune_shape *variables, const Frame *frame, int64_t *low, int64_t *high);
/* A bit for each variable that makes no difference. */
unsigned frame_still(const clune_shape *variables, const Frame *frame);

#endif
