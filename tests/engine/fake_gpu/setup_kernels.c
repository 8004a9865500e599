// SPDX-License-Identifier: ISC
// The kernels that prepare a filter or a stage.
#include "engine/fake_gpu/job.h"

typedef struct {
  const void *from;
  size_t count; ///< Quads to clear, or from one spectrum to the next.
  SpectraRun run;
} Setup;

static void store_spectrum(const SpectraRun *run, uint32_t partition, const float *spectrum) {
  const size_t words = tile_words(run->format, run->tile_shift);
  for (size_t tile = 0; tile < 1U << (run->shift - 1 - run->tile_shift); tile++)
    fake_store_tile(
        spectrum + (4 * tile << run->tile_shift), 1.0F / (float)(1U << run->shift),
        1U << run->tile_shift, run->format,
        fake_reach((char *)run->first + (tile * run->tile_stride + partition * words) * WORD_BYTES,
                   words * WORD_BYTES));
}

static void transform_filter(const void *arguments) {
  const Setup *setup = arguments;
  const uint32_t size = 1U << setup->run.shift;
  float spectrum[2 * LARGEST_PARTITION];
  for (uint32_t p = 0; p < setup->run.count; p++) {
    fake_forward(fake_spectrum(setup->from, size / 4, p), NULL, size, spectrum);
    store_spectrum(&setup->run, p, spectrum);
  }
}

static void store_filter(const void *arguments) {
  const Setup *setup = arguments;
  for (uint32_t p = 0; p < setup->run.count; p++)
    store_spectrum(&setup->run, p, fake_spectrum(setup->from, (uint32_t)setup->count, p));
}

static void zero(const void *arguments) {
  const Setup *setup = arguments;
  if (setup->count)
    fake_block_clear((void *)setup->from, setup->count * QUAD_BYTES);
}

cudaError_t setup_configure(uint32_t bins) {
  (void)bins;
  return fake_call();
}

cudaError_t launch_transform_filter(const float *taps, SpectraRun run, GridSize grid,
                                    cudaStream_t stream) {
  (void)grid;
  return fake_launch(stream, transform_filter, &(Setup){taps, 0, run}, sizeof(Setup));
}

cudaError_t launch_store_filter(const void *spectra, uint32_t stride, SpectraRun run,
                                cudaStream_t stream) {
  return fake_launch(stream, store_filter, &(Setup){spectra, stride, run}, sizeof(Setup));
}

cudaError_t launch_zero(void *memory, size_t count, GridSize grid, cudaStream_t stream) {
  (void)grid;
  return fake_launch(stream, zero, &(Setup){.from = memory, .count = count}, sizeof(Setup));
}
