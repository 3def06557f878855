/* Follows deferred.cl. */
kernel void require(global const uchar *holds, global DeferredFault *fault, ulong site) {
  if (!*holds) deferred_claim(fault, site, 0);
}

kernel void report(global long *record, global DeferredFault *fault, ulong site) {
  global int *line = (global int *)record;
  if (*line && deferred_claim(fault, site, *line - 1))
    for (int k = 0; k < 5; k++) fault->values[k] = record[k + 1];
  *line = 0;
}
