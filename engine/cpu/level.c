// SPDX-License-Identifier: ISC
#include "cpu/level.h"

#include "base/error.h"
#include "base/numbers.h"
#include "cpu/floats.h"

#include <stdlib.h>
#include <string.h>

PinfoldStatus cpu_level_init(CpuLevel *level, const SpectraTable *table, const History *history,
                             PinfoldError *why) {
  *level = (CpuLevel){.table = table, .history = history};
  const uint32_t size = table->level.partition;
  if (size < FFT_SMALLEST || size != power_of_two_from(size))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the CPU cannot run partitions of %u taps", size);
  level->fft = fft_acquire(kernels_for(size), size);
  if (!level->fft)
    return FAIL_NO_MEMORY(why);
  level->work = floats_new_zero(MAX(table->input_count, table->output_count) *
                                fft_spectrum_floats(level->fft));
  if (!level->work || !input_spectra_init(&level->input, level->fft, table->input_count,
                                          MAX(table->level.partitions, 1)))
    return FAIL_NO_MEMORY(why);
  return filter_spectra_init(&level->filter, table, level->fft, why);
}

void cpu_level_free(CpuLevel *level) {
  filter_spectra_free(&level->filter);
  input_spectra_free(&level->input);
  free(level->work);
  fft_release(level->fft);
  *level = (CpuLevel){0};
}

const float *cpu_level_block(const CpuLevel *level, uint32_t input, int64_t block) {
  const History *history = level->history;
  if ((uint64_t)(block + 1) * level->fft->size <= history->begin)
    return level->fft->silence;
  return history_at(history, (uint64_t)block * level->fft->size) +
         level->table->inputs[input] * history->channel_stride;
}

void cpu_level_take(CpuLevel *level, uint64_t block, uint32_t from, uint32_t to) {
  float *work = level->work + from * fft_spectrum_floats(level->fft);
  for (uint32_t input = from; input < to; input++)
    input_spectra_store(&level->input, input, cpu_level_block(level, input, (int64_t)block - 1),
                        cpu_level_block(level, input, (int64_t)block), work);
}

Products cpu_level_products(const CpuLevel *level) {
  return (Products){.filter = level->filter.tiles,
                    .input = level->input.tiles,
                    .terms = level->filter.terms,
                    .first_term = level->table->first_term,
                    .sounding = level->input.sounding,
                    .wanted = {0, level->input.slots},
                    .stored = level->table->stored,
                    .tiles = level->fft->twiddles.tiles,
                    .outputs = level->table->output_count,
                    .slots = level->input.slots,
                    .newest = level->input.newest,
                    .sums = level->work};
}

static bool output_sounds(const CpuLevel *level, uint32_t output) {
  const uint32_t *first_term = level->table->first_term;
  for (uint32_t t = first_term[output]; t < first_term[output + 1]; t++) {
    const Term *term = &level->filter.terms[t];
    const Span sounding = level->input.sounding[term->input];
    if (MAX(term->span.from, sounding.from) < MIN(term->span.to, sounding.to))
      return true;
  }
  return false;
}

void cpu_level_give(CpuLevel *level, uint32_t output, float *block) {
  const Fft *fft = level->fft;
  if (output_sounds(level, output))
    fft->kernels->inverse(&fft->twiddles, level->work + output * fft_spectrum_floats(fft), block);
  else
    memset(block, 0, fft->size * sizeof *block);
}
