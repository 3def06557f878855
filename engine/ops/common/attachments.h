/* The slots of clune_context.attachments that belong to this layer. */
#ifndef OPS_COMMON_ATTACHMENTS_H
#define OPS_COMMON_ATTACHMENTS_H

#include "array/attachments.h"

enum {
  ATTACHMENT_SCAN = ARRAY_ATTACHMENTS,
  ATTACHMENT_USER_KERNELS,
  ATTACHMENT_FFT,
  ATTACHMENT_FUNCTIONS,
  OPS_ATTACHMENTS
};
_Static_assert((int)OPS_ATTACHMENTS <= (int)ATTACHMENT_COUNT, "the context has too few slots");

#endif
