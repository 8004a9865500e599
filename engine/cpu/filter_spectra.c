// SPDX-License-Identifier: ISC
#include "cpu/filter_spectra.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/floats.h"
#include "base/samples.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/// Taps are asked of the filter about this many at a time.
#define READ_TAPS 16384u

typedef struct {
  const SpectraTable *table;
  const Fft *fft;
  SpectraStore *store;
  StoreCopier *copier;
  Span ages;      ///< The partitions that go there.
  uint32_t batch; ///< Partitions that `taps` holds.
  float *taps, *work;
  uint32_t *ends; ///< For each range, where it ends in the store; 0 until it is there.
} Builder;

static Span part_of(const SpectraRange *range, Span ages) {
  const uint32_t from = MAX(range->first, ages.from);
  return (Span){from, MAX(MIN(range->first + range->count, ages.to), from)};
}

/// Returns the scale.
static float compact_tile(const float *tile, size_t count, int16_t *values) {
  const float scale = fmaxf(samples_peak(tile, count) / INT16_MAX, FLT_MIN);
  for (size_t v = 0; v < count; v++)
    values[v] = (int16_t)(tile[v] / scale + copysignf(0.5F, tile[v]));
  return scale;
}

static void transform_partition(const Builder *builder, float *taps, size_t index) {
  const Fft *fft = builder->fft;
  const SpectraStore *store = builder->store;
  const size_t floats = kernels_tile_floats(fft->kernels);
  const float scale = 1.0F / (float)fft->size;
  for (size_t tap = 0; tap < fft->size; tap++)
    taps[tap] *= scale;
  if (!store->scales) {
    fft->kernels->forward(&fft->twiddles, taps, fft->silence, builder->work,
                          (float *)store->tiles + index * floats, store->stored * floats);
    return;
  }
  fft->kernels->forward(&fft->twiddles, taps, fft->silence, builder->work, builder->work, floats);
  for (size_t tile = 0; tile < fft->twiddles.tiles; tile++, index += store->stored)
    store->scales[index] = compact_tile(builder->work + tile * floats, floats,
                                        (int16_t *)store->tiles + index * floats);
}

static PinfoldStatus transform_range(const Builder *builder, const SpectraRange *range,
                                     size_t index, PinfoldError *why) {
  const size_t size = builder->fft->size;
  const Span part = part_of(range, builder->ages);
  for (uint32_t age = part.from; age < part.to; age += builder->batch) {
    const uint32_t count = MIN(builder->batch, part.to - age);
    const PinfoldStatus status =
        spectra_table_read(builder->table, range, age - range->first, count, builder->taps,
                           builder->store->digests + index, why);
    if (status != PINFOLD_OK)
      return status;
    const FloatMode mode = float_mode_flush();
    for (size_t p = 0; p < count; p++, index++)
      if (!store_copier_takes(builder->copier, index))
        transform_partition(builder, builder->taps + p * size, index);
    float_mode_restore(mode);
  }
  return PINFOLD_OK;
}

/// Stores each range where a term first needs it.
static PinfoldStatus transform_terms(const Builder *builder, PinfoldError *why) {
  const SpectraTable *table = builder->table;
  uint32_t stored = 0;
  for (uint32_t t = 0; t < spectra_table_terms(table); t++) {
    const SpectraRange *range = &table->ranges[table->terms[t].range];
    const Span part = part_of(range, builder->ages);
    uint32_t *end = &builder->ends[table->terms[t].range];
    if (*end == 0) {
      const PinfoldStatus status = transform_range(builder, range, stored, why);
      if (status != PINFOLD_OK)
        return status;
      stored += part.to - part.from;
      *end = stored;
    }
    builder->store->terms[t] =
        (Term){.input = table->terms[t].input, .index = *end - (part.to - part.from), .span = part};
  }
  return PINFOLD_OK;
}

static PinfoldStatus fill_store(FilterSpectra *spectra, const FilterSpectra *earlier,
                                bool is_compact, PinfoldError *why) {
  const SpectraTable *table = spectra->table;
  const Fft *fft = spectra->fft;
  SpectraStore *store = is_compact ? &spectra->compact : &spectra->full;
  const Span ages = is_compact ? (Span){table->compact_from, table->level.partitions}
                               : (Span){0, table->compact_from};
  for (uint32_t r = 0; r < table->range_count; r++)
    store->stored += part_of(&table->ranges[r], ages).to - part_of(&table->ranges[r], ages).from;
  store->tiles = floats_new(store->stored * fft_spectrum_floats(fft) / (is_compact ? 2 : 1));
  store->scales = is_compact ? floats_new(store->stored * fft->twiddles.tiles) : NULL;
  store->terms = calloc(spectra_table_terms(table) + 1, sizeof(Term));
  store->digests = calloc(store->stored + 1, sizeof(Digest));
  // PINFOLD_SIMD may have changed since, and with it the order of the bins.
  const bool is_alike = earlier && earlier->fft == fft;
  StoreCopier copier;
  const bool can_copy = store_copier_begin(&copier, fft,
                                           !is_alike    ? NULL
                                           : is_compact ? &earlier->compact
                                                        : &earlier->full,
                                           store);
  const uint32_t batch = MAX(1, READ_TAPS / fft->size);
  const Builder builder = {.table = table,
                           .fft = fft,
                           .store = store,
                           .copier = &copier,
                           .ages = ages,
                           .batch = batch,
                           .taps = floats_new((size_t)batch * fft->size),
                           .work = floats_new(fft_spectrum_floats(fft)),
                           .ends = calloc(table->range_count + 1, sizeof(uint32_t))};
  PinfoldStatus status = PINFOLD_OK;
  if (store->tiles && (store->scales || !is_compact) && store->terms && store->digests &&
      can_copy && builder.taps && builder.work && builder.ends)
    status = transform_terms(&builder, why);
  else
    status = FAIL_NO_MEMORY(why);
  store_copier_end(&copier);
  free(builder.taps);
  free(builder.work);
  free(builder.ends);
  return status;
}

PinfoldStatus filter_spectra_init(FilterSpectra *spectra, const SpectraTable *table,
                                  const FilterSpectra *earlier, PinfoldError *why) {
  const uint32_t size = table->level.partition;
  *spectra = (FilterSpectra){.table = table};
  if (size < FFT_SMALLEST || size != power_of_two_from(size))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the CPU cannot run partitions of %u taps", size);
  spectra->fft = fft_acquire(kernels_for(size), size);
  if (!spectra->fft)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status = fill_store(spectra, earlier, false, why);
  return status || table->compact_from == table->level.partitions
             ? status
             : fill_store(spectra, earlier, true, why);
}

void filter_spectra_free(FilterSpectra *spectra) {
  spectra_store_free(&spectra->full);
  spectra_store_free(&spectra->compact);
  fft_release(spectra->fft);
  *spectra = (FilterSpectra){0};
}
