// SPDX-License-Identifier: ISC
#include "cuda/cufft_plans.h"

#include "base/numbers.h"
#include "cuda/pools.h"
#include "cuda/upload.h"

#include <pinfold/devices.h>

#include <cufft.h>
#include <dlfcn.h>

#define TEXT_OF(token) #token
#define LIBRARY_NAME(version) "libcufft.so." TEXT_OF(version)

enum { SIZES = 8, SMALL_BATCH = 2, LARGE_BATCH = UPLOAD_BATCH, FORWARD = 0, INVERSE = 1 };
_Static_assert(SMALLEST_PARTITION << (SIZES - 1) == LARGEST_PARTITION, "a plan for each size");

static struct {
  __typeof__(cufftCreate) *create;
  __typeof__(cufftDestroy) *destroy;
  __typeof__(cufftSetAutoAllocation) *set_auto_allocation;
  __typeof__(cufftMakePlanMany) *make_plan;
  __typeof__(cufftSetStream) *set_stream;
  __typeof__(cufftSetWorkArea) *set_work_area;
  __typeof__(cufftExecR2C) *forward;
  __typeof__(cufftExecC2R) *inverse;
  bool is_loaded;
} library;

typedef struct {
  cufftHandle handles[2];
  size_t work_bytes;
  bool is_made;
} PlanPair;

static PlanPair plans[PINFOLD_MAX_DEVICES][SIZES][2];

/// A plan holds its stream and work area, so one thread uses the plans at a time.
static pthread_mutex_t plan_lock = PTHREAD_MUTEX_INITIALIZER;

static void load_library(void) {
  const int flags = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;
  void *handle = dlopen(LIBRARY_NAME(CUFFT_VER_MAJOR), flags);
  if (!handle)
    handle = dlopen(CUDA_LIBRARY_DIR "/" LIBRARY_NAME(CUFFT_VER_MAJOR), flags);
  if (!handle)
    return;
#define FIND(field, name) ((library.field = (__typeof__(name) *)dlsym(handle, #name)) != NULL)
  library.is_loaded = FIND(create, cufftCreate) && FIND(destroy, cufftDestroy) &&
                      FIND(set_auto_allocation, cufftSetAutoAllocation) &&
                      FIND(make_plan, cufftMakePlanMany) && FIND(set_stream, cufftSetStream) &&
                      FIND(set_work_area, cufftSetWorkArea) && FIND(forward, cufftExecR2C) &&
                      FIND(inverse, cufftExecC2R);
#undef FIND
}

bool cufft_is_installed(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_library);
  return library.is_loaded;
}

uint32_t cufft_batch(uint32_t channels) {
  return channels <= 2 * SMALL_BATCH ? SMALL_BATCH : LARGE_BATCH;
}

static PlanPair *pair_for(const Gpu *gpu, uint32_t partition, uint32_t channels) {
  return &plans[gpu->index][log2_of(partition / SMALLEST_PARTITION)]
               [cufft_batch(channels) == LARGE_BATCH];
}

size_t cufft_work_bytes(const Gpu *gpu, uint32_t partition, uint32_t channels) {
  return pair_for(gpu, partition, channels)->work_bytes;
}

static cudaError_t error_of(cufftResult result) {
  if (result == CUFFT_SUCCESS)
    return cudaSuccess;
  return result == CUFFT_ALLOC_FAILED ? cudaErrorMemoryAllocation : cudaErrorInvalidValue;
}

static cudaError_t run(const Gpu *gpu, int direction, const CufftBatch *batch,
                       cudaStream_t stream) {
  const PlanPair *pair = pair_for(gpu, batch->partition, batch->channels);
  const cufftHandle plan = pair->handles[direction];
  pthread_mutex_lock(&plan_lock);
  cufftResult result = library.set_stream(plan, stream);
  if (!result && pair->work_bytes)
    result = library.set_work_area(plan, batch->work);
  for (size_t c = 0; !result && c < batch->channels; c += cufft_batch(batch->channels)) {
    float *windows = batch->windows + c * 2 * batch->partition;
    cufftComplex *spectra = (cufftComplex *)batch->spectra + c * 2 * cufft_stride(batch->partition);
    result = direction == FORWARD ? library.forward(plan, windows, spectra)
                                  : library.inverse(plan, spectra, windows);
  }
  pthread_mutex_unlock(&plan_lock);
  return error_of(result);
}

cudaError_t cufft_forward(const Gpu *gpu, const CufftBatch *batch, cudaStream_t stream) {
  return run(gpu, FORWARD, batch, stream);
}

cudaError_t cufft_inverse(const Gpu *gpu, const CufftBatch *batch, cudaStream_t stream) {
  return run(gpu, INVERSE, batch, stream);
}

static cufftResult make_plan(PlanPair *pair, int direction, uint32_t partition, uint32_t channels) {
  int window = (int)(2 * partition);
  int bins = (int)(2 * cufft_stride(partition));
  int *from = direction == FORWARD ? &window : &bins;
  int *to = direction == FORWARD ? &bins : &window;
  size_t work_bytes = 0;
  cufftResult result = library.create(&pair->handles[direction]);
  if (result)
    return result;
  result = library.set_auto_allocation(pair->handles[direction], 0);
  if (!result)
    result =
        library.make_plan(pair->handles[direction], 1, &window, from, 1, *from, to, 1, *to,
                          direction == FORWARD ? CUFFT_R2C : CUFFT_C2R, (int)channels, &work_bytes);
  if (result)
    library.destroy(pair->handles[direction]);
  pair->work_bytes = MAX(pair->work_bytes, work_bytes);
  return result;
}

/// Its kernels may be loaded only when they first run, which stalls as planning does.
static PinfoldStatus run_once(Gpu *gpu, uint32_t partition, uint32_t channels, PinfoldError *why) {
  const size_t spectra_bytes = (size_t)channels * cufft_stride(partition) * QUAD_BYTES;
  char *memory = NULL;
  const PinfoldStatus status = device_alloc_zeroed(
      gpu, 2 * spectra_bytes + cufft_work_bytes(gpu, partition, channels), (void **)&memory, why);
  if (status)
    return status;
  const CufftBatch batch = {partition, channels, (float *)memory, memory + spectra_bytes,
                            memory + 2 * spectra_bytes};
  cudaError_t error = cufft_forward(gpu, &batch, gpu->chores);
  if (!error)
    error = cufft_inverse(gpu, &batch, gpu->chores);
  device_free(gpu, memory);
  return gpu_status(error ? error : gpu_await_stream(gpu->chores), "cuFFT does not run", why);
}

static PinfoldStatus make_pair(Gpu *gpu, uint32_t partition, uint32_t channels, PinfoldError *why) {
  PlanPair *pair = pair_for(gpu, partition, channels);
  if (pair->is_made)
    return PINFOLD_OK;
  cufftResult result = make_plan(pair, FORWARD, partition, channels);
  if (!result && (result = make_plan(pair, INVERSE, partition, channels)))
    library.destroy(pair->handles[FORWARD]);
  if (result)
    return FAIL(why, result == CUFFT_ALLOC_FAILED ? PINFOLD_NO_MEMORY : PINFOLD_DEVICE_FAILED,
                "cuFFT cannot plan a transform of %u points (error %d)", 2 * partition, result);
  pair->is_made = true;
  return run_once(gpu, partition, channels, why);
}

PinfoldStatus cufft_prepare(Gpu *gpu, PinfoldError *why) {
  if (!cufft_is_installed())
    return FAIL(why, PINFOLD_UNAVAILABLE, "%s is not installed", LIBRARY_NAME(CUFFT_VER_MAJOR));
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t size = SMALLEST_PARTITION; !status && size <= gpu->largest_partition; size *= 2) {
    status = make_pair(gpu, size, SMALL_BATCH, why);
    if (!status)
      status = make_pair(gpu, size, LARGE_BATCH, why);
  }
  return status;
}
