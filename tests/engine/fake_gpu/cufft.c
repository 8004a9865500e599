// SPDX-License-Identifier: ISC
// cuFFT's plans and transforms.
#include "cuda/cufft_library.h"
#include "engine/fake_gpu/job.h"
#include "support/require.h"

enum { MOST_PLANS = 4096, WORK_BYTES_PER_ROW = 256 };

typedef struct {
  uint32_t size, rows;
  bool is_forward;
  void *work;
  cudaStream_t stream;
  void *windows, *spectra;
} Plan;

static Plan plans[MOST_PLANS];
static atomic_int plan_count;

static cufftResult result_of(cudaError_t error) {
  return !error                               ? CUFFT_SUCCESS
         : error == cudaErrorMemoryAllocation ? CUFFT_ALLOC_FAILED
                                              : CUFFT_EXEC_FAILED;
}

/// As on a card, only the longest transforms need a work area.
static size_t work_bytes(const Plan *plan) {
  return plan->size == LARGEST_PARTITION ? (size_t)plan->rows * WORK_BYTES_PER_ROW : 0;
}

static void transform(const void *arguments) {
  const Plan *plan = arguments;
  const size_t size = plan->size;
  if (fake_block_is_clear(plan->windows) && fake_block_is_clear(plan->spectra))
    return;
  if (work_bytes(plan))
    fake_reach(plan->work, work_bytes(plan));
  for (size_t row = 0; row < plan->rows; row++) {
    float *window = fake_spectrum(plan->windows, plan->size / 2, row);
    float *spectrum = fake_spectrum(plan->spectra, cufft_stride(plan->size), row);
    if (plan->is_forward)
      fake_forward(window, window + size, plan->size, spectrum);
    else
      fake_inverse(spectrum, plan->size, window + size);
  }
}

cufftResult cufftCreate(cufftHandle *handle) {
  do
    *handle = plan_count++ % MOST_PLANS;
  while (plans[*handle].size);
  return result_of(fake_call());
}

cufftResult cufftDestroy(cufftHandle plan) {
  plans[plan] = (Plan){0};
  return result_of(fake_call());
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) {
  (void)plan, (void)autoAllocate;
  return result_of(fake_call());
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int *n, int *inembed, int istride,
                              int idist, int *onembed, int ostride, int odist, cufftType type,
                              int batch, size_t *workSize) {
  (void)inembed, (void)onembed;
  const bool is_forward = type == CUFFT_R2C;
  if (rank != 1 || istride != 1 || ostride != 1 || (is_forward ? idist : odist) != *n ||
      (is_forward ? odist : idist) != 2 * (int)cufft_stride((uint32_t)*n / 2))
    test_die("the fake has no such plan");
  pinfold_fake_gpu.stalling_calls++;
  plans[plan] = (Plan){.size = (uint32_t)*n / 2, .rows = (uint32_t)batch, .is_forward = is_forward};
  *workSize = work_bytes(&plans[plan]);
  return result_of(fake_call());
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  plans[plan].stream = stream;
  return result_of(fake_call());
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea) {
  plans[plan].work = workArea;
  return result_of(fake_call());
}

static cufftResult execute(Plan plan, bool is_forward, void *windows, void *spectra) {
  if (!plan.size || plan.is_forward != is_forward)
    test_die("that plan is not for this transform");
  plan.windows = windows;
  plan.spectra = spectra;
  return result_of(fake_launch(plan.stream, transform, &plan, sizeof plan));
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata) {
  return execute(plans[plan], true, idata, odata);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata) {
  return execute(plans[plan], false, odata, idata);
}
