/* The translator alone: what it refuses, what it reports, and how its time grows. */
#include "cuda/cuda.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

static Error error;

static clune_status translate(const char *source, CudaProgram *program) {
  return cuda_translate(&(CudaRequest){source, strlen(source), "k.cu"}, program, &error);
}

#define KERNEL(body) "__global__ void k(float *p, int n) { " body " }"

/* The cause is on line 2 of each. */
static const struct {
  const char *cause, *source;
} refusals[] = {
    {"device_ptr", KERNEL("\nthrust::device_ptr<float> z;")},
    {"too deeply", "\ntemplate <int N> struct A { A<N + 1> a; };" KERNEL("A<0> a;")},
    {"too deeply",
     "\ntemplate <int N> __device__ int f() { return f<N + 1>(); }" KERNEL("f<0>();")},
    {"both 'int' and 'float'",
     "template <class T> __device__ void f(T, T) {}" KERNEL("\nf(n, *p);")},
    {"too small",
     "template <int N> struct A {\nstatic_assert(N > 1, \"too small\"); };" KERNEL("A<1> a;")},
    {"variadic templates", "\ntemplate <class... T> __device__ void f(T... t) {}" KERNEL("f(n);")},
    {"constant", "\nconstexpr int f() { for (;;); }" KERNEL("float a[f()];")},
    {"textures", "texture<float, 2> image;" KERNEL("\n*p = tex2D(image, 0, 0);")},
    {"textures", "\n__global__ void k(cudaTextureObject_t image) {}"},
    {"inline PTX", KERNEL("\nasm volatile(\"exit;\");")},
    {"device-side launches", "__global__ void child() {}" KERNEL("\nchild<<<1, 1>>>();")},
    {"grid", KERNEL("\ncooperative_groups::this_grid().sync();")},
    {"tensor cores", KERNEL("\nnvcuda::wmma::fill_fragment(n, 0);")},
    {"cuRAND", KERNEL("\ncurandState state;")},
    {"allocations", KERNEL("\np = new float[n];")},
    {"'__dadd_ru' is not", KERNEL("\n*p = __dadd_ru(*p, 1);")},
    {"needs a pointer here", KERNEL("\nprintf(\"%s\", n);")},
    {"recursion", "__device__ int f(int n) {\nreturn n ? f(n - 1) : 0; }" KERNEL("f(n);")},
    {"function pointers", "\ntypedef float (*Map)(float);\n" KERNEL("Map f;")},
    {"bit-fields", "\nstruct S { int x : 3; };\n" KERNEL("S s;")},
    {"#pragma pack",
     "#pragma pack(push, 1)\nstruct S { char c; int x; };\n#pragma pack(pop)\n" KERNEL("S s;")},
    {"alignment on a typedef", "\ntypedef struct { int x; } S __align__(16);" KERNEL("S s;")},
    {"inheritance", "struct A {}; struct C {};\nstruct B : A, C {};" KERNEL("B b;")},
    {"virtual", "struct A {\n__device__ virtual void f(); };" KERNEL("A a;")},
    {"destructors", "struct A { int *p;\n__device__ ~A() { *p = 1; } };" KERNEL("A a;")},
    {"copy constructors", "struct A {\n__device__ A(const A &) {} };" KERNEL("A a;")},
    {"two namespaces", "namespace a { const int N = 1; } namespace b { const int N = 2; }"
                       "using namespace a; using namespace b;" KERNEL("\nn = N;")},
    {"defined twice",
     "enum E { A }; __device__ int f(int) { return 1; }\n__device__ int f(E) { return 2; }" KERNEL(
         "f(A);")},
    {"ambiguous", "__device__ void f(int) {} __device__ void f(float) {}" KERNEL("\nf(1.0);")},
    {"__shared__ and global", KERNEL("__shared__ float s[1];\np = n ? p : s;")},
    {"two kinds of memory", KERNEL("float a[1]; if (n)\np = a; *p = 1;")},
    {"own and global", KERNEL("float a[1]; while (n--) { *p = 1;\np = a; }")},
    {"own and global", KERNEL("float a[1], **q = &p;\np = a; **q = 1;")},
    {"own and global", KERNEL("float a[1]; again: *p = 1;\np = a; if (n--) goto again;")},
    {"own and global", KERNEL("float a[1]; switch (n) { case 0:\np = a; case 1: *p = 1; }")},
    {"making a pointer", KERNEL("\np = (float *)n;")},
    {"pointer to pointers", "\n__global__ void k(float **rows) {}"},
    {"pointer to pointers", "struct M { float **p; };\n__global__ void k(M m) {}"},
    {"beside a union", "union M { float *p; int n; };\n__global__ void k(M m) {}"},
    {"more than 1024", "struct M { float *p[2000]; };\n__global__ void k(M m) {}"},
    {"float and double only", KERNEL("\ncomplex<int> z;")},
    {"'k' is overloaded", "__global__ void k() {}\n__global__ void k(int) {}"},
    {"pointer at file scope", "\n__device__ float *table;" KERNEL("*p = *table;")},
    {"'static'", KERNEL("\nstatic int calls;")},
    {"host function", "\nfloat f() { return 1; }\n" KERNEL("f();")},
    {"host variable", "\nint count;\n" KERNEL("n = count;")},
    {"constant", "__global__ void k(const int *p) {\n*p = 1; }"},
    {"integer constant", KERNEL("\nfloat a[n];")},
    {"\"mine.h\" was not found", "#include \"mine.h\"\n" KERNEL("n = SIZE;")},
    {"#error no", "#ifndef N\n#error no\n#endif"},
    {"never closed", "\n__global__ void k() { if (1) { }"},
    {"'goto'", KERNEL("if (threadIdx.x)\ngoto end; __syncthreads(); end:;")},
    {"nested labels",
     KERNEL("\nswitch (threadIdx.x) { case 0: if (n) { case 1: __syncthreads(); } }")},
    {"expected ';'", "\xEF\xBB\xBF/* \xC3\xA9 */ #define A \\\r\n"
                     "\r\n#line 2\r\n" KERNEL("n = 1")},
};

static void refuses_by_name_and_line(void **state) {
  (void)state;
  int wrong = 0;
  for (size_t i = 0; i < COUNT_OF(refusals); i++) {
    CudaProgram program;
    clune_status status = translate(refusals[i].source, &program);
    cuda_free(&program);
    if (status != CLUNE_BUILD || strncmp(error.message, "k.cu:2:", strlen("k.cu:2:")) != 0 ||
        !strstr(error.message, refusals[i].cause)) {
      print_error("%s\ngave: %s\n", refusals[i].source, status ? error.message : "no error");
      wrong++;
    }
  }
  assert_int_equal(wrong, 0);
}

static void detects_cuda_outside_comments(void **state) {
  (void)state;
  static const char *const sources[] = {
      "/* __global__ */ \"__global__\" my__global__ // __global__",
      "// it's\n__global__ void k() {}"};
  for (size_t i = 0; i < COUNT_OF(sources); i++) assert_int_equal(cuda_detect(sources[i]), i);
}

static void reports_kernels_and_variables(void **state) {
  (void)state;
  CudaProgram program;
  assert_int_equal(
      translate("#include \"gone.h\"\n__constant__ char c; __constant__ float3 v[2];"
                "__device__ float f() { extern __shared__ float s[]; return *s + v[0].x; }"
                "__global__ void step(float *local) { *local = f(); }",
                &program),
      CLUNE_OK);
  const CudaKernel *kernel = program.kernels;
  assert_string_equal(kernel->name, "step");
  assert_string_equal(kernel->parameter_names[0], "local");
  assert_true(kernel->takes_shared && kernel->takes_block[CUDA_CONSTANTS] &&
              !kernel->takes_block[CUDA_GLOBALS]);
  assert_int_equal(program.variable_count, 2);
  assert_true(program.variables[1].bytes == 24 && program.variables[1].dtype == CLUNE_FLOAT32);
  assert_non_null(strstr(text_string(&program.warnings), "k.cu:1:10: warning: skipped a header"));
  cuda_free(&program);
}

/* Masking is slower, so barriers that all threads reach must stay as they are. */
static void masks_only_divergent_barriers(void **state) {
  (void)state;
  static const struct {
    bool masked;
    const char *source;
  } cases[] = {
      {false,
       KERNEL("__shared__ float s[8]; int t = threadIdx.x; for (int g = min(n, 4); g; g /= 2) {"
              "if (t < g) s[t] += s[t + g]; __syncthreads(); } if (min(t, n)) return; *p = *s;")},
      {false, KERNEL("if (blockIdx.x >= n) return; while (*p) __syncthreads();")},
      {true, KERNEL("int i = 0; if (threadIdx.x) i = 1; if (i) __syncthreads();")},
      {true, KERNEL("for (;;) { __syncthreads(); if (p[threadIdx.x]) return; }")},
      {true,
       KERNEL("for (int i = 0, j = 0; j < n; j += i) { __syncthreads(); i = atomicAdd(p, 1); }")},
      {true,
       "__device__ void f(int &i) { i = threadIdx.y; }" KERNEL("f(n); if (n) __syncthreads();")},
      {true,
       "__device__ void f(int i) { if (i) __syncthreads(); }" KERNEL("f(n); f(threadIdx.x);")},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    CudaProgram program;
    assert_int_equal(translate(cases[i].source, &program), CLUNE_OK);
    if ((strstr(text_string(&program.source), "if (!cuda_active)") != NULL) != cases[i].masked)
      fail_msg("%s", cases[i].source);
    cuda_free(&program);
  }
}

static void masks_branches_on_request_unless_that_would_refuse(void **state) {
  (void)state;
  static const char *const sources[] = {
      KERNEL("if (n) __syncthreads();"), KERNEL("if (512 > 256) __syncthreads();"),
      KERNEL("again: if (n) __syncthreads(); if (n--) goto again;")};
  for (size_t i = 0; i < COUNT_OF(sources); i++) {
    CudaProgram program;
    CudaRequest request = {sources[i], strlen(sources[i]), "k.cu", .masks_branches = true};
    assert_int_equal(cuda_translate(&request, &program, &error), CLUNE_OK);
    assert_int_equal(strstr(text_string(&program.source), "if (!cuda_active)") != NULL, i == 0);
    cuda_free(&program);
  }
}

/* A text of any length: `middle` repeats, with @ counting up and $ one behind it. */
static const struct {
  bool valid;
  const char *start, *middle, *end;
} shapes[] = {
    {true, "__global__ void k(int *p) {", "int v@ = p[$]; p[0] += v@;", "}"},
    {true, "__global__ void k(int *p) { *p = 0", "+ p[@]", "; }"},
    {true, "__global__ void k(int *p) { int *v0;", "int *v@ = v$;", "v0 = p; }"},
    {true, "__global__ void k() {", "if (threadIdx.x == @) return; __syncthreads();", "}"},
    {true, "__global__ void k() {}", "std::vector<int> host@;", ""},
    {true, "", "__global__ void k@(float *p) { *p = sqrtf(*p); }", ""},
    {false, "__global__ void k() {", "((((", "}"},
    {false, "#define F(x) x\n", "F(", ""},
    {false, "", "/* R\"x( '\\", ""},
    {false, "struct S {", "int v@; int w@[sizeof(int)];", "};"},
};

static double seconds_for(size_t shape, size_t length) {
  Text text = {0};
  text_add(&text, shapes[shape].start);
  for (int i = 1; text.length < length; i++) {
    for (const char *c = shapes[shape].middle; *c; c++) {
      if (*c == '@' || *c == '$')
        text_format(&text, "%d", i - (*c == '$'));
      else
        text_add_bytes(&text, c, 1);
    }
  }
  text_add(&text, shapes[shape].end);
  CudaProgram program;
  clock_t start = clock();
  clune_status status = translate(text_string(&text), &program);
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  if (status != (shapes[shape].valid ? CLUNE_OK : CLUNE_BUILD))
    fail_msg("%s: %s", shapes[shape].middle, error.message);
  cuda_free(&program);
  text_free(&text);
  return seconds;
}

/* Sixteen times the text would take 256 times as long if any step were quadratic. */
static void takes_linear_time(void **state) {
  (void)state;
  for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
    double small = seconds_for(shape, 25000), large = seconds_for(shape, 400000);
    if (large > 64 * small + 0.05)
      fail_msg("%s: %g s, then %g s", shapes[shape].middle, small, large);
  }
}

static void refuses_exponential_growth(void **state) {
  (void)state;
  Text text = {0};
  for (int i = 1; i <= 64; i++) text_format(&text, "#define M%d M%d M%d\n", i, i - 1, i - 1);
  text_add(&text, "M64");
  CudaProgram program;
  assert_int_equal(translate(text_string(&text), &program), CLUNE_BUILD);
  assert_non_null(strstr(error.message, "k.cu:65:1: error: the source expands to too much code"));
  cuda_free(&program);
  text_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(refuses_by_name_and_line),
      cmocka_unit_test(detects_cuda_outside_comments),
      cmocka_unit_test(reports_kernels_and_variables),
      cmocka_unit_test(masks_only_divergent_barriers),
      cmocka_unit_test(masks_branches_on_request_unless_that_would_refuse),
      cmocka_unit_test(takes_linear_time),
      cmocka_unit_test(refuses_exponential_growth)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
