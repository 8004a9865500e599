// SPDX-License-Identifier: ISC
#include "stream/fader.h"

#include "base/arena.h"
#include "base/samples.h"

struct Fader {
  const BankChoice *choice;
  uint64_t serial;     ///< Of the choice at the last look.
  uint32_t same_looks; ///< The latest looks that agree with that one.
  bool skips;
  Transition last;

  const SpectraTable *table;
  LevelFade fade;
  uint32_t newest_look, record, records;
  size_t record_parts;
  InputChoice *looks; ///< By look, and then input.
  SelectedRow *parts; ///< A ring of records, each with room for a selection.
};

static Fader lay_out(Arena *arena, const SpectraTable *table, LevelFade fade, uint32_t jobs) {
  // The oldest job needs two records, and one more is being written.
  Fader fader = {.skips = true,
                 .table = table,
                 .fade = fade,
                 .records = jobs + 2,
                 .record_parts = (size_t)table->input_count * MAX_INPUT_PARTS * fade.blocks};
  arena_take_aligned(arena, sizeof fader, CACHE_LINE);
  fader.looks = arena_take_aligned(
      arena, (size_t)fade.blocks * table->input_count * sizeof(InputChoice), CACHE_LINE);
  fader.parts = arena_take_aligned(arena, fader.records * fader.record_parts * sizeof(SelectedRow),
                                   CACHE_LINE);
  return fader;
}

Fader *fader_new(const SpectraTable *table, LevelFade fade, uint32_t jobs,
                 const BankChoice *choice) {
  Arena arena = {NULL, 0};
  lay_out(&arena, table, fade, jobs);
  Fader *fader = touched_new(arena.used);
  if (fader) {
    *fader = lay_out(&(Arena){(char *)fader, 0}, table, fade, jobs);
    fader->choice = choice;
  }
  return fader;
}

void fader_skip(Fader *fader) {
  fader->skips = true;
}

static bool has_row(const SpectraTable *table, uint32_t row) {
  const uint32_t *first = &table->first_term[(size_t)row * table->output_count];
  return first[0] != first[table->output_count];
}

static InputChoice *look_at(const Fader *fader, uint32_t look, uint32_t input) {
  return &fader->looks[(size_t)look * fader->table->input_count + input];
}

/// Rows with no taps on this level are left out, so that a change among them costs nothing.
static void look(Fader *fader) {
  fader->newest_look = (fader->newest_look + 1) % fader->fade.blocks;
  for (uint32_t input = 0; input < fader->table->input_count; input++) {
    const InputChoice *choice = &fader->choice->inputs[input];
    InputChoice *seen = look_at(fader, fader->newest_look, input);
    seen->count = 0;
    for (uint32_t k = 0; k < choice->count; k++)
      if (has_row(fader->table, choice->parts[k].row))
        seen->parts[seen->count++] = choice->parts[k];
  }
}

static bool is_same(const SelectedRow *a, uint32_t a_count, const SelectedRow *b,
                    uint32_t b_count) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): weights are finite and never zero
  return a_count == b_count && (a_count == 0 || memcmp(a, b, a_count * sizeof *a) == 0);
}

/// Writes the mean of an input's looks, and returns the end of it.
static SelectedRow *write_mean(const Fader *fader, uint32_t input, SelectedRow *parts) {
  const uint32_t blocks = fader->fade.blocks;
  const InputChoice *newest = look_at(fader, fader->newest_look, input);
  bool is_steady = true;
  for (uint32_t look = 0; is_steady && look < blocks; look++) {
    const InputChoice *seen = look_at(fader, look, input);
    is_steady = is_same(seen->parts, seen->count, newest->parts, newest->count);
  }
  if (is_steady) {
    memcpy(parts, newest->parts, newest->count * sizeof *parts);
    return parts + newest->count;
  }
  SelectedRow *end = parts;
  for (uint32_t age = 0; age < blocks; age++) {
    const InputChoice *seen = look_at(fader, (fader->newest_look + blocks - age) % blocks, input);
    for (const SelectedRow *part = seen->parts; part < seen->parts + seen->count; part++) {
      SelectedRow *same = parts;
      while (same < end && same->row != part->row)
        same++;
      if (same == end)
        *end++ = (SelectedRow){input, part->row, 0};
      same->weight += part->weight / (float)blocks;
    }
  }
  return end;
}

static Selection select_mean(Fader *fader) {
  const uint32_t record = (fader->record + 1) % fader->records;
  SelectedRow *parts = fader->parts + record * fader->record_parts, *end = parts;
  for (uint32_t input = 0; input < fader->table->input_count; input++)
    end = write_mean(fader, input, end);
  const Selection mean = {parts, (uint32_t)(end - parts)}, last = fader->last.after;
  if (last.parts && is_same(mean.parts, mean.count, last.parts, last.count))
    return last;
  fader->record = record;
  return mean;
}

bool fader_advance(Fader *fader, Transition *transition) {
  const Transition last = fader->last;
  if (fader->serial != fader->choice->serial || fader->skips)
    fader->same_looks = 0;
  fader->serial = fader->choice->serial;
  Selection after = last.after;
  if (fader->same_looks < fader->fade.blocks) {
    do
      look(fader);
    while (++fader->same_looks < fader->fade.blocks && fader->skips);
    after = select_mean(fader);
  }
  const bool moves = after.parts != last.after.parts;
  *transition = fader->last =
      (Transition){last.after, after, moves && !fader->skips ? fader->fade.frames : 0};
  fader->skips = false;
  return moves || last.fade_frames;
}
