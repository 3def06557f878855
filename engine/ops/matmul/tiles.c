/* Picks a GPU's arithmetic, tile and slices for a product. */
#include "ops/matmul/method.h"

#include <math.h>
#include <stdlib.h>

extern const char embedded_matmul_slabs_cl[], embedded_matmul_cores_cl[],
    embedded_matmul_tiles_cl[];

typedef enum Core { PLAIN, SPLIT_TENSOR, FAST_TENSOR, DOUBLE_TENSOR } Core;

/* Sides are in blocks of eight packs. A team of 32 items has `down` by `across` of them. */
typedef struct Tile {
  int rows, columns, down, across;
  int plies; /* a slab is four packs deep for each */
  int steps;
} Tile;

/* As in slabs.cl. */
typedef struct Lie {
  int by_depth, unit, aligned;
} Lie;

typedef struct Key {
  clune_dtype dtype;
  Core core;
  Tile tile;
  Lie left, right;
  int output_aligned, subtract;
} Key;

static int pack_width(clune_dtype dtype) {
  return dtype_size(dtype) <= 4 ? 4 : 16 / (int)dtype_size(dtype);
}

static int count_items(const Tile *tile) {
  return 32 * (tile->rows / tile->down) * (tile->columns / tile->across);
}

static void write_lie(Text *text, const char *name, Lie lie) {
  text_format(text, "#define %s %d, %d, %d\n", name, lie.by_depth, lie.unit, lie.aligned);
}

static void write_tiles(Text *text, const void *data) {
  const Key *key = data;
  const Tile *tile = &key->tile;
  int width = pack_width(key->dtype);
  text_format(text,
              "#define PLAIN %d\n#define SPLIT_TENSOR %d\n#define FAST_TENSOR %d\n"
              "#define DOUBLE_TENSOR %d\n#define CORE %d\n",
              PLAIN, SPLIT_TENSOR, FAST_TENSOR, DOUBLE_TENSOR, key->core);
  text_format(text, "#define WIDTH %d\n#define PACK_PARTS %d\n#define SLAB %d\n#define STEPS %d\n",
              width, dtype_is_complex(key->dtype) ? 2 * width : width, 4 * width * tile->plies,
              tile->steps);
  text_format(text,
              "#define TILE_ROWS %d\n#define TILE_COLUMNS %d\n#define DOWN %d\n#define ACROSS %d\n",
              8 * width * tile->rows, 8 * width * tile->columns, tile->down, tile->across);
  text_format(text, "#define ITEMS %d\n#define OUTPUT_ALIGNED %d\n#define SUBTRACT %d\n",
              count_items(tile), key->output_aligned, key->subtract);
  write_lie(text, "LEFT_LIE", key->left);
  write_lie(text, "RIGHT_LIE", key->right);
  product_write_types(text, key->dtype);
  text_add(text, embedded_matmul_slabs_cl);
  text_add(text, embedded_matmul_cores_cl);
}

/* Whether the rows, each `length` long, are made of whole packs that are aligned. */
static bool is_aligned(const Product *product, const Matrices *matrices, int64_t length) {
  int64_t all = matrices->offset | matrices->row_stride | length;
  for (int axis = 0; axis < product->batch.ndim; axis++) all |= matrices->batch_strides[axis];
  return matrices->column_stride == 1 && all % pack_width(product->dtype) == 0;
}

/* Of {lines, depth} matrices. */
static Lie find_lie(const Product *product, Matrices matrices, int64_t lines) {
  bool by_depth =
      matrices.column_stride == 1 ||
      (matrices.row_stride != 1 && llabs(matrices.column_stride) <= llabs(matrices.row_stride));
  if (!by_depth) matrices = matrices_transposed(matrices);
  return (Lie){by_depth, matrices.column_stride == 1,
               is_aligned(product, &matrices, by_depth ? product->depth : lines)};
}

static Core choose_core(const clune_context *context, const Product *product) {
  enum { TENSOR_DEPTH = 32 };
  cl_uint generation = context->traits.generation;
  if (!context->traits.nvidia || product->depth < TENSOR_DEPTH) return PLAIN;
  if (product->dtype == CLUNE_FLOAT64 && generation == 9) return DOUBLE_TENSOR;
  if (product->dtype != CLUNE_FLOAT32 || generation < 8) return PLAIN;
  /* Cards for graphics run TF32 at twice the rate of floats at most, too little for three products.
   */
  bool splitting_pays = generation == 9 || generation == 10;
  return product->fast ? FAST_TENSOR : splitting_pays ? SPLIT_TENSOR : PLAIN;
}

static bool fits(const clune_context *context, clune_dtype dtype, const Tile *tile) {
  size_t width = (size_t)pack_width(dtype), packs = 8 * (size_t)(tile->rows + tile->columns) + 4;
  size_t bytes = 2 * 4 * width * (size_t)tile->plies * packs * width * dtype_size(dtype);
  return bytes < context->traits.local_bytes &&
         (size_t)count_items(tile) <= context->traits.max_items[0];
}

typedef struct Choice {
  unsigned cores; /* a bit for each that it suits */
  int width;      /* of a pack */
  Tile tile;
  int resident; /* the groups that keep a compute unit busy */
  double speed; /* beside the best tile's, when the device is full */
} Choice;

enum {
  SPLIT = 1 << SPLIT_TENSOR,
  DOUBLE = 1 << DOUBLE_TENSOR,
  UNSPLIT = 1 << PLAIN | 1 << FAST_TENSOR | DOUBLE,
  ANY = SPLIT | UNSPLIT
};

/* Measured on an H200. Every item must have a pack to fetch of each operand's slab. */
static const Choice choices[] = {
    {SPLIT, 4, {4, 2, 2, 1, 1, 2}, 2, 1},   {SPLIT, 4, {2, 2, 1, 1, 1, 2}, 3, 0.87},
    {UNSPLIT, 4, {4, 4, 2, 2, 1, 1}, 2, 1}, {UNSPLIT, 4, {2, 2, 1, 1, 1, 1}, 3, 0.75},
    {ANY, 4, {1, 4, 1, 2, 1, 1}, 8, 0.7},   {ANY, 4, {4, 1, 1, 1, 2, 2}, 3, 0.6},
    {ANY, 4, {4, 1, 2, 1, 1, 1}, 8, 0.5},   {ANY, 4, {1, 1, 1, 1, 2, 2}, 8, 0.45},
    {ANY, 4, {1, 1, 1, 1, 1, 1}, 8, 0.4},   {DOUBLE, 2, {8, 4, 4, 2, 1, 1}, 2, 1.2},
    {ANY, 2, {4, 4, 2, 2, 1, 1}, 3, 1},     {ANY, 2, {2, 2, 1, 1, 2, 1}, 4, 0.6},
    {ANY, 2, {1, 1, 1, 1, 2, 1}, 8, 0.3},   {ANY, 1, {8, 8, 4, 4, 1, 1}, 2, 1},
    {ANY, 1, {4, 4, 2, 2, 2, 1}, 4, 0.85},  {ANY, 1, {1, 1, 1, 1, 4, 1}, 8, 0.2}};

/* Cuts the work for a tile, and gives the time that it should take, in multiplications. */
static double estimate(const clune_context *context, const Product *product, const Choice *choice,
                       Method *method) {
  enum { LEAST_SLICE = 64, MOST_SLICE = 1 << 30 };
  enum { TILE_COST = 32, SLICE_COST = 160 }; /* of starting and storing, as a depth */
  const Tile *tile = &choice->tile;
  int64_t block = 8 * pack_width(product->dtype), rows = block * tile->rows,
          columns = block * tile->columns;
  *method = (Method){.down = divide_up(product->rows, rows),
                     .across = divide_up(product->columns, columns)};
  int64_t tiles = shape_size(&product->batch) * method->down * method->across;
  int64_t units = context->traits.compute_units, resident = units * choice->resident;
  int64_t busy = product->lower ? (tiles + method->down + 1) / 2 : tiles;
  int64_t slices = product->subtract ? 1 : resident / busy;
  if (slices > product->depth / LEAST_SLICE) slices = product->depth / LEAST_SLICE;
  if (slices < divide_up(product->depth, MOST_SLICE))
    slices = divide_up(product->depth, MOST_SLICE);
  method_slice(method, product->depth, slices, block / 2 * tile->plies);
  method->groups = tiles * method->slices;
  /* A compute unit with fewer groups than it could hold takes nearly as long. */
  double turns = (double)divide_up(busy * method->slices, units);
  turns = fmax(turns, 0.6 * turns + 0.4 * choice->resident);
  double depth = (double)(method->slice_depth + (method->slices > 1 ? SLICE_COST : TILE_COST));
  return turns * (double)(rows * columns) * depth / choice->speed;
}

clune_status choose_tiles(clune_context *context, const Product *product, Method *method) {
  Key key = {product->dtype, .left = find_lie(product, product->left, product->rows),
             .right = find_lie(product, matrices_transposed(product->right), product->columns),
             .output_aligned = is_aligned(product, &product->output, product->columns),
             .subtract = product->subtract};
  key.core = choose_core(context, product);
  double least = INFINITY;
  for (size_t i = 0; i < COUNT_OF(choices); i++) {
    const Choice *choice = &choices[i];
    if (choice->width != pack_width(product->dtype) || !(choice->cores >> key.core & 1)) continue;
    Method cut;
    double time = estimate(context, product, choice, &cut);
    if (time >= least || !fits(context, product->dtype, &choice->tile)) continue;
    least = time;
    key.tile = choice->tile;
    *method = cut;
  }
  if (isinf(least)) return CLUNE_OK;
  size_t items = (size_t)count_items(&key.tile);
  KernelRecipe recipe = {"matmul",    NULL, embedded_matmul_tiles_cl, &key, sizeof key, items,
                         write_tiles, &key};
  TRY(kernel_get(context, &recipe, &method->kernel));
  if (method->kernel->group < items) method->kernel = NULL;
  return CLUNE_OK;
}
