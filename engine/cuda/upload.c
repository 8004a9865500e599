// SPDX-License-Identifier: ISC
#include "cuda/upload.h"

#include "base/samples.h"
#include "cuda/pools.h"

enum { MOST_BUFFER_SAMPLES = 1 << 19 };
static const char uploading[] = "cannot upload the filter";

PinfoldStatus upload_begin(Upload *upload, Gpu *gpu, const Transformer *transformer,
                           SpectraTarget target, PinfoldError *why) {
  *upload = (Upload){.gpu = gpu,
                     .transformer = transformer,
                     .next = target,
                     .capacity = (MOST_BUFFER_SAMPLES >> target.shift) / transformer->spacing};
  // Pinning memory keeps other threads out of the driver, so a short filter takes little.
  upload->capacity = (uint32_t)MIN(upload->capacity, round_up(target.count, UPLOAD_BATCH));
  upload->buffer_samples = (size_t)upload->capacity * transformer->spacing << target.shift;
  upload->next.count = 0;
  cudaError_t error = cudaSuccess;
  for (size_t b = 0; !error && b < COUNT_OF(upload->emptied); b++)
    error = cudaEventCreateWithFlags(&upload->emptied[b], cudaEventDisableTiming);
  return error ? gpu_status(error, uploading, why)
               : pinned_alloc(gpu, 2 * sizeof(float) * upload->buffer_samples,
                              (void **)&upload->buffers, why);
}

static float *buffer_of(const Upload *upload) {
  return upload->buffers + upload->turn * upload->buffer_samples;
}

static PinfoldStatus flush(Upload *upload, PinfoldError *why) {
  SpectraTarget *next = &upload->next;
  cudaError_t error =
      upload->transformer->transform(upload->transformer->context, buffer_of(upload), *next);
  if (!error)
    error = cudaEventRecord(upload->emptied[upload->turn], upload->gpu->chores);
  next->first = (char *)next->first + ((size_t)next->count * QUAD_BYTES << next->tile_shift);
  next->count = 0;
  upload->turn ^= 1;
  if (!error)
    error = gpu_await_event(upload->emptied[upload->turn]);
  return gpu_status(error, uploading, why);
}

PinfoldStatus upload_add(Upload *upload, const SpectraTable *table, const SpectraRange *range,
                         uint32_t skip, uint32_t count, PinfoldError *why) {
  const size_t size = table->level.partition;
  const uint32_t spacing = upload->transformer->spacing;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t done = 0, run; !status && done < count; done += run) {
    run = spacing > 1 ? 1 : MIN(count - done, upload->capacity - upload->next.count);
    float *taps = buffer_of(upload) + upload->next.count * size * spacing;
    status = spectra_table_read(table, range, skip + done, run, taps, why);
    samples_clear(taps + run * size, (spacing - 1) * size);
    upload->next.count += run;
    if (!status && upload->next.count == upload->capacity)
      status = flush(upload, why);
  }
  return status;
}

PinfoldStatus upload_end(Upload *upload, PinfoldStatus status, PinfoldError *why) {
  if (!status && upload->next.count)
    status = flush(upload, why);
  const cudaError_t error = gpu_await_stream(upload->gpu->chores);
  pinned_free(upload->gpu, upload->buffers);
  for (size_t b = 0; b < COUNT_OF(upload->emptied); b++)
    if (upload->emptied[b])
      (void)cudaEventDestroy(upload->emptied[b]);
  return status ? status : gpu_status(error, uploading, why);
}

PinfoldStatus upload_bytes(Gpu *gpu, void *to, const void *from, size_t bytes, PinfoldError *why) {
  const cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, gpu->chores);
  return gpu_status(error ? error : gpu_await_stream(gpu->chores), uploading, why);
}
