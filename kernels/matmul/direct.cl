/* For small matrices, however many: an item makes up to four elements of a row, `across` apart. */
KERNEL matmul(PRODUCT_PARAMS) {
  long item = get_global_id(0), line = item / job.across, first = item - line * job.across;
  long batch = line / job.rows, row = line - batch * job.rows;
  if (batch >= job.batches) return;
  long3 starts = STARTS(batch, 0);
  left += starts.x + row * left_strides.s6;
  right += starts.y + first * right_strides.s7;
  output += starts.z + row * output_strides.s6 + first;
  T sums[4] = {0};
#pragma unroll 2
  for (long k = 0; k < job.depth; k++, left += left_strides.s7, right += right_strides.s6)
    UNROLLED(i, 4) {
      if (first + i * job.across >= job.columns) continue;
      T factor = right[i * job.across * right_strides.s7];
      sums[i] = add_term(sums[i], *left, CONJUGATE_IF(job.conjugate, factor));
    }
  UNROLLED(i, 4) {
    global T *to = output + i * job.across;
    if (first + i * job.across < job.columns) *to = job.subtract ? *to - sums[i] : sums[i];
  }
}
