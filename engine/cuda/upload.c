// SPDX-License-Identifier: ISC
#include "cuda/upload.h"

#include "base/numbers.h"
#include "cuda/memory.h"

enum { MOST_BUFFER_SAMPLES = 1 << 19 };
static const char uploading[] = "cannot upload the filter";

PinfoldStatus upload_begin(Upload *upload, Gpu *gpu, const Transformer *transformer, SpectraRun run,
                           PinfoldError *why) {
  const uint32_t most = (MOST_BUFFER_SAMPLES >> run.shift) / transformer->spacing;
  *upload = (Upload){.gpu = gpu,
                     .transformer = transformer,
                     .next = run,
                     .capacity = (uint32_t)MIN(most, round_up(run.count, UPLOAD_BATCH))};
  upload->buffer_samples = (size_t)upload->capacity * transformer->spacing << run.shift;
  upload->next.count = 0;
  cudaError_t error = cudaSuccess;
  for (size_t b = 0; !error && b < COUNT_OF(upload->emptied); b++)
    error = cudaEventCreateWithFlags(&upload->emptied[b], cudaEventDisableTiming);
  PinfoldStatus status = gpu_status(error, uploading, why);
  if (!status && transformer->scratch_bytes)
    status =
        device_alloc(gpu, transformer->scratch_bytes(gpu, 1U << run.shift), &upload->scratch, why);
  return status ? status
                : mapped_alloc_zeroed(gpu, 2 * sizeof(float) * upload->buffer_samples,
                                      (void **)&upload->buffers, why);
}

static float *buffer_of(const Upload *upload) {
  return upload->buffers + upload->turn * upload->buffer_samples;
}

static PinfoldStatus flush(Upload *upload, PinfoldError *why) {
  SpectraRun *next = &upload->next;
  cudaError_t error =
      upload->transformer->transform(upload->gpu, buffer_of(upload), *next, upload->scratch);
  if (!error)
    error = cudaEventRecord(upload->emptied[upload->turn], upload->gpu->setup);
  next->first = (char *)next->first +
                (size_t)next->count * tile_words(next->format, next->tile_shift) * WORD_BYTES;
  next->count = 0;
  upload->turn ^= 1;
  if (!error)
    error = gpu_await_event(upload->gpu, upload->emptied[upload->turn]);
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
    status = spectra_table_read(table, range, skip + done, run, taps, NULL, why);
    upload->next.count += run;
    if (!status && upload->next.count == upload->capacity)
      status = flush(upload, why);
  }
  return status;
}

PinfoldStatus upload_end(Upload *upload, PinfoldStatus status, PinfoldError *why) {
  if (!status && upload->next.count)
    status = flush(upload, why);
  const cudaError_t error = gpu_await_stream(upload->gpu, upload->gpu->setup);
  mapped_free(upload->gpu, upload->buffers);
  device_free(upload->gpu, upload->scratch);
  for (size_t b = 0; b < COUNT_OF(upload->emptied); b++)
    if (upload->emptied[b])
      (void)gpu_status(cudaEventDestroy(upload->emptied[b]), "", NULL);
  return status ? status : gpu_status(error, uploading, why);
}
