// SPDX-License-Identifier: ISC
// A head on cuFFT, which transforms its windows where they are. For any thread but audio.
#ifndef PINFOLD_CUDA_CUFFT_HEAD_H
#define PINFOLD_CUDA_CUFFT_HEAD_H

#include "cuda/stage.h"

typedef struct {
  const GpuStage *stage;
  HeadJob job;
  float *window, *results; ///< The stage's, unless they are changed before the work is queued.
  void *work;
  char *kept_spectra;
  Arena on_device;
} CufftHead;

/// As GpuExecutor.head_rows.
uint32_t cufft_head_rows(uint32_t channels);

/// Takes a zeroed head, and sets all but `job.cancel`. Free it whatever the result.
PinfoldStatus cufft_head_init(CufftHead *head, GpuStage *stage, PinfoldError *why);

/// One that is still zeros is ignored.
void cufft_head_free(CufftHead *head);

/// The GraphRecipe for one.
cudaError_t cufft_head_queue(void *context, cudaStream_t stream);

#endif
