/* Changes to OpenCL C that steer it round drivers' faults. Each adds the changed source to `text`,
 * and moves no line that follows a #line. */
#ifndef OPS_KERNEL_MEND_H
#define OPS_KERNEL_MEND_H

#include "base/text.h"

/* The name of an int that is added to a kernel with no parameters. */
#define PLACEHOLDER_PARAMETER "clune_placeholder"

/* NVIDIA's compiler fails on a kernel without parameters when asked for their names. */
void mend_empty_parameters(Text *text, const char *source);

/* On PoCL, LLVM gives each item its own copy of a local variable that all items set before they
 * read it, as in `found = 0; barrier(...); if (...) found = 1;`. It leaves alone a variable whose
 * address has gone to another function, so each declaration is followed by such a call. */
void mend_local_variables(Text *text, const char *source);

/* LLVM may give a loop with barriers several ways back to its top, and PoCL then assumes that all
 * items take the same one. A barrier at the end of each turn keeps them to one way. */
void mend_barrier_loops(Text *text, const char *source);

/* The same can happen near a barrier that an `if`, a `switch` or a `return` may skip, and nothing
 * that can be done to the text prevents it. So each function with such a barrier gets a warning. */
void warn_of_skipped_barriers(Text *text, const char *source);

#endif
