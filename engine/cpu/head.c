// SPDX-License-Identifier: ISC
// A whole block takes one pass through the level. For part of one, the later partitions are summed
// once and each call transforms what there is of the block. That also gives the output for the rest
// of the block, should no more input come. So a very short call only has to add, in the time
// domain, what the frames since the last transform make of the first taps.
#include "cpu/head.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/floats.h"
#include "base/hot.h"
#include "base/samples.h"
#include "cpu/costs.h"
#include "cpu/selected_terms.h"
#include "lane/filter.h"

#include <stdlib.h>
#include <string.h>

struct HeadSpectra {
  FilterSpectra filter;
  float *first_taps;     ///< The first partition of the ranges that have one, reversed.
  size_t *first_taps_at; ///< Where, for each range.
  double first_paths;    ///< Paths that have a first partition.
  double transform_ns;   ///< The cost of a call that transforms.
};

/// All that it changes, and its own copy of the tables, lie behind it in one block. With many
/// instances none of that is in the cache, and each pointer on the way would be a wait.
struct CpuHead {
  const History *history;
  const uint32_t *inputs, *outputs;
  DelayLine line;
  Products products; ///< Its sums have room for each input or each sum, whichever are more.
  uint32_t size;
  uint64_t block; ///< All blocks before it are in the delay line.
  bool has_place; ///< So is a part of `block`.
  bool fades;
  uint32_t filled; ///< The frames of `block` that `forecast` has taken in.

  const HeadSpectra *spectra;
  const SpectraTable *table;
  SelectedTerms *selected; ///< NULL unless it is a bank.
  float *padded;           ///< One input's part of the block, then zeros.
  float *later_sums;       ///< Over all partitions but the first; valid while `filled` is not 0.
  float *forecast;         ///< A block for each sum.
  double tap_ns_spent;     ///< What the time domain has cost since the last transform.
};

static void reverse(float *taps, size_t count) {
  for (float *low = taps, *high = taps + count - 1; low < high; low++, high--) {
    const float tap = *low;
    *low = *high;
    *high = tap;
  }
}

static PinfoldStatus read_first_taps(HeadSpectra *spectra, PinfoldError *why) {
  const SpectraTable *table = spectra->filter.table;
  const uint32_t size = table->level.partition;
  size_t *at = spectra->first_taps_at = calloc(table->range_count + 1, sizeof *at);
  if (!at)
    return FAIL_NO_MEMORY(why);
  for (uint32_t r = 0; r < table->range_count; r++)
    at[r + 1] = at[r] + (table->ranges[r].first ? 0 : size);
  spectra->first_taps = floats_new(at[table->range_count]);
  if (!spectra->first_taps)
    return FAIL_NO_MEMORY(why);
  for (uint32_t r = 0; r < table->range_count; r++) {
    if (table->ranges[r].first != 0)
      continue;
    const PinfoldStatus status =
        filter_read_response(table->filter, table->ranges[r].response, table->first_tap, size,
                             spectra->first_taps + at[r], why);
    if (status)
      return status;
    reverse(spectra->first_taps + at[r], size);
  }
  return PINFOLD_OK;
}

PinfoldStatus head_spectra_new(const SpectraTable *table, HeadSpectra **spectra,
                               PinfoldError *why) {
  HeadSpectra *made = calloc(1, sizeof *made);
  *spectra = NULL;
  if (!made)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = filter_spectra_init(&made->filter, table, NULL, why);
  if (!status && !table->rows)
    status = read_first_taps(made, why);
  if (status) {
    head_spectra_free(made);
    return status;
  }
  const uint32_t size = table->level.partition;
  for (uint32_t t = 0; !table->rows && t < spectra_table_terms(table); t++)
    made->first_paths += made->filter.full.terms[t].span.from == 0;
  made->transform_ns = (table->input_count + table->output_count) * cost_of_transform(size) +
                       made->first_paths * cost_of_products(table, size);
  *spectra = made;
  return PINFOLD_OK;
}

void head_spectra_free(HeadSpectra *spectra) {
  if (!spectra)
    return;
  filter_spectra_free(&spectra->filter);
  free(spectra->first_taps);
  free(spectra->first_taps_at);
  free(spectra);
}

static void *take_copy(Arena *arena, const void *from, size_t bytes) {
  void *copy = arena_take_aligned(arena, bytes, sizeof(Span));
  return copy ? memcpy(copy, from, bytes) : NULL;
}

static float *take_floats(Arena *arena, size_t count) {
  return arena_take_aligned(arena, count * sizeof(float), CACHE_LINE);
}

static CpuHead lay_out(Arena *arena, const HeadSpectra *spectra, const History *history) {
  const FilterSpectra *filter = &spectra->filter;
  const SpectraTable *table = filter->table;
  const Fft *fft = filter->fft;
  const size_t floats = fft_spectrum_floats(fft);
  const uint32_t inputs = table->input_count, outputs = table->output_count;
  const uint32_t sums = table->rows ? 2 * outputs : outputs;
  CpuHead head = {.history = history,
                  .line = {.fft = fft, .inputs = inputs, .depth = MAX(table->level.partitions, 1)},
                  .size = fft->size,
                  .spectra = spectra,
                  .table = table};
  arena_take_aligned(arena, sizeof head, CACHE_LINE);
  head.inputs = take_copy(arena, table->inputs, inputs * sizeof(uint32_t));
  head.outputs = take_copy(arena, table->outputs, outputs * sizeof(uint32_t));
  const uint32_t *first_term =
      take_copy(arena, table->first_term, (outputs + 1) * sizeof(uint32_t));
  const Term *terms =
      take_copy(arena, filter->full.terms, table->first_term[outputs] * sizeof(Term));
  head.line.sounding = arena_take_aligned(arena, inputs * sizeof(Span), sizeof(Span));
  head.line.tiles = take_floats(arena, delay_line_floats(fft, inputs, head.line.depth));
  head.products = products_of(filter, &filter->full, &head.line,
                              take_floats(arena, MAX(inputs, sums) * floats));
  head.products.first_term = first_term;
  head.products.terms = terms;
  head.padded = take_floats(arena, fft->size);
  head.later_sums = take_floats(arena, sums * floats);
  head.forecast = take_floats(arena, (size_t)sums * fft->size);
  return head;
}

PinfoldStatus cpu_head_new(const HeadSpectra *spectra, const History *history, CpuHead **head,
                           PinfoldError *why) {
  Arena arena = {NULL, 0};
  lay_out(&arena, spectra, history);
  *head = (CpuHead *)floats_new_zero(divide_up(arena.used, sizeof(float)));
  if (!*head)
    return FAIL_NO_MEMORY(why);
  **head = lay_out(&(Arena){(char *)*head, 0}, spectra, history);
  const SpectraTable *table = spectra->filter.table;
  if (table->rows && !((*head)->selected = selected_terms_new(table))) {
    free(*head);
    *head = NULL;
    return FAIL_NO_MEMORY(why);
  }
  return PINFOLD_OK;
}

void cpu_head_free(CpuHead *head) {
  if (head)
    free(head->selected);
  free(head);
}

HeadFootprint cpu_head_footprint(const CpuHead *head) {
  const size_t most = 1024; // The processor follows a longer run by itself.
  const size_t filter_bytes =
      head->products.stored * fft_spectrum_floats(head->line.fft) * sizeof(float);
  return (HeadFootprint){
      head, head->products.filter,
      (uint32_t)MIN((size_t)((char *)head->products.sums - (const char *)head), most),
      (uint32_t)MIN(filter_bytes, most)};
}

void cpu_head_clear(CpuHead *head) {
  delay_line_clear(&head->line);
  head->has_place = false;
  head->filled = 0;
}

void cpu_head_take_over(CpuHead *head, const CpuHead *from) {
  const DelayLine *line = &from->line;
  if (line->fft != head->line.fft || line->depth != head->line.depth ||
      line->inputs != head->line.inputs ||
      memcmp(from->inputs, head->inputs, line->inputs * sizeof(uint32_t)) != 0)
    return;
  delay_line_copy(&head->line, line);
  head->block = from->block;
  head->has_place = from->has_place;
  head->filled = 0;
}

void cpu_head_select(CpuHead *head, const Transition *transition) {
  if (transition->serial == head->selected->serial)
    return;
  selected_terms_list(head->selected, &head->spectra->filter, transition);
  selected_terms_apply(head->selected, &head->products);
  head->fades = transition->fade_frames > 0;
  head->filled = 0;
}

/// Block -1 is silence.
static const float *input_block(const CpuHead *head, uint32_t input, uint64_t block) {
  const History *history = head->history;
  if ((block + 1) * head->size <= atomic_load_explicit(&history->begin, memory_order_relaxed))
    return head->line.fft->silence;
  return history_at(history, block * head->size) + head->inputs[input] * history->channel_stride;
}

static void make_place(CpuHead *head) {
  if (!head->has_place)
    delay_line_advance(&head->line);
  head->has_place = true;
}

static void end_block(CpuHead *head) {
  head->block++;
  head->has_place = false;
  head->filled = 0;
}

/// `work` holds a spectrum.
static void take_whole_block(CpuHead *head, float *work) {
  make_place(head);
  for (uint32_t i = 0; i < head->line.inputs; i++)
    delay_line_store(&head->line, i, input_block(head, i, head->block - 1),
                     input_block(head, i, head->block), work);
  end_block(head);
}

void cpu_head_prime(CpuHead *head, uint64_t frame) {
  const uint64_t block = frame >> log2_of(head->size);
  const uint64_t oldest = block - MIN(block, head->line.depth - 1);
  if (head->block < oldest || head->block > block) {
    cpu_head_clear(head);
    head->block = oldest;
  }
  while (head->block < block)
    take_whole_block(head, head->products.sums);
}

static Products sum_products(const CpuHead *head, Span wanted, const float *addend, float *sums) {
  Products products = head->products;
  products.newest = head->line.newest;
  products.wanted = wanted;
  products.addend = addend;
  products.sums = sums;
  if (products.outputs > 0)
    head->line.fft->kernels->multiply(&products, 0, products_sum_count(&products));
  return products;
}

HOT static void process_whole_block(CpuHead *head, float *const *out) {
  // The stack is in the cache, as every instance uses it.
  enum { STACK_FLOATS = 1024 };
  _Alignas(CACHE_LINE) float stack[STACK_FLOATS];
  const bool is_small =
      MAX(head->products.outputs, 1) * fft_spectrum_floats(head->line.fft) <= STACK_FLOATS;
  float *sums = is_small ? stack : head->products.sums;
  take_whole_block(head, sums);
  const Products products = sum_products(head, (Span){0, head->line.depth}, NULL, sums);
  for (uint32_t o = 0; o < products.outputs; o++)
    products_to_block(&products, head->line.fft, o, products_sound(&products, o),
                      out[head->outputs[o]]);
}

/// Takes in the block's first `fill` frames. Most calls skip it, so it stays out of the HOT code.
__attribute__((noinline)) static void renew_forecast(CpuHead *head, uint32_t fill) {
  make_place(head);
  if (head->filled == 0)
    sum_products(head, (Span){1, head->line.depth}, NULL, head->later_sums);
  memset(head->padded + fill, 0, (head->size - fill) * sizeof(float));
  for (uint32_t i = 0; i < head->line.inputs; i++) {
    memcpy(head->padded, input_block(head, i, head->block), fill * sizeof(float));
    delay_line_store(&head->line, i, input_block(head, i, head->block - 1), head->padded,
                     head->products.sums);
  }
  sum_products(head, (Span){0, 1}, head->later_sums, head->products.sums);
  for (uint32_t o = 0; o < head->products.outputs; o++)
    products_to_block(&head->products, head->line.fft, o, products_sound(&head->products, o),
                      head->forecast + (size_t)o * head->size);
  head->tap_ns_spent = 0;
  head->filled = fill;
  if (fill == head->size)
    end_block(head);
}

/// Adds what the frames since the last transform bring to an output's frames in `span`.
static void add_first_taps(CpuHead *head, uint32_t output, Span span) {
  const SpectraTable *table = head->table;
  const HeadSpectra *spectra = head->spectra;
  float *forecast = head->forecast + (size_t)output * head->size;
  for (uint32_t t = table->first_term[output]; t < table->first_term[output + 1]; t++) {
    const SpectraTerm term = table->terms[t];
    if (table->ranges[term.range].first != 0)
      continue;
    const float *taps_end = spectra->first_taps + spectra->first_taps_at[term.range + 1];
    const float *fresh = input_block(head, term.input, head->block) + head->filled;
    for (uint32_t frame = span.from; frame < span.to; frame++) {
      const uint32_t count = frame + 1 - head->filled;
      forecast[frame] += head->line.fft->kernels->dot(fresh, taps_end - count, count);
    }
  }
}

/// The time domain gets dearer with each frame, so it goes on until it has cost one transform.
static bool time_domain_pays(CpuHead *head, Span span) {
  if (head->filled == 0 || span.to == head->size)
    return false; // The block needs that transform anyway.
  if (head->selected)
    return false;
  const double dots = head->spectra->first_paths * (span.to - span.from);
  head->tap_ns_spent += dots * (span.to - head->filled) * COST_OF_TAP;
  return head->tap_ns_spent + dots * COST_OF_DOT < head->spectra->transform_ns;
}

HOT void cpu_head_process(CpuHead *head, uint64_t frame, uint32_t frames, float *const *out) {
  if (frames == 0)
    return;
  if (head->block != frame >> log2_of(head->size))
    cpu_head_prime(head, frame);
  if (frames == head->size && !head->fades) {
    process_whole_block(head, out);
    return;
  }
  const uint32_t from = (uint32_t)frame & (head->size - 1);
  const Span span = {from, from + frames};
  const bool in_time_domain = time_domain_pays(head, span);
  if (!in_time_domain)
    renew_forecast(head, span.to);
  const SpectraTable *table = head->table;
  for (uint32_t o = 0; o < table->output_count; o++) {
    if (in_time_domain)
      add_first_taps(head, o, span);
    memcpy(out[table->outputs[o]], head->forecast + (size_t)o * head->size + from,
           frames * sizeof(float));
    if (head->fades)
      selected_terms_fade(head->selected,
                          head->forecast + (size_t)(table->output_count + o) * head->size + from,
                          out[table->outputs[o]], from, frames);
  }
}
