// SPDX-License-Identifier: ISC
#include "history.h"

#include <stdlib.h>
#include <string.h>

#define JOIN_SECONDS 0.8

static void clear_step(Step *step) {
  for (unsigned layer = 0; layer < LAYERS; layer++)
    free(step->layers[layer]);
  memset(step, 0, sizeof *step);
}

void history_clear(History *history) {
  clear_step(&history->open);
  while (history->count)
    clear_step(&history->steps[--history->count]);
  history->done = 0;
}

void history_note_value(History *history, PortId id, float before) {
  if (!history->open.has[id])
    history->open.values[id] = before;
  history->open.has[id] = true;
}

void history_note_files(History *history, unsigned layer, const LayerFiles *before) {
  LayerFiles **kept = &history->open.layers[layer];
  if (!*kept && (*kept = malloc(sizeof **kept)))
    **kept = *before;
}

static bool has_files(const Step *step) {
  bool has = false;
  for (unsigned layer = 0; layer < LAYERS; layer++)
    has |= step->layers[layer] != NULL;
  return has;
}

void history_end_step(History *history, const float *values, bool is_nudge, double now) {
  Step *open = &history->open, *steps = history->steps;
  bool changed = has_files(open);
  is_nudge &= !changed;
  for (PortId id = 0; id < PORT_COUNT; id++)
    changed |= open->has[id] && open->values[id] != values[id];
  const bool joins = is_nudge && now < history->joins_until && history->done > 0 &&
                     !memcmp(open->has, steps[history->done - 1].has, sizeof open->has);
  if (changed)
    history->joins_until = is_nudge ? now + JOIN_SECONDS : 0;
  if (changed && !joins) {
    while (history->count > history->done)
      clear_step(&steps[--history->count]);
    if (history->done == HISTORY_STEPS) {
      clear_step(steps);
      memmove(steps, steps + 1, --history->done * sizeof *steps);
    }
    steps[history->done++] = *open;
    history->count = history->done;
  }
  memset(open, 0, sizeof *open);
}

Step *history_move(History *history, bool back) {
  history->joins_until = 0;
  if (history->done == (back ? 0 : history->count))
    return NULL;
  return &history->steps[back ? --history->done : history->done++];
}
