// SPDX-License-Identifier: ISC
// A stage on cuFFT. Its lanes go into the device's batches. A head has a graph of its own, and so
// may the first lane. For any thread but audio.
#ifndef PINFOLD_CUDA_CUFFT_STAGE_H
#define PINFOLD_CUDA_CUFFT_STAGE_H

#include "cuda/cufft_head.h"
#include "cuda/cufft_service.h"

/// A lane whose jobs are each a batch.
typedef struct {
  BatchRecipe recipe;
  Arena memory;
} Solo;

typedef struct {
  GpuStage base;
  BatchLane lanes[PINFOLD_MAX_LEVELS];
  GraphQueue queues[2]; ///< For the first two lanes, where they have graphs.
  CufftHead head;
  Solo solos[2];  ///< For the same two: a bank's head, and perhaps the first lane that is no head.
  bool took_solo; ///< From the service, for that lane.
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
