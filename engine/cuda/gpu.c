// SPDX-License-Identifier: ISC
#include "cuda/gpu.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "cuda/device_list.h"

#include <stdlib.h>
#include <sys/prctl.h>

#define FIRST_NAP_NS (20 * NS_PER_US)
#define LONGEST_NAP_NS (500 * NS_PER_US)
#define WAIT_AFTER_FAULT_NS (100 * NS_PER_MS)
enum { FEWEST_RESIDENT_BLOCKS = 3 };

const char gpu_stalled[] = "the GPU stopped answering";

ThreadState gpu_enter(const Gpu *gpu) {
  ThreadState previous = {NULL, CU_STREAM_CAPTURE_MODE_RELAXED};
  (void)driver()->cuCtxGetCurrent(&previous.context);
  // If these fail, so does the next call, with the same error.
  if (gpu)
    (void)driver()->cuCtxSetCurrent(gpu->context);
  // By default, another library's capture of a graph would forbid this thread's allocations.
  (void)driver()->cuThreadExchangeStreamCaptureMode(&previous.capture_mode);
  return previous;
}

void gpu_leave(ThreadState previous) {
  (void)driver()->cuThreadExchangeStreamCaptureMode(&previous.capture_mode);
  (void)driver()->cuCtxSetCurrent(previous.context);
}

/// These leave a context unusable, and only a new process gets another.
static bool is_lasting(cudaError_t error) {
  enum { CONTAINED = 226, MPS_CLIENT_TERMINATED = 810, EXTERNAL_DEVICE = 911 }; // Not in 12.0.
  return (int)error == CONTAINED || (int)error == MPS_CLIENT_TERMINATED ||
         (int)error == EXTERNAL_DEVICE ||
         (error >= cudaErrorIllegalAddress && error <= cudaErrorLaunchFailure &&
          error != cudaErrorLaunchOutOfResources) ||
         error == cudaErrorECCUncorrectable || error == cudaErrorUnknown ||
         error == cudaErrorNoKernelImageForDevice || error == cudaErrorNotSupported ||
         error == cudaErrorUnsupportedPtxVersion;
}

static const char *describe(cudaError_t error) {
  return error == cudaErrorTimeout ? gpu_stalled : cudaGetErrorString(error);
}

static PinfoldStatus status_of(cudaError_t error, const char *doing, PinfoldError *why) {
  if (!error)
    return PINFOLD_OK;
  const PinfoldStatus status = error == cudaErrorMemoryAllocation ? PINFOLD_NO_MEMORY
                               : is_lasting(error)                ? PINFOLD_UNAVAILABLE
                                                                  : PINFOLD_DEVICE_FAILED;
  return FAIL(why, status, "%s: %s", doing, describe(error));
}

PinfoldStatus gpu_status(cudaError_t error, const char *doing, PinfoldError *why) {
  // Else the next launch would report it again.
  if (error)
    (void)cudaGetLastError();
  return status_of(error, doing, why);
}

void gpu_fail(Gpu *gpu, const char *fault) {
  const char *none = NULL;
  atomic_compare_exchange_strong(&gpu->fault, &none, fault);
}

bool gpu_check(Gpu *gpu, cudaError_t error) {
  if (error)
    gpu_fail(gpu, describe(error));
  return !error;
}

bool gpu_await(Gpu *gpu, bool (*has_come)(void *context), void *context) {
  // Naps are counted, not the clock, which goes on while a process is stopped.
  for (int64_t napped = 0, after_fault = 0; !has_come(context);) {
    if (napped > gpu->timeout_ns)
      gpu_fail(gpu, gpu_stalled);
    const int64_t nap = MIN(FIRST_NAP_NS + napped / 4, LONGEST_NAP_NS);
    after_fault += gpu->fault ? nap : 0;
    if (after_fault > WAIT_AFTER_FAULT_NS)
      return false;
    clock_nap(nap);
    napped += nap;
  }
  return true;
}

typedef struct {
  cudaEvent_t event;
  cudaStream_t stream;
  cudaError_t result;
} Query;

static bool has_answer(void *context) {
  Query *query = context;
  query->result = query->event ? cudaEventQuery(query->event) : cudaStreamQuery(query->stream);
  return query->result != cudaErrorNotReady;
}

cudaError_t gpu_await_event(Gpu *gpu, cudaEvent_t event) {
  Query query = {.event = event};
  if (!gpu_await(gpu, has_answer, &query))
    return cudaErrorTimeout;
  gpu_check(gpu, query.result);
  return query.result;
}

cudaError_t gpu_await_stream(Gpu *gpu, cudaStream_t stream) {
  // Other threads may keep the stream itself from ever coming to rest.
  cudaEvent_t event = NULL;
  cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  if (!gpu_check(gpu, error))
    return error;
  error = cudaEventRecord(event, stream);
  if (gpu_check(gpu, error))
    error = gpu_await_event(gpu, event);
  // It returns at once. Only this, and no query, shows the pool what has been freed.
  if (!error)
    error = cudaEventSynchronize(event);
  (void)gpu_status(cudaEventDestroy(event), "", NULL);
  return error;
}

static bool is_at_rest(void *context) {
  Query *query = context;
  return has_answer(query) && (!query->result || is_lasting(query->result));
}

bool gpu_falls_idle(Gpu *gpu, cudaStream_t stream) {
  return gpu_await(gpu, is_at_rest, &(Query){.stream = stream});
}

void gpu_serve(const Gpu *gpu) {
  (void)gpu_enter(gpu);
  const struct sched_param lowest = {.sched_priority = sched_get_priority_min(SCHED_FIFO)};
  (void)pthread_setschedparam(pthread_self(), SCHED_FIFO, &lowest);
  (void)prctl(PR_SET_TIMERSLACK, NS_PER_US);
}

static cudaError_t make_stream(cudaStream_t *stream, int priority) {
  return *stream ? cudaSuccess
                 : cudaStreamCreateWithPriority(stream, cudaStreamNonBlocking, priority);
}

static cudaError_t make_streams(Gpu *gpu) {
  int least = 0;
  int greatest = 0; // The smaller number.
  cudaError_t error = cudaDeviceGetStreamPriorityRange(&least, &greatest);
  for (int s = 0; !error && s < WAIT_STREAMS; s++)
    error = make_stream(&gpu->waiting[s], greatest);
  for (int s = 0; !error && s < PLAIN_STREAMS; s++)
    error = make_stream(&gpu->plain[s], MIN(greatest + 1 + s, least));
  return error ? error : make_stream(&gpu->setup, least);
}

static cudaError_t size_grids(Gpu *gpu) {
  const uint32_t bins = gpu->largest_partition;
  int per_multiprocessor = 0;
  cudaError_t error = resident_configure(bins, &per_multiprocessor);
  if (!error)
    error = setup_configure(bins);
  const uint32_t room =
      (uint32_t)per_multiprocessor * device_attribute(gpu->index, cudaDevAttrMultiProcessorCount);
  const uint32_t spare = room / 16 + 1;
  if (!error && room < spare + FEWEST_RESIDENT_BLOCKS)
    return cudaErrorNotSupported;
  gpu->resident_grid = (GridSize){room - spare, bins};
  gpu->spare_grid = (GridSize){spare, bins};
  return error;
}

static cudaError_t run_each_kernel_once(Gpu *gpu) {
  const SpectraRun nowhere = {.shift = log2_of(SMALLEST_PARTITION)};
  cudaError_t error = launch_zero(NULL, 0, gpu->spare_grid, gpu->setup);
  if (!error)
    error = launch_transform_filter(NULL, nowhere, gpu->spare_grid, gpu->setup);
  if (!error)
    error = launch_store_filter(NULL, 0, nowhere, gpu->setup);
  return error ? error : gpu_await_stream(gpu, gpu->setup);
}

/// A client of the Multi-Process Service gets two hardware queues, unless it asks for more.
static bool has_spare_queues(uint32_t device) {
  enum { MPS_ENABLED = 133 }; // The attribute is not in the headers of 12.0.
  const char *asked = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
  return asked ? strtol(asked, NULL, 10) > WAIT_STREAMS + PLAIN_STREAMS
               : !device_attribute(device, MPS_ENABLED);
}

// Two contexts take turns on a card, so where the host uses CUDA itself, its context is shared.
// Else one of its own lets Pinfold give the card back, which nobody can tell to be safe for a
// shared one.
PinfoldStatus gpu_open_context(Gpu *gpu, PinfoldError *why) {
  CUresult result = CUDA_SUCCESS;
  if (!gpu->context) {
    CUdevice device = 0;
    CUcontext context = NULL;
    unsigned flags = 0;
    int is_in_use = 0;
    result = driver()->cuDeviceGet(&device, (int)gpu->index);
    if (!result)
      result = driver()->cuDevicePrimaryCtxGetState(device, &flags, &is_in_use);
    if (!result)
      result = is_in_use ? driver()->cuDevicePrimaryCtxRetain(&context, device)
                         : driver()->cuCtxCreate_v2(&context, 0, device);
    gpu->context = result ? NULL : context;
    gpu->owns_context = !result && !is_in_use;
  }
  if (!result)
    result = driver()->cuCtxSetCurrent(gpu->context);
  return status_of((cudaError_t)result, "cannot start the GPU", why);
}

static void destroy_stream(cudaStream_t *stream) {
  if (*stream)
    (void)gpu_status(cudaStreamDestroy(*stream), "", NULL);
  *stream = NULL;
}

void gpu_close_context(Gpu *gpu) {
  for (int s = 0; s < WAIT_STREAMS + PLAIN_STREAMS; s++)
    destroy_stream(s < WAIT_STREAMS ? &gpu->waiting[s] : &gpu->plain[s - WAIT_STREAMS]);
  destroy_stream(&gpu->setup);
  destroy_stream(&gpu->capture);
  if (gpu->pool)
    (void)gpu_status(cudaMemPoolDestroy(gpu->pool), "", NULL);
  (void)driver()->cuCtxDestroy_v2(gpu->context);
  gpu->pool = NULL;
  gpu->context = NULL;
  gpu->owns_context = false;
}

PinfoldStatus gpu_init(Gpu *gpu, PinfoldError *why) {
  const uint32_t device = gpu->index;
  gpu->integrated = device_attribute(device, cudaDevAttrIntegrated);
  gpu->has_spare_queues = has_spare_queues(device);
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
