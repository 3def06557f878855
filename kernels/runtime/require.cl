/* Follows deferred.cl. */
kernel void require(global const uchar *holds, global DeferredFault *fault, ulong site) {
  if (!*holds) deferred_claim(fault, site, 0);
}
