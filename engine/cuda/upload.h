// SPDX-License-Identifier: ISC
// Getting a filter onto the GPU piece by piece, so that the host never holds a large matrix whole.
// For any thread but audio.
#ifndef PINFOLD_CUDA_UPLOAD_H
#define PINFOLD_CUDA_UPLOAD_H

#include "cuda/level.h"

/// The GPU transforms one mapped buffer while the host fills the other.
typedef struct {
  Gpu *gpu;
  const Transformer *transformer;
  SpectraTarget next; ///< Its count is how many partitions the buffer holds so far.
  uint32_t capacity;  ///< In partitions; a multiple of UPLOAD_BATCH.
  uint32_t turn;
  size_t buffer_samples;
  float *buffers;
  cudaEvent_t emptied[2];
} Upload;

enum { UPLOAD_BATCH = 16 };

/// Call upload_end whatever the result.
PinfoldStatus upload_begin(Upload *upload, Gpu *gpu, const Transformer *transformer,
                           SpectraTarget target, PinfoldError *why);

/// Makes `count` partitions of a range, from its partition `skip`, the target's next ones.
PinfoldStatus upload_add(Upload *upload, const SpectraTable *table, const SpectraRange *range,
                         uint32_t skip, uint32_t count, PinfoldError *why);

/// Finishes the work unless `status` is a failure, and returns the first failure.
PinfoldStatus upload_end(Upload *upload, PinfoldStatus status, PinfoldError *why);

/// Copies a table to the device, and waits for it.
PinfoldStatus upload_bytes(Gpu *gpu, void *to, const void *from, size_t bytes, PinfoldError *why);

#endif
