#include "axes.h"

#include <string.h>

bool read_reduced_axes(Call *call, int options, int ndim, clune_axes *axes,
                       clune_reduce_desc *desc) {
  desc->keepdims = option_bool(call, options, "keepdims", false);
  if (!push_option(call, options, "axis")) return desc->keepdims;
  if (lua_type(call->L, -1) != LUA_TSTRING) {
    *axes = check_axes(call, -1, ndim);
    desc->axes = axes;
  } else if (strcmp(check_string(call, -1, "option 'axis'", NULL), "all") != 0) {
    raise_type(call, -1, "option 'axis'", "an axis, a list of axes or 'all'");
  }
  return true;
}

void read_scan_options(Call *call, int options, int ndim, int *axis, clune_scan_desc *desc) {
  desc->exclusive = option_bool(call, options, "exclusive", false);
  if (push_option(call, options, "axis")) {
    *axis = check_axis(call, -1, ndim);
    desc->axis = axis;
  }
  if (push_option(call, options, "out")) desc->out = check_target(call, -1, "option 'out'");
}
