#include "ops/matmul/method.h"
#include "ops/matmul/subtract.h"
#include "runtime/budget.h"

extern const char embedded_matmul_common_cl[], embedded_matmul_direct_cl[],
    embedded_matmul_total_cl[];

enum {
  DIRECT_WORK = 32 * 32 * 32, /* up to this many multiplications a matrix, blocks may not pay */
  TINY_WORK = 4 * 4 * 4,
  MIRROR_SIDE = 64, /* from this side and depth on, half a symmetric product is copied */
  MIRROR_DEPTH = 256,
  TERMS_A_STEP = 16 /* beside one step of an elementwise kernel, for the time limit */
};

/* As in common.cl. */
typedef struct Job {
  cl_long left_offset, right_offset, output_offset;
  cl_long rows, columns, depth, batches, slices, slice_depth;
  cl_long down, across;
  cl_long subtract, conjugate, lower;
} Job;

Matrices matrices_of(const Region *region, const clune_shape *batch) {
  const clune_shape *own = &region->layout.shape;
  clune_shape shape = *batch;
  for (int axis = own->ndim - 2; axis < own->ndim; axis++)
    shape.dims[shape.ndim++] = own->dims[axis];
  Layout layout = layout_broadcast(&region->layout, &shape);
  Matrices matrices = {region->memory, layout.offset, layout.strides[batch->ndim],
                       layout.strides[batch->ndim + 1]};
  for (int axis = 0; axis < batch->ndim; axis++)
    matrices.batch_strides[axis] = layout.strides[axis];
  return matrices;
}

Product product_transposed(const Product *product) {
  Product turned = *product;
  turned.rows = product->columns;
  turned.columns = product->rows;
  turned.left = matrices_transposed(product->right);
  turned.right = matrices_transposed(product->left);
  turned.output = matrices_transposed(product->output);
  return turned;
}

void product_write_types(Text *text, clune_dtype dtype) {
  text_format(text, "#define IS_BOOL %d\n#define IS_INTEGER %d\n#define IS_COMPLEX %d\n",
              dtype == CLUNE_BOOL, dtype_is_integer(dtype), dtype_is_complex(dtype));
  text_format(text, "#define PART %s\n", dtype_table[dtype].part);
  text_add(text, embedded_matmul_common_cl);
}

static void write_types(Text *text, const void *dtype) {
  product_write_types(text, *(const clune_dtype *)dtype);
}

static clune_status plain_kernel(clune_context *context, clune_dtype dtype, const char *name,
                                 const char *source, Kernel **kernel) {
  KernelRecipe recipe = {name, NULL, source, &dtype, sizeof dtype, 256, write_types, &dtype};
  return kernel_get(context, &recipe, kernel);
}

/* As common.cl reads them: the batch axes, last first, then rows and columns. */
static cl_long8 pack_strides(const Product *product, const Matrices *matrices) {
  int count = product->batch.ndim;
  cl_long8 packed = {.s = {[6] = matrices->row_stride, matrices->column_stride}};
  for (int i = 0; i < count; i++) packed.s[i] = matrices->batch_strides[count - 1 - i];
  return packed;
}

static clune_status launch(clune_context *context, const Product *product, const Method *method,
                           cl_mem scratch) {
  const Matrices *left = &product->left, *right = &product->right, *output = &product->output;
  const clune_shape *batch = &product->batch;
  cl_long8 strides[] = {pack_strides(product, left), pack_strides(product, right),
                        pack_strides(product, output)};
  cl_long8 sizes = {.s = {1, 1, 1, 1, 1, 1, 1, 1}};
  for (int i = 0; i < batch->ndim; i++) sizes.s[i] = batch->dims[batch->ndim - 1 - i];
  Job job = {left->offset,        right->offset,  output->offset,    product->rows,
             product->columns,    product->depth, shape_size(batch), method->slices,
             method->slice_depth, method->down,   method->across,    product->subtract,
             product->conjugate,  product->lower};
  Argument arguments[] = {MEMORY_ARGUMENT(left->memory),
                          MEMORY_ARGUMENT(right->memory),
                          MEMORY_ARGUMENT(output->memory),
                          ARGUMENT(strides[0]),
                          ARGUMENT(strides[1]),
                          ARGUMENT(strides[2]),
                          ARGUMENT(sizes),
                          ARGUMENT(job),
                          MEMORY_ARGUMENT(scratch),
                          ARGUMENT(method->scratch_each),
                          ARGUMENT(method->panel_width),
                          ARGUMENT(method->band)};
  enum { PANEL_ARGUMENTS = 4 };
  if (method->packer)
    TRY(launch_groups(context, method->packer, arguments, COUNT_OF(arguments),
                      (size_t)method->packing_groups));
  return launch_groups(context, method->kernel, arguments,
                       COUNT_OF(arguments) - (scratch ? 0 : PANEL_ARGUMENTS),
                       (size_t)method->groups);
}

static clune_status launch_with_scratch(clune_context *context, const Product *product,
                                        const Method *method) {
  Block *scratch = NULL;
  if (method->scratch_bytes) TRY(pool_take(context, method->scratch_bytes, &scratch));
  clune_status status = launch(context, product, method, scratch ? scratch->memory : NULL);
  pool_give(context, scratch);
  return status;
}

static clune_status add_slices(clune_context *context, const Product *product, cl_mem parts,
                               int64_t slices) {
  enum { MOST_LANES = 32, SLICES_A_LANE = 8 };
  Kernel *kernel = NULL;
  bool by_rows = !context->traits.gpu_shaped;
  TRY(by_rows ? panels_kernel(context, product->dtype, "matmul_total", &kernel)
              : plain_kernel(context, product->dtype, "matmul_total", embedded_matmul_total_cl,
                             &kernel));
  cl_int lanes = 1, mirror = product->lower, group = (cl_int)kernel->group;
  while (lanes < MOST_LANES && 2 * lanes <= group && lanes * SLICES_A_LANE < slices) lanes *= 2;
  int64_t batches = shape_size(&product->batch), lines = batches * product->rows;
  Argument arguments[] = {MEMORY_ARGUMENT(parts),
                          MEMORY_ARGUMENT(product->output.memory),
                          ARGUMENT(batches),
                          ARGUMENT(product->rows),
                          ARGUMENT(product->columns),
                          ARGUMENT(slices),
                          ARGUMENT(lanes),
                          ARGUMENT(mirror)};
  int64_t groups = by_rows ? lines : divide_up(lines * product->columns, group / lanes);
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments), (size_t)groups);
}

static clune_status run_in_slices(clune_context *context, const Product *product,
                                  const Method *method) {
  int64_t size = shape_size(&product->batch) * product->rows * product->columns * method->slices;
  Block *parts = NULL;
  TRY(pool_take(context, (size_t)size * dtype_size(product->dtype), &parts));
  Product sliced = *product;
  sliced.output.memory = parts->memory;
  for (int axis = 0; axis < product->batch.ndim; axis++)
    sliced.output.batch_strides[axis] *= method->slices;
  clune_status status = launch_with_scratch(context, &sliced, method);
  if (status == CLUNE_OK) status = add_slices(context, product, parts->memory, method->slices);
  pool_give(context, parts);
  return status;
}

/* Blocks waste most of their work on a tiny matrix, and their kernels take longer to build. */
static bool suits_direct(const clune_context *context, const Product *product) {
  double area = (double)product->rows * (double)product->columns, depth = (double)product->depth;
  double all = area * depth * (double)shape_size(&product->batch);
  if (!context->traits.gpu_shaped) return all <= DIRECT_WORK || area * depth <= TINY_WORK;
  if (product->depth > 64) return false;
  return all <= 32 * DIRECT_WORK || area < 128 || product->rows < 8 || product->columns < 8;
}

static clune_status choose_direct(clune_context *context, const Product *product, Method *method) {
  *method = (Method){.slices = 1, .across = divide_up(product->columns, 4)};
  TRY(plain_kernel(context, product->dtype, "matmul", embedded_matmul_direct_cl, &method->kernel));
  method->groups = divide_up(shape_size(&product->batch) * product->rows * method->across,
                             (int64_t)method->kernel->group);
  return CLUNE_OK;
}

/* A matrix times its own transpose, as in a covariance. */
static bool is_worth_mirroring(const Product *product) {
  const Matrices *left = &product->left, *right = &product->right;
  for (int axis = 0; axis < product->batch.ndim; axis++)
    if (left->batch_strides[axis] != right->batch_strides[axis]) return false;
  return !product->subtract && !product->conjugate && product->rows == product->columns &&
         product->rows >= MIRROR_SIDE && product->depth >= MIRROR_DEPTH &&
         left->memory == right->memory && left->offset == right->offset &&
         left->row_stride == right->column_stride && left->column_stride == right->row_stride;
}

/* A stack of matrices times one matrix is a single taller product. */
static void merge_batches(Product *product) {
  for (int axis = product->batch.ndim - 1; axis >= 0 && !product->lower; axis--) {
    int64_t size = product->batch.dims[axis], rows = product->rows;
    bool stacked = product->left.batch_strides[axis] == rows * product->left.row_stride &&
                   product->output.batch_strides[axis] == rows * product->output.row_stride;
    if (size > 1 && (!stacked || product->right.batch_strides[axis])) return;
    product->rows *= size;
    product->batch.ndim--;
  }
}

clune_status product_stays_narrow(clune_context *context, const Product *product, bool *stays) {
  Method method = {0};
  TRY(offer_warpgroups(context, product, &method));
  *stays = method.kernel || suits_pipeline(context, product);
  return CLUNE_OK;
}

clune_status product_run(clune_context *context, const Product *wanted) {
  Product product = *wanted;
  /* Signed products wrap to the same bits as unsigned ones, and so share their kernels. */
  if (dtype_is_integer(product.dtype))
    product.dtype = dtype_of(CLUNE_KIND_UNSIGNED, dtype_size(product.dtype));
  double sums = (double)shape_size(&product.batch) * (double)product.rows * (double)product.columns;
  TRY(budget_allow(context, sums * (double)product.depth / TERMS_A_STEP));
  Method method = {0};
  TRY(offer_warpgroups(context, &product, &method));
  if (method.kernel) return launch_with_scratch(context, &product, &method);
  if (suits_pipeline(context, &product)) {
    TRY(choose_pipeline(context, &product, &method));
    return launch(context, &product, &method, NULL);
  }
  merge_batches(&product);
  bool mirrored = is_worth_mirroring(&product);
  product.lower |= mirrored;
  bool is_direct = suits_direct(context, &product);
  if (!is_direct) TRY(offer_thin(context, &product, &method));
  if (!is_direct && !method.kernel)
    TRY((context->traits.gpu_shaped ? choose_tiles : choose_panels)(context, &product, &method));
  if (!method.kernel) TRY(choose_direct(context, &product, &method));
  if (method.slices > 1) return run_in_slices(context, &product, &method);
  TRY(launch_with_scratch(context, &product, &method));
  return mirrored ? add_slices(context, &product, product.output.memory, 1) : CLUNE_OK;
}

clune_status product_subtract(clune_context *context, const Region *output, const Region *left,
                              const Region *right) {
  const int64_t *dims = output->layout.shape.dims;
  Product product = {output->dtype,  dims[1],         dims[2], left->layout.shape.dims[2],
                     {1, {dims[0]}}, .subtract = true};
  if (!shape_size(&output->layout.shape) || !product.depth) return CLUNE_OK;
  product.left = matrices_of(left, &product.batch);
  product.right = matrices_of(right, &product.batch);
  product.output = matrices_of(output, &product.batch);
  if (product.output.column_stride != 1) product = product_transposed(&product);
  return product_run(context, &product);
}
