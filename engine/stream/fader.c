// SPDX-License-Identifier: ISC
#include "stream/fader.h"

#include "base/arena.h"
#include "base/samples.h"

#include <stdatomic.h>

struct Fader {
  const BankChoice *choice;
  uint64_t serial;     ///< Of the choice at the last look.
  uint32_t same_looks; ///< The latest looks that agree with that one.
  bool skips;
  uint64_t block; ///< That the last transition is for.
  Transition *last, *spare;

  const SpectraTable *table;
  LevelFade fade;
  uint32_t newest_look;
  InputChoice *looks; ///< By look, and then input.
};

static Fader lay_out(Arena *arena, const SpectraTable *table, LevelFade fade) {
  const size_t bytes =
      selection_most_length(table->level.partition, table->input_count) * sizeof(Transition);
  Fader fader = {.skips = true, .table = table, .fade = fade};
  arena_take_aligned(arena, sizeof fader, CACHE_LINE);
  fader.looks = arena_take_aligned(
      arena, (size_t)fade.blocks * table->input_count * sizeof(InputChoice), CACHE_LINE);
  fader.last = arena_take_aligned(arena, bytes, CACHE_LINE);
  fader.spare = arena_take_aligned(arena, bytes, CACHE_LINE);
  return fader;
}

Fader *fader_new(const SpectraTable *table, LevelFade fade, const BankChoice *choice) {
  Arena arena = {NULL, 0};
  lay_out(&arena, table, fade);
  Fader *fader = touched_new(arena.used);
  if (fader) {
    *fader = lay_out(&(Arena){(char *)fader, 0}, table, fade);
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

static uint64_t next_serial(void) {
  static _Atomic uint64_t made_so_far;
  return atomic_fetch_add_explicit(&made_so_far, 1, memory_order_relaxed) + 1;
}

/// Makes a transition to the mean of the looks, unless the last one ended there.
static bool move_to_mean(Fader *fader) {
  Transition *last = fader->last, *next = fader->spare;
  SelectedRow *parts = transition_parts(next, SELECTION_AFTER), *end = parts;
  for (uint32_t input = 0; input < fader->table->input_count; input++)
    end = write_mean(fader, input, end);
  const SelectedRow *before = transition_parts(last, SELECTION_AFTER);
  const uint16_t count = (uint16_t)(end - parts), before_count = last->counts[SELECTION_AFTER];
  if (is_same(parts, count, before, before_count))
    return false;
  *next = fader->skips ? (Transition){next_serial(), 0, {count, 0}}
                       : (Transition){next_serial(), fader->fade.frames, {count, before_count}};
  memcpy(end, before, next->counts[SELECTION_BEFORE] * sizeof *end);
  fader->last = next;
  fader->spare = last;
  return true;
}

const Transition *fader_advance(Fader *fader, uint64_t block) {
  if (block == fader->block && !fader->skips)
    return fader->last;
  fader->block = block;
  if (fader->serial != fader->choice->serial || fader->skips)
    fader->same_looks = 0;
  fader->serial = fader->choice->serial;
  bool moves = false;
  if (fader->same_looks < fader->fade.blocks) {
    do
      look(fader);
    while (++fader->same_looks < fader->fade.blocks && fader->skips);
    moves = move_to_mean(fader);
  }
  Transition *last = fader->last;
  if (!moves && (last->fade_frames || !last->serial))
    *last = (Transition){next_serial(), 0, {last->counts[SELECTION_AFTER], 0}};
  fader->skips = false;
  return last;
}
