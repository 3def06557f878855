/* Adds up the slices of a product in a fixed order. With `mirror`, only the lower triangle was
 * computed, and it is copied to the upper one; the slices may then be the output itself. */

#define TOTAL_PARAMS                                                                       \
  global const T *parts, global T *output, long batches, long rows, long columns, long slices, \
      int lanes, int mirror

#if BY_ROWS
KERNEL matmul_total(TOTAL_PARAMS) {
  long area = rows * columns, batch = get_global_id(0) / rows, row = get_global_id(0) % rows;
  long width = mirror ? row + 1 : columns;
  global T *line = output + batch * area + row * columns;
  parts += batch * slices * area + row * columns;
  for (long slice = 0; slice < slices; slice++, parts += area)
    for (long x = 0; x < width; x++) line[x] = slice ? ADD(line[x], parts[x]) : parts[x];
  for (long x = 0; mirror && x < row; x++) output[batch * area + x * columns + row] = line[x];
}
#else
/* `lanes` items share each element. */
KERNEL matmul_total(TOTAL_PARAMS) {
  local T sums[GROUP];
  int item = get_local_id(0), width = GROUP / lanes, lane = item / width;
  long area = rows * columns, element = get_group_id(0) * width + item % width;
  long batch = element / area, place = element - batch * area;
  long row = place / columns, column = place - row * columns;
  bool wanted = batch < batches && lane < lanes && !(mirror && column > row);
  parts += batch * slices * area + place;
  T sum = 0;
#pragma unroll 8
  for (int slice = lane; slice < (wanted ? slices : 0); slice += lanes)
    sum = ADD(sum, parts[slice * area]);
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!wanted || lane) return;
  for (int other = 1; other < lanes; other++) sum = ADD(sum, sums[item + other * width]);
  output[element] = sum;
  if (mirror) output[batch * area + column * columns + row] = sum;
}
#endif
