/* The options that say where a reduction or a scan runs, for built-in operators and users' alike.
 */
#ifndef CLUNE_BINDING_AXES_H
#define CLUNE_BINDING_AXES_H

#include "binding.h"

/* Reads `axis` and `keepdims` into `desc`, with `axes` as room for the list. Returns whether either
 * asks for an array rather than a number. */
bool read_reduced_axes(Call *call, int options, int ndim, clune_axes *axes,
                       clune_reduce_desc *desc);

/* Reads `axis`, `exclusive` and `out` into `desc`, with `axis` as room for the first. */
void read_scan_options(Call *call, int options, int ndim, int *axis, clune_scan_desc *desc);

#endif
