// SPDX-License-Identifier: ISC
#include "cpu/filter_spectra.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/numbers.h"
#include "cpu/floats.h"

#include <stdlib.h>

/// Taps are asked of the filter about this many at a time.
#define READ_TAPS 16384u

typedef struct {
  const SpectraTable *table;
  const Fft *fft;
  uint32_t batch; ///< Partitions that `taps` holds.
  float *taps, *work;
  uint32_t *ends; ///< For each range, where it ends in the store; 0 until it is there.
} Builder;

static PinfoldStatus transform_range(const Builder *builder, const SpectraRange *range,
                                     float *tiles, PinfoldError *why) {
  const Fft *fft = builder->fft;
  const size_t tile_floats = kernels_tile_floats(fft->kernels);
  const float scale = 1.0f / (float)fft->size;
  for (uint32_t done = 0; done < range->count; done += builder->batch) {
    const uint32_t count = MIN(builder->batch, range->count - done);
    const PinfoldStatus status =
        spectra_table_read(builder->table, range, done, count, builder->taps, why);
    if (status != PINFOLD_OK)
      return status;
    const FloatMode mode = float_mode_flush();
    for (size_t tap = 0; tap < (size_t)count * fft->size; tap++)
      builder->taps[tap] *= scale;
    for (size_t p = 0; p < count; p++)
      fft->kernels->forward(&fft->twiddles, builder->taps + p * fft->size, fft->silence,
                            builder->work, tiles + (done + p) * tile_floats,
                            builder->table->stored * tile_floats);
    float_mode_restore(mode);
  }
  return PINFOLD_OK;
}

/// Stores each range where a term first needs it.
static PinfoldStatus transform_terms(const Builder *builder, FilterSpectra *spectra,
                                     PinfoldError *why) {
  const SpectraTable *table = builder->table;
  uint32_t stored = 0;
  for (uint32_t t = 0; t < table->first_term[table->output_count]; t++) {
    const SpectraRange *range = &table->ranges[table->terms[t].range];
    uint32_t *end = &builder->ends[table->terms[t].range];
    if (*end == 0) {
      float *tiles = spectra->tiles + stored * kernels_tile_floats(builder->fft->kernels);
      const PinfoldStatus status = transform_range(builder, range, tiles, why);
      if (status != PINFOLD_OK)
        return status;
      stored += range->count;
      *end = stored;
    }
    spectra->terms[t] = (Term){.input = table->terms[t].input,
                               .index = *end - range->count,
                               .span = {range->first, range->first + range->count}};
  }
  return PINFOLD_OK;
}

PinfoldStatus filter_spectra_init(FilterSpectra *spectra, const SpectraTable *table,
                                  PinfoldError *why) {
  const uint32_t size = table->level.partition;
  *spectra = (FilterSpectra){.table = table};
  if (size < FFT_SMALLEST || size != power_of_two_from(size))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the CPU cannot run partitions of %u taps", size);
  const Fft *fft = spectra->fft = fft_acquire(kernels_for(size), size);
  if (!fft)
    return FAIL_NO_MEMORY(why);
  spectra->tiles = floats_new(table->stored * fft_spectrum_floats(fft));
  spectra->terms = calloc(table->first_term[table->output_count] + 1, sizeof(Term));
  const uint32_t batch = MAX(1, READ_TAPS / fft->size);
  const Builder builder = {.table = table,
                           .fft = fft,
                           .batch = batch,
                           .taps = floats_new((size_t)batch * fft->size),
                           .work = floats_new(fft_spectrum_floats(fft)),
                           .ends = calloc(table->range_count + 1, sizeof(uint32_t))};
  PinfoldStatus status = PINFOLD_OK;
  if (spectra->tiles && spectra->terms && builder.taps && builder.work && builder.ends)
    status = transform_terms(&builder, spectra, why);
  else
    status = FAIL_NO_MEMORY(why);
  free(builder.taps);
  free(builder.work);
  free(builder.ends);
  return status;
}

void filter_spectra_free(FilterSpectra *spectra) {
  free(spectra->tiles);
  free(spectra->terms);
  fft_release(spectra->fft);
  *spectra = (FilterSpectra){0};
}
