// SPDX-License-Identifier: ISC
#include "cuda/gpu.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "cuda/device_list.h"

#include <dlfcn.h>

#define FIRST_NAP_NS (20 * NS_PER_US)
#define LONGEST_NAP_NS (500 * NS_PER_US)
#define LONGEST_WAIT_NS (30 * NS_PER_S)
#define WAIT_AFTER_FAULT_NS (100 * NS_PER_MS)
enum { FEWEST_RESIDENT_BLOCKS = 3 };

void *gpu_driver_function(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!driver)
    return NULL;
  void *function = dlsym(driver, name);
  dlclose(driver);
  return function;
}

static CUresult (*get_context)(CUcontext *);
static CUresult (*set_context)(CUcontext);

static void find_context_functions(void) {
  get_context = (CUresult(*)(CUcontext *))gpu_driver_function("cuCtxGetCurrent");
  set_context = (CUresult(*)(CUcontext))gpu_driver_function("cuCtxSetCurrent");
}

ThreadState gpu_enter(uint32_t device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_context_functions);
  ThreadState previous = {NULL, cudaStreamCaptureModeRelaxed};
  if (get_context)
    (void)get_context(&previous.context);
  // If these fail, so does the next call, with the same error.
  (void)cudaSetDevice((int)device);
  // By default, another library's capture of a graph would forbid this thread's allocations.
  (void)cudaThreadExchangeStreamCaptureMode(&previous.capture_mode);
  return previous;
}

void gpu_leave(ThreadState previous) {
  (void)cudaThreadExchangeStreamCaptureMode(&previous.capture_mode);
  if (set_context)
    (void)set_context(previous.context);
}

/// These leave a context unusable, and only a new process gets another.
static bool is_lasting(cudaError_t error) {
  return (error >= cudaErrorIllegalAddress && error <= cudaErrorLaunchFailure &&
          error != cudaErrorLaunchOutOfResources) ||
         error == cudaErrorECCUncorrectable || error == cudaErrorUnknown ||
         error == cudaErrorNoKernelImageForDevice || error == cudaErrorNotSupported ||
         error == cudaErrorUnsupportedPtxVersion;
}

PinfoldStatus gpu_status(cudaError_t error, const char *doing, PinfoldError *why) {
  if (!error)
    return PINFOLD_OK;
  // Else the next launch would report it again.
  (void)cudaGetLastError();
  const PinfoldStatus status = error == cudaErrorMemoryAllocation ? PINFOLD_NO_MEMORY
                               : is_lasting(error)                ? PINFOLD_UNAVAILABLE
                                                                  : PINFOLD_DEVICE_FAILED;
  return FAIL(why, status, "%s: %s", doing, cudaGetErrorString(error));
}

void gpu_fail(Gpu *gpu, const char *fault) {
  const char *none = NULL;
  atomic_compare_exchange_strong(&gpu->fault, &none, fault);
}

bool gpu_check(Gpu *gpu, cudaError_t error) {
  if (error)
    gpu_fail(gpu, cudaGetErrorString(error));
  return !error;
}

cudaError_t gpu_await_event(cudaEvent_t event) {
  // Naps are counted, not the clock, which goes on while a process is stopped.
  for (int64_t napped = 0; napped < LONGEST_WAIT_NS;) {
    const cudaError_t error = cudaEventQuery(event);
    if (error != cudaErrorNotReady)
      return error;
    const int64_t nap = MIN(FIRST_NAP_NS + napped / 4, LONGEST_NAP_NS);
    clock_nap(nap);
    napped += nap;
  }
  return cudaErrorTimeout;
}

cudaError_t gpu_await_stream(cudaStream_t stream) {
  cudaEvent_t event = NULL;
  cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  if (error)
    return error;
  error = cudaEventRecord(event, stream);
  if (!error)
    error = gpu_await_event(event);
  (void)cudaEventDestroy(event);
  return error;
}

bool gpu_falls_idle(const Gpu *gpu, cudaStream_t stream) {
  if (!gpu->fault)
    return gpu_await_stream(stream) != cudaErrorTimeout;
  for (int64_t napped = 0; napped < WAIT_AFTER_FAULT_NS; napped += LONGEST_NAP_NS) {
    if (cudaStreamQuery(stream) != cudaErrorNotReady)
      return true;
    clock_nap(LONGEST_NAP_NS);
  }
  return false;
}

void gpu_serve_promptly(void) {
  const struct sched_param lowest = {.sched_priority = sched_get_priority_min(SCHED_FIFO)};
  (void)pthread_setschedparam(pthread_self(), SCHED_FIFO, &lowest);
}

static cudaError_t make_stream(cudaStream_t *stream, int priority) {
  return *stream ? cudaSuccess
                 : cudaStreamCreateWithPriority(stream, cudaStreamNonBlocking, priority);
}

static cudaError_t make_streams(Gpu *gpu) {
  int least = 0;
  int greatest = 0; // The smaller number.
  cudaError_t error = cudaDeviceGetStreamPriorityRange(&least, &greatest);
  for (int s = 0; !error && s < EXPRESS_STREAMS; s++)
    error = make_stream(&gpu->express[s], greatest);
  for (int s = 0; !error && s < PLAIN_STREAMS; s++)
    error = make_stream(&gpu->plain[s], MIN(greatest + 1 + s, least));
  return error ? error : make_stream(&gpu->chores, least);
}

static cudaError_t size_grids(Gpu *gpu) {
  const uint32_t bins = gpu->largest_partition;
  int per_multiprocessor = 0;
  cudaError_t error = resident_configure(bins, &per_multiprocessor);
  if (!error)
    error = chores_configure(bins);
  const uint32_t room =
      (uint32_t)per_multiprocessor * device_attribute(gpu->index, cudaDevAttrMultiProcessorCount);
  const uint32_t spare = room / 16 + 1;
  if (!error && room < spare + FEWEST_RESIDENT_BLOCKS)
    return cudaErrorNotSupported;
  gpu->resident_grid = (GridSize){room - spare, bins};
  gpu->spare_grid = (GridSize){spare, bins};
  return error;
}

static cudaError_t run_each_kernel_once(const Gpu *gpu) {
  const SpectraTarget nowhere = {.shift = log2_of(SMALLEST_PARTITION)};
  const LevelSpectra nothing = {.shift = nowhere.shift};
  cudaError_t error = launch_zero(NULL, 0, gpu->spare_grid, gpu->chores);
  if (!error)
    error = launch_transform_filter(NULL, nowhere, gpu->spare_grid, gpu->chores);
  if (!error)
    error = launch_store_filter(NULL, 0, nowhere, gpu->chores);
  if (!error)
    error = launch_store_input(NULL, nothing, NULL, gpu->chores);
  if (!error)
    error = launch_multiply(nothing, NULL, NULL, 0, gpu->chores);
  if (!error)
    error = launch_commit(NULL, 0, NULL, gpu->chores);
  return error ? error : gpu_await_stream(gpu->chores);
}

PinfoldStatus gpu_init(Gpu *gpu, uint32_t device, PinfoldError *why) {
  gpu->index = device;
  gpu->integrated = device_attribute(device, cudaDevAttrIntegrated);
  gpu->largest_partition = device_largest_partition(device);
  cudaError_t error = make_streams(gpu);
  if (!error && !gpu->pool) {
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = (int)device}};
    error = cudaMemPoolCreate(&gpu->pool, &properties);
  }
  if (!error)
    error = size_grids(gpu);
  if (!error)
    error = run_each_kernel_once(gpu);
  return gpu_status(error, "cannot start the GPU", why);
}
