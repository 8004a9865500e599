// SPDX-License-Identifier: ISC
// Getting a filter onto the GPU piece by piece, so that the host never holds a large matrix whole.
// For any thread but audio.
#ifndef PINFOLD_CUDA_UPLOAD_H
#define PINFOLD_CUDA_UPLOAD_H

#include "cuda/gpu.h"

/// How an executor makes spectra from taps.
typedef struct {
  uint32_t spacing; ///< 1 for partitions back to back, 2 for each followed by as many zeros.
  /// Queues the work on the setup stream. `scratch` is on the device.
  cudaError_t (*transform)(Gpu *gpu, const float *taps, SpectraRun run, void *scratch);
  /// May be NULL, for none.
  size_t (*scratch_bytes)(const Gpu *gpu, uint32_t partition);
} Transformer;

/// The GPU transforms one mapped buffer while the host fills the other.
typedef struct {
  Gpu *gpu;
  const Transformer *transformer;
  SpectraRun next;   ///< Its count is how many partitions the buffer holds so far.
  uint32_t capacity; ///< In partitions; a multiple of UPLOAD_BATCH.
  uint32_t turn;
  size_t buffer_samples;
  float *buffers;
  void *scratch;
  cudaEvent_t emptied[2];
} Upload;

enum { UPLOAD_BATCH = 16 };

/// Call upload_end whatever the result.
PinfoldStatus upload_begin(Upload *upload, Gpu *gpu, const Transformer *transformer, SpectraRun run,
                           PinfoldError *why);

/// Makes `count` partitions of a range, from its partition `skip`, the run's next ones.
PinfoldStatus upload_add(Upload *upload, const SpectraTable *table, const SpectraRange *range,
                         uint32_t skip, uint32_t count, PinfoldError *why);

/// Finishes the work unless `status` is a failure, and returns the first failure.
PinfoldStatus upload_end(Upload *upload, PinfoldStatus status, PinfoldError *why);

#endif
