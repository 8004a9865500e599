// SPDX-License-Identifier: ISC
// One set of cuFFT plans for each device. Making a plan stalls the audio of the whole process, so
// all are made before the first stage. For any thread but audio.
#ifndef PINFOLD_CUDA_CUFFT_PLANS_H
#define PINFOLD_CUDA_CUFFT_PLANS_H

#include "cuda/gpu.h"

/// A plan transforms so many rows at once: the fewest, or 16 times a power of 4.
enum { FEWEST_ROWS = 2, ROW_CLASSES = 4, PARTITION_SIZES = 8 };

static inline uint32_t cufft_class_rows(uint32_t row_class) {
  return 16U << 2 * row_class;
}

/// How many classes there are for a partition size. The largest has room for any one job.
static inline uint32_t cufft_row_classes(uint32_t partition) {
  return partition <= 1024 ? ROW_CLASSES : ROW_CLASSES - 1;
}

/// Makes the device's plans, unless it has them. Call it while the device has no stage.
PinfoldStatus cufft_prepare(Gpu *gpu, PinfoldError *why);

/// No graph is left that uses one.
void cufft_destroy_plans(const Gpu *gpu);

/// The scratch memory that a transform may need.
size_t cufft_work_bytes(const Gpu *gpu, uint32_t partition, uint32_t rows);

/// Windows of twice the partition size, back to back, and their spectra.
typedef struct {
  uint32_t partition;
  uint32_t rows;  ///< Those of a plan.
  uint32_t count; ///< A multiple of them.
  float *windows;
  void *spectra;
  void *work;
} CufftRows;

/// Queue the transforms on a stream, which may be capturing. The inverse spoils its spectra.
cudaError_t cufft_forward(Gpu *gpu, const CufftRows *rows, cudaStream_t stream);
cudaError_t cufft_inverse(Gpu *gpu, const CufftRows *rows, cudaStream_t stream);

#endif
