#include "ops/fft/vkfft.h"

#include <CL/cl.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <memory.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Allocation {
  _Alignas(max_align_t) struct Allocation *next;
} Allocation;

typedef struct Recorder {
  const FftTarget *target;
  FftRecording *recording;
  uint64_t allocated;
  jmp_buf escape;
} Recorder;

/* Set only during vkfft_record: VkFFT's calls of malloc have no argument that could carry it. */
static _Thread_local Recorder *recorder; // NOLINT(*-non-const-global-variables)

static void require(bool condition) {
  if (!condition) longjmp(recorder->escape, FFT_REFUSED);
}

/* VkFFT's own clean-up leaks, and uses freed memory after a failure. So all its memory is freed
 * together at the end, and a failure jumps out of it. */
static void *allocate(size_t bytes) {
  require(bytes <= recorder->target->host_bytes - recorder->allocated);
  recorder->allocated += bytes;
  Allocation *allocation = calloc(1, sizeof *allocation + bytes);
  if (!allocation) longjmp(recorder->escape, FFT_NO_MEMORY);
  allocation->next = recorder->recording->allocations;
  recorder->recording->allocations = allocation;
  return allocation + 1;
}

static void *succeed(void *handle, cl_int *code) {
  *code = CL_SUCCESS;
  return handle;
}

static cl_int describe_device(cl_device_info what, size_t size, void *answer) {
  static const cl_uint dimensions = 3;
  const FftTarget *target = recorder->target;
  switch (what) {
  case CL_DEVICE_VENDOR_ID: memcpy(answer, &target->vendor, size); break;
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: memcpy(answer, &target->max_group, size); break;
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: memcpy(answer, &dimensions, size); break;
  case CL_DEVICE_MAX_WORK_ITEM_SIZES: memcpy(answer, target->max_items, size); break;
  case CL_DEVICE_LOCAL_MEM_SIZE: memcpy(answer, &target->local_bytes, size); break;
  default: require(false);
  }
  return CL_SUCCESS;
}

/* The stand-in for a buffer is the address of its size, that for a program is its source, and that
 * for a kernel is the step that would launch it. */
static cl_mem memory_handle(int index) {
  return (cl_mem)&recorder->recording->memory_bytes[index];
}

static int memory_index(cl_mem memory) {
  int index = 0;
  while (index < FFT_MOST_MEMORIES && memory != memory_handle(index)) index++;
  require(index < FFT_MOST_MEMORIES);
  return index;
}

static cl_int add_step(const FftStep *step) {
  FftRecording *recording = recorder->recording;
  require(recording->step_count < FFT_MOST_STEPS);
  recording->steps[recording->step_count++] = *step;
  return CL_SUCCESS;
}

static cl_int record_upload(cl_mem memory, const void *bytes) {
  return add_step(&(FftStep){.bytes = bytes,
                             .arguments = {memory_index(memory), memory_index(memory)},
                             .argument_count = 2});
}

static cl_mem record_buffer(size_t size, const void *contents) {
  FftRecording *recording = recorder->recording;
  require(recording->memory_count < FFT_MOST_MEMORIES);
  recording->memory_bytes[recording->memory_count] = size;
  cl_mem memory = memory_handle(recording->memory_count++);
  if (contents) record_upload(memory, contents);
  return memory;
}

static cl_kernel record_kernel(cl_program program, const char *name) {
  FftStep *step = allocate(sizeof *step);
  *step = (FftStep){(const char *)program, name};
  return (cl_kernel)step;
}

static cl_int record_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  FftStep *step = (FftStep *)kernel;
  require(index < FFT_MOST_ARGUMENTS && size == sizeof(cl_mem) && value);
  step->arguments[index] = memory_index(*(const cl_mem *)value);
  step->argument_count = (int)index + 1;
  return CL_SUCCESS;
}

static cl_int record_launch(cl_kernel kernel, const size_t *global, const size_t *group) {
  FftStep *step = (FftStep *)kernel;
  size_t items = group[0] * group[1] * group[2];
  require(items > 0 && items <= recorder->target->max_group);
  memcpy(step->global, global, sizeof step->global);
  memcpy(step->group, group, sizeof step->group);
  return add_step(step);
}

/* setlocale would change the whole process; vkfft_record changes this thread. */
__attribute__((unused)) static char *keep_locale(void) {
  return "";
}

#define malloc(bytes) allocate(bytes)
#define calloc(count, size) allocate((count) * (size))
#define free(memory) ((void)(memory))
#undef printf
#define printf(...) ((void)0)
#define setlocale(category, name) keep_locale()
#define clGetDeviceInfo(device, what, size, answer, used) describe_device(what, size, answer)
#define clCreateBuffer(context, flags, size, contents, code) \
  succeed(record_buffer(size, contents), code)
#define clCreateCommandQueue(context, device, properties, code) succeed(recorder, code)
#define clCreateProgramWithSource(context, count, sources, lengths, code) \
  succeed((char *)*(sources), code)
#define clCreateKernel(program, name, code) succeed(record_kernel(program, name), code)
#define clSetKernelArg record_argument
#define clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, group, ...) \
  record_launch(kernel, global, group)
#define clEnqueueWriteBuffer(queue, memory, blocking, offset, size, bytes, ...) \
  record_upload(memory, memcpy(allocate(size), bytes, size))
#define clEnqueueReadBuffer(...) (require(false), CL_SUCCESS)
#define clBuildProgram(...) CL_SUCCESS
#define clFinish(queue) CL_SUCCESS
#define clReleaseCommandQueue(queue) CL_SUCCESS
#define clReleaseKernel(kernel) CL_SUCCESS
#define clReleaseMemObject(memory) CL_SUCCESS
#define clReleaseProgram(program) CL_SUCCESS

#define VKFFT_BACKEND 3
#include <vkFFT.h>

#undef free

static VkFFTConfiguration configure(const FftProblem *problem) {
  VkFFTConfiguration configuration = {.FFTdim = 1,
                                      .size = {problem->length},
                                      .numberBatches = problem->outer,
                                      .doublePrecision = problem->doubles,
                                      .performR2C = problem->real,
                                      .normalize = problem->divides,
                                      .makeForwardPlanOnly = !problem->inverse,
                                      .makeInversePlanOnly = problem->inverse,
                                      /* Sines come from tables, whatever the vendor. */
                                      .useLUT = 1,
                                      /* Rows packed in pairs share their NaNs and their errors. */
                                      .disableMergeSequencesR2C = 1};
#if __has_include(<vkFFT/vkFFT_Structs/vkFFT_Structs.h>)
  /* From 1.3 on, Rader's method would read a table back from the device while it plans. */
  configuration.fixMinRaderPrimeFFT = configuration.fixMaxRaderPrimeFFT = FFT_LEAST_SLOW_PRIME;
  configuration.fixMinRaderPrimeMult = configuration.fixMaxRaderPrimeMult = FFT_LEAST_SLOW_PRIME;
#endif
  if (problem->inner > 1) {
    configuration.FFTdim = 2;
    configuration.size[0] = problem->inner;
    configuration.size[1] = problem->length;
    configuration.omitDimension[0] = 1;
  }
  if (problem->real) configuration.bufferStride[0] = problem->length / 2 + 1;
  configuration.isOutputFormatted = problem->real && problem->inverse;
  configuration.isInputFormatted = !configuration.isOutputFormatted;
  if (problem->real) configuration.inputBufferStride[0] = problem->length;
  if (problem->real) configuration.outputBufferStride[0] = problem->length;
  return configuration;
}

/* VkFFT's scratch buffer is a table like any other until it is given its role. */
static void find_scratch(const VkFFTApplication *application, const FftProblem *problem) {
  FftRecording *recording = recorder->recording;
  if (!application->configuration.allocateTempBuffer) return;
  int scratch = memory_index(application->configuration.tempBuffer[0]);
  size_t bytes = recording->memory_bytes[scratch];
  /* It also makes room for the axis that it was told to omit. */
  if (problem->inner > 1 && !application->useBluesteinFFT[1])
    bytes = problem->outer * problem->length * problem->inner * fft_point_bytes(problem);
  for (int i = recording->setup_count; i < recording->step_count; i++)
    for (int k = 0; k < recording->steps[i].argument_count; k++) {
      if (recording->steps[i].arguments[k] != scratch) continue;
      recording->steps[i].arguments[k] = FFT_SCRATCH;
      recording->memory_bytes[FFT_SCRATCH] = bytes;
    }
}

static void record(const FftProblem *problem) {
  VkFFTApplication *application = allocate(sizeof *application);
  VkFFTConfiguration configuration = configure(problem);
  cl_device_id device = NULL;
  cl_context context = NULL;
  cl_command_queue queue = NULL;
  configuration.device = &device;
  configuration.context = &context;
  require(initializeVkFFT(application, configuration) == VKFFT_SUCCESS);
  recorder->recording->setup_count = recorder->recording->step_count;

  cl_mem input = memory_handle(FFT_INPUT), output = memory_handle(FFT_OUTPUT);
  VkFFTLaunchParams launch = {.commandQueue = &queue, .inputBuffer = &input, .buffer = &output};
  if (configuration.isOutputFormatted)
    launch = (VkFFTLaunchParams){.commandQueue = &queue, .buffer = &input, .outputBuffer = &output};
  require(VkFFTAppend(application, problem->inverse ? 1 : -1, &launch) == VKFFT_SUCCESS);
  find_scratch(application, problem);
}

static FftOutcome try_to_record(const FftProblem *problem) {
  switch (setjmp(recorder->escape)) {
  case 0: record(problem); return FFT_RECORDED;
  case FFT_REFUSED: return FFT_REFUSED;
  default: return FFT_NO_MEMORY;
  }
}

FftOutcome vkfft_record(const FftProblem *problem, const FftTarget *target,
                        FftRecording *recording) {
  *recording = (FftRecording){.memory_count = FFT_TABLE};
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) return FFT_NO_MEMORY;
  locale_t hosts = uselocale(plain);
  Recorder state = {target, recording};
  recorder = &state;
  FftOutcome outcome = try_to_record(problem);
  recorder = NULL;
  uselocale(hosts);
  freelocale(plain);
  return outcome;
}

void vkfft_forget(FftRecording *recording) {
  for (Allocation *next = NULL; recording->allocations; recording->allocations = next) {
    next = recording->allocations->next;
    free(recording->allocations);
  }
}
