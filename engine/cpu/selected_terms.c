// SPDX-License-Identifier: ISC
#include "cpu/selected_terms.h"

#include "base/arena.h"
#include "base/samples.h"

static SelectedTerms lay_out(Arena *arena, const SpectraTable *table) {
  const size_t sums = 2 * (size_t)table->output_count;
  const size_t terms = sums * table->input_count * selection_most_parts(table->level.partition);
  const bool has_compact = table->compact_from < table->level.partitions;
  SelectedTerms selected = {0};
  arena_take_aligned(arena, sizeof selected, CACHE_LINE);
  selected.first_term = arena_take_aligned(arena, (sums + 1) * sizeof(uint32_t), CACHE_LINE);
  selected.weights = arena_take_aligned(arena, terms * sizeof(float), CACHE_LINE);
  selected.full = arena_take_aligned(arena, terms * sizeof(Term), CACHE_LINE);
  selected.compact =
      has_compact ? arena_take_aligned(arena, terms * sizeof(Term), CACHE_LINE) : NULL;
  return selected;
}

SelectedTerms *selected_terms_new(const SpectraTable *table) {
  Arena arena = {NULL, 0};
  lay_out(&arena, table);
  SelectedTerms *selected = touched_new(arena.used);
  if (selected)
    *selected = lay_out(&(Arena){(char *)selected, 0}, table);
  return selected;
}

static void list_sum(SelectedTerms *selected, const FilterSpectra *filter,
                     const Transition *transition, SelectionKind kind, uint32_t output) {
  const SpectraTable *table = filter->table;
  uint32_t count = selected->first_term[selected->sums];
  const SelectedRow *parts = transition_parts(transition, kind);
  for (const SelectedRow *part = parts; part < parts + transition->counts[kind]; part++) {
    const uint32_t *term = &table->first_term[part->row * table->output_count + output];
    if (term[0] == term[1])
      continue;
    selected->products += table->ranges[table->terms[*term].range].count;
    selected->weights[count] = part->weight;
    selected->full[count] = filter->full.terms[*term];
    selected->full[count].input = part->input;
    if (selected->compact) {
      selected->compact[count] = filter->compact.terms[*term];
      selected->compact[count].input = part->input;
    }
    count++;
  }
  selected->first_term[++selected->sums] = count;
}

void selected_terms_list(SelectedTerms *selected, const FilterSpectra *filter,
                         const Transition *transition) {
  const uint32_t outputs = filter->table->output_count;
  selected->serial = transition->serial;
  selected->sums = 0;
  selected->products = 0;
  selected->fade_frames = transition->fade_frames;
  for (uint32_t sum = 0; sum < (transition->fade_frames ? 2 : 1) * outputs; sum++)
    list_sum(selected, filter, transition, sum / outputs, sum % outputs);
}

void selected_terms_apply(const SelectedTerms *selected, Products *products) {
  products->terms = products->scales ? selected->compact : selected->full;
  products->weights = selected->weights;
  products->first_term = selected->first_term;
  products->outputs = selected->sums;
}

void selected_terms_fade(const SelectedTerms *selected, const float *before, float *after,
                         uint32_t first, uint32_t count) {
  const float step = 1.0F / (float)selected->fade_frames;
  const int32_t left = (int32_t)selected->fade_frames - (int32_t)first;
  for (int32_t i = 0; i < MIN((int32_t)count, left); i++)
    after[i] += (before[i] - after[i]) * step * (float)(left - i);
}
