// SPDX-License-Identifier: ISC
// A whole block takes one pass through the level. For part of one, the later partitions are summed
// once and each call transforms what there is of the block. That also gives the output for the rest
// of the block, should no more input come. So a very short call only has to add, in the time
// domain, what the frames since the last transform make of the first taps.
#include "base/error.h"
#include "base/numbers.h"
#include "cpu/costs.h"
#include "cpu/executor.h"
#include "cpu/floats.h"
#include "cpu/level.h"

#include <stdlib.h>
#include <string.h>

struct CpuHead {
  CpuLevel level;
  uint32_t size;
  uint64_t block; ///< All blocks before it are in the input spectra.
  /// The frames of `block` that its slot and `forecast` have taken in. 0: it has no slot yet.
  uint32_t transformed;

  float *padded;     ///< One input's part of the block, then zeros.
  float *later_sums; ///< Over all partitions but the first.
  float *forecast;   ///< A block for each output.

  float *first_taps;     ///< The first partition of the ranges that have one, reversed.
  size_t *first_taps_at; ///< Where, for each range.
  double first_paths;    ///< Paths that have a first partition.
  double transform_ns;   ///< The cost of a call that transforms.
  double tap_ns_spent;   ///< What the time domain has cost since the last such call.
};

static PinfoldStatus read_first_taps(CpuHead *head, PinfoldError *why) {
  const SpectraTable *table = head->level.table;
  head->first_taps_at = calloc(table->range_count + 1, sizeof *head->first_taps_at);
  if (!head->first_taps_at)
    return FAIL_NO_MEMORY(why);
  for (uint32_t r = 0; r < table->range_count; r++)
    head->first_taps_at[r + 1] = head->first_taps_at[r] + (table->ranges[r].first ? 0 : head->size);
  head->first_taps = floats_new(head->first_taps_at[table->range_count]);
  if (!head->first_taps)
    return FAIL_NO_MEMORY(why);
  for (uint32_t r = 0; r < table->range_count; r++) {
    if (table->ranges[r].first != 0)
      continue;
    const PinfoldStatus status =
        spectra_table_read(table, &table->ranges[r], 0, 1, head->padded, why);
    if (status != PINFOLD_OK)
      return status;
    for (uint32_t tap = 0; tap < head->size; tap++)
      head->first_taps[head->first_taps_at[r] + tap] = head->padded[head->size - 1 - tap];
  }
  return PINFOLD_OK;
}

static PinfoldStatus head_init(CpuHead *head, const SpectraTable *table, const History *history,
                               PinfoldError *why) {
  const PinfoldStatus status = cpu_level_init(&head->level, table, history, why);
  if (status != PINFOLD_OK)
    return status;
  head->size = table->level.partition;
  head->padded = floats_new_zero(head->size);
  head->later_sums = floats_new_zero(table->output_count * fft_spectrum_floats(head->level.fft));
  head->forecast = floats_new_zero((size_t)table->output_count * head->size);
  if (!head->padded || !head->later_sums || !head->forecast)
    return FAIL_NO_MEMORY(why);
  for (uint32_t t = 0; t < table->first_term[table->output_count]; t++)
    head->first_paths += head->level.filter.terms[t].span.from == 0;
  head->transform_ns = (table->input_count + table->output_count) * cost_of_transform(head->size) +
                       head->first_paths * cost_of_products(table, head->size);
  return read_first_taps(head, why);
}

PinfoldStatus cpu_head_new(const SpectraTable *table, const History *history, CpuHead **head,
                           PinfoldError *why) {
  *head = calloc(1, sizeof **head);
  if (!*head)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status = head_init(*head, table, history, why);
  if (status != PINFOLD_OK) {
    cpu_head_free(*head);
    *head = NULL;
  }
  return status;
}

void cpu_head_free(CpuHead *head) {
  if (!head)
    return;
  cpu_level_free(&head->level);
  free(head->padded);
  free(head->later_sums);
  free(head->forecast);
  free(head->first_taps);
  free(head->first_taps_at);
  free(head);
}

void cpu_head_clear(CpuHead *head) {
  input_spectra_clear(&head->level.input);
  head->transformed = 0;
}

static void take_whole_block(CpuHead *head) {
  if (head->transformed == 0)
    input_spectra_advance(&head->level.input);
  cpu_level_take(&head->level, head->block++, 0, head->level.input.inputs);
  head->transformed = 0;
}

void cpu_head_prime(CpuHead *head, uint64_t frame) {
  const uint64_t block = frame >> log2_of(head->size);
  const uint64_t oldest = block - MIN(block, head->level.input.slots - 1);
  if (head->block < oldest || head->block > block) {
    cpu_head_clear(head);
    head->block = oldest;
  }
  while (head->block < block)
    take_whole_block(head);
}

static void sum_products(CpuHead *head, Span wanted, const float *addend, float *sums) {
  Products products = cpu_level_products(&head->level);
  products.wanted = wanted;
  products.addend = addend;
  products.sums = sums;
  if (products.outputs > 0)
    head->level.fft->kernels->multiply(&products, 0, cpu_level_sum_count(&head->level));
}

static void process_whole_block(CpuHead *head, float *const *out) {
  CpuLevel *level = &head->level;
  take_whole_block(head);
  sum_products(head, (Span){0, level->input.slots}, NULL, level->work);
  for (uint32_t o = 0; o < level->table->output_count; o++)
    cpu_level_give(level, o, out[level->table->outputs[o]]);
}

/// Takes in the block's first `fill` frames.
static void renew_forecast(CpuHead *head, uint32_t fill) {
  CpuLevel *level = &head->level;
  if (head->transformed == 0) {
    input_spectra_advance(&level->input);
    sum_products(head, (Span){1, level->input.slots}, NULL, head->later_sums);
  }
  const int64_t block = (int64_t)head->block;
  memset(head->padded + fill, 0, (head->size - fill) * sizeof(float));
  for (uint32_t i = 0; i < level->input.inputs; i++) {
    memcpy(head->padded, cpu_level_block(level, i, block), fill * sizeof(float));
    input_spectra_store(&level->input, i, cpu_level_block(level, i, block - 1), head->padded,
                        level->work);
  }
  sum_products(head, (Span){0, 1}, head->later_sums, level->work);
  for (uint32_t o = 0; o < level->table->output_count; o++)
    cpu_level_give(level, o, head->forecast + (size_t)o * head->size);
  head->tap_ns_spent = 0;
  head->transformed = fill % head->size;
  head->block += fill / head->size;
}

/// Adds what the frames since the last transform bring to an output's frames in `span`.
static void add_first_taps(CpuHead *head, uint32_t output, Span span) {
  const CpuLevel *level = &head->level;
  const SpectraTable *table = level->table;
  float *forecast = head->forecast + (size_t)output * head->size;
  for (uint32_t t = table->first_term[output]; t < table->first_term[output + 1]; t++) {
    const SpectraTerm term = table->terms[t];
    if (table->ranges[term.range].first != 0)
      continue;
    const float *taps_end = head->first_taps + head->first_taps_at[term.range + 1];
    const float *fresh =
        cpu_level_block(level, term.input, (int64_t)head->block) + head->transformed;
    for (uint32_t frame = span.from; frame < span.to; frame++) {
      const uint32_t count = frame + 1 - head->transformed;
      forecast[frame] += level->fft->kernels->dot(fresh, taps_end - count, count);
    }
  }
}

/// The time domain gets dearer with each frame, so it goes on until it has cost one transform.
static bool time_domain_pays(CpuHead *head, Span span) {
  if (head->transformed == 0 || span.to == head->size)
    return false; // The block needs that transform anyway.
  const double dots = head->first_paths * (span.to - span.from);
  head->tap_ns_spent += dots * (span.to - head->transformed) * COST_OF_TAP;
  return head->tap_ns_spent + dots * COST_OF_DOT < head->transform_ns;
}

void cpu_head_process(CpuHead *head, uint64_t frame, uint32_t frames, float *const *out) {
  if (frames == 0)
    return;
  cpu_head_prime(head, frame);
  if (frames == head->size) {
    process_whole_block(head, out);
    return;
  }
  const uint32_t from = (uint32_t)frame & (head->size - 1);
  const Span span = {from, from + frames};
  const bool in_time_domain = time_domain_pays(head, span);
  if (!in_time_domain)
    renew_forecast(head, span.to);
  const SpectraTable *table = head->level.table;
  for (uint32_t o = 0; o < table->output_count; o++) {
    if (in_time_domain)
      add_first_taps(head, o, span);
    memcpy(out[table->outputs[o]], head->forecast + (size_t)o * head->size + from,
           frames * sizeof(float));
  }
}
