// SPDX-License-Identifier: ISC
// The cuFFT library, loaded on demand, and one set of plans for each device. Making a plan stalls
// the audio of the whole process, so all are made before the first stage. For any thread but audio.
#ifndef PINFOLD_CUDA_CUFFT_PLANS_H
#define PINFOLD_CUDA_CUFFT_PLANS_H

#include "cuda/gpu.h"

bool cufft_is_installed(void);

/// Makes the device's plans, unless it has them. Call it while the device has no stage.
PinfoldStatus cufft_prepare(Gpu *gpu, PinfoldError *why);

/// Quads from one spectrum to the next: the partition's bins, the last bin, and padding.
static inline uint32_t cufft_stride(uint32_t partition) {
  return partition / 2 + 8;
}

/// Channels are transformed this many at a time, so buffers have room for a multiple of it.
uint32_t cufft_batch(uint32_t channels);

/// The scratch memory that a transform may need.
size_t cufft_work_bytes(const Gpu *gpu, uint32_t partition, uint32_t channels);

/// Windows of twice the partition size, back to back, and their spectra.
typedef struct {
  uint32_t partition, channels;
  float *windows;
  void *spectra;
  void *work;
} CufftBatch;

/// Queue the transforms on a stream, which may be capturing. The inverse spoils its spectra.
cudaError_t cufft_forward(const Gpu *gpu, const CufftBatch *batch, cudaStream_t stream);
cudaError_t cufft_inverse(const Gpu *gpu, const CufftBatch *batch, cudaStream_t stream);

#endif
