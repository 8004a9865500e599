// SPDX-License-Identifier: ISC
// A stage on cuFFT. Its lanes go into the device's batches. A head has a graph of its own, and so
// may the first lane. For any thread but audio.
#ifndef PINFOLD_CUDA_CUFFT_STAGE_H
#define PINFOLD_CUDA_CUFFT_STAGE_H

#include "cuda/cufft_head.h"
#include "cuda/cufft_service.h"

typedef struct {
  GpuStage base;
  BatchLane lanes[PINFOLD_MAX_LEVELS];
  GraphQueue queues[2]; ///< For the first two lanes, where they have graphs.
  CufftHead head;
  BatchRecipe solo; ///< Its `gpu` is NULL unless the first lane that is no head goes solo.
  Arena solo_memory;
} CufftStage;

extern const GpuExecutor cufft_executor;

// Its parts, from which another executor may be made.

cudaError_t cufft_transform_filter(Gpu *gpu, const float *taps, SpectraRun run, void *scratch);
size_t cufft_filter_scratch_bytes(const Gpu *gpu, uint32_t partition);

/// It leaves a head alone.
PinfoldStatus cufft_start_lanes(CufftStage *stage, PinfoldError *why);

/// As GpuExecutor.stop.
void cufft_stop(GpuStage *base);

#endif
