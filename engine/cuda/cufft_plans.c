// SPDX-License-Identifier: ISC
#include "cuda/cufft_plans.h"

#include "cuda/cufft_library.h"
#include "cuda/memory.h"

#include <pinfold/devices.h>

enum { FORWARD = 0, INVERSE = 1 };
_Static_assert(SMALLEST_PARTITION << (PARTITION_SIZES - 1) == LARGEST_PARTITION, "each has a plan");

typedef struct {
  cufftHandle handles[2];
  size_t work_bytes;
  bool is_made, has_run;
} PlanPair;

static PlanPair plans[PINFOLD_MAX_DEVICES][PARTITION_SIZES][1 + ROW_CLASSES];

static PlanPair *pair_for(const Gpu *gpu, uint32_t partition, uint32_t rows) {
  return &plans[gpu->index][log2_of(partition / SMALLEST_PARTITION)]
               [rows == FEWEST_ROWS ? 0 : log2_of(rows) / 2 - 1];
}

size_t cufft_work_bytes(const Gpu *gpu, uint32_t partition, uint32_t rows) {
  return pair_for(gpu, partition, rows)->work_bytes;
}

static cudaError_t run(Gpu *gpu, int direction, const CufftRows *rows, cudaStream_t stream) {
  const CufftLibrary *library = cufft_library();
  const PlanPair *pair = pair_for(gpu, rows->partition, rows->rows);
  const cufftHandle plan = pair->handles[direction];
  pthread_mutex_lock(&gpu->plan_lock);
  cufftResult result = library->cufftSetStream(plan, stream);
  if (!result && pair->work_bytes)
    result = library->cufftSetWorkArea(plan, rows->work);
  for (size_t row = 0; !result && row < rows->count; row += rows->rows) {
    float *windows = rows->windows + row * 2 * rows->partition;
    cufftComplex *spectra = (cufftComplex *)rows->spectra + row * 2 * cufft_stride(rows->partition);
    result = direction == FORWARD ? library->cufftExecR2C(plan, windows, spectra)
                                  : library->cufftExecC2R(plan, spectra, windows);
  }
  pthread_mutex_unlock(&gpu->plan_lock);
  return !result                        ? cudaSuccess
         : result == CUFFT_ALLOC_FAILED ? cudaErrorMemoryAllocation
                                        : cudaErrorInvalidValue;
}

cudaError_t cufft_forward(Gpu *gpu, const CufftRows *rows, cudaStream_t stream) {
  return run(gpu, FORWARD, rows, stream);
}

cudaError_t cufft_inverse(Gpu *gpu, const CufftRows *rows, cudaStream_t stream) {
  return run(gpu, INVERSE, rows, stream);
}

static cufftResult make_plan(PlanPair *pair, int direction, uint32_t partition, uint32_t rows) {
  const CufftLibrary *library = cufft_library();
  int window = (int)(2 * partition);
  int bins = (int)(2 * cufft_stride(partition));
  int *from = direction == FORWARD ? &window : &bins;
  int *to = direction == FORWARD ? &bins : &window;
  size_t work_bytes = 0;
  cufftResult result = library->cufftCreate(&pair->handles[direction]);
  if (result)
    return result;
  result = library->cufftSetAutoAllocation(pair->handles[direction], 0);
  if (!result)
    result = library->cufftMakePlanMany(pair->handles[direction], 1, &window, from, 1, *from, to, 1,
                                        *to, direction == FORWARD ? CUFFT_R2C : CUFFT_C2R,
                                        (int)rows, &work_bytes);
  if (result)
    library->cufftDestroy(pair->handles[direction]);
  pair->work_bytes = MAX(pair->work_bytes, work_bytes);
  return result;
}

/// Its kernels may be loaded only when they first run, which stalls as planning does.
static PinfoldStatus run_once(Gpu *gpu, uint32_t partition, uint32_t count, PinfoldError *why) {
  const size_t spectra_bytes = (size_t)count * cufft_stride(partition) * QUAD_BYTES;
  char *memory = NULL;
  PinfoldStatus status = device_alloc_zeroed(
      gpu, 2 * spectra_bytes + cufft_work_bytes(gpu, partition, count), (void **)&memory, why);
  if (!status) {
    const CufftRows rows = {partition,
                            count,
                            count,
                            (float *)memory,
                            memory + spectra_bytes,
                            memory + 2 * spectra_bytes};
    cudaError_t error = cufft_forward(gpu, &rows, gpu->setup);
    if (!error)
      error = cufft_inverse(gpu, &rows, gpu->setup);
    status =
        gpu_status(error ? error : gpu_await_stream(gpu, gpu->setup), "cuFFT does not run", why);
  }
  device_free(gpu, memory);
  return status;
}

static PinfoldStatus make_pair(Gpu *gpu, uint32_t partition, uint32_t rows, PinfoldError *why) {
  PlanPair *pair = pair_for(gpu, partition, rows);
  if (!pair->is_made) {
    cufftResult result = make_plan(pair, FORWARD, partition, rows);
    if (!result && (result = make_plan(pair, INVERSE, partition, rows)))
      cufft_library()->cufftDestroy(pair->handles[FORWARD]);
    if (result)
      return FAIL(why, result == CUFFT_ALLOC_FAILED ? PINFOLD_NO_MEMORY : PINFOLD_DEVICE_FAILED,
                  "cuFFT cannot plan a transform of %u points (error %d)", 2 * partition, result);
    pair->is_made = true;
  }
  const PinfoldStatus status = pair->has_run ? PINFOLD_OK : run_once(gpu, partition, rows, why);
  pair->has_run = !status;
  return status;
}

PinfoldStatus cufft_prepare(Gpu *gpu, PinfoldError *why) {
  if (!cufft_library())
    return FAIL(why, PINFOLD_UNAVAILABLE, "cuFFT %d is not installed", CUFFT_VER_MAJOR);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t size = SMALLEST_PARTITION; !status && size <= gpu->largest_partition; size *= 2) {
    status = make_pair(gpu, size, FEWEST_ROWS, why);
    for (uint32_t c = 0; !status && c < cufft_row_classes(size); c++)
      status = make_pair(gpu, size, cufft_class_rows(c), why);
  }
  return status;
}

void cufft_destroy_plans(const Gpu *gpu) {
  for (uint32_t size = 0; size < PARTITION_SIZES; size++) {
    for (PlanPair *pair = plans[gpu->index][size]; pair <= &plans[gpu->index][size][ROW_CLASSES];
         pair++) {
      for (int direction = FORWARD; pair->is_made && direction <= INVERSE; direction++)
        cufft_library()->cufftDestroy(pair->handles[direction]);
      *pair = (PlanPair){0};
    }
  }
}
