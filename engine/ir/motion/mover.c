// SPDX-License-Identifier: ISC
#include "ir/motion/mover.h"

#include <stdlib.h>
#include <string.h>

static uint32_t pick(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                     RowWeight rows[PINFOLD_MAX_WEIGHTS]) {
  const Mover *mover = (const Mover *)map;
  Choice choice = {0};
  if (input < mover->own_inputs)
    chooser_pick(mover->chooser, motion, mover->parallel ? 0 : input, &choice);
  for (uint32_t k = 0; k < choice.count; k++) {
    const Part *part = &choice.parts[k];
    rows[k] = (RowWeight){part->set * mover_rows_in_set(mover) +
                              (mover->parallel ? input : part->emitter),
                          part->weight};
  }
  return choice.count;
}

/// The source stays the one that the input's direction gives.
static uint32_t row_of(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                       uint32_t set) {
  const uint32_t each = mover_rows_in_set((const Mover *)map);
  RowWeight rows[PINFOLD_MAX_WEIGHTS];
  return pick(map, motion, input, rows) ? set * each + rows[0].row % each : NO_ROW;
}

static void release(RowMap *map) {
  Mover *mover = (Mover *)map;
  chooser_free(mover->chooser);
  bank_close(&mover->bank);
  free(mover);
}

Mover *mover_new(const Bank *bank, bool directed, bool parallel, const PinfoldMotion *start,
                 uint32_t own_inputs, uint32_t inputs) {
  Mover *mover = malloc(sizeof *mover);
  if (!mover)
    return NULL;
  *mover = (Mover){.map = {.references = 1,
                           .inputs = inputs,
                           .sets = bank->sets,
                           .first_still = NO_ROW,
                           .follow_ms = start->follow_ms,
                           .start = *start,
                           .row_of = row_of,
                           .pick = pick,
                           .release = release},
                   .bank = {.inputs = bank->inputs, .has_distances = bank->has_distances},
                   .own_inputs = own_inputs,
                   .parallel = parallel};
  Bank *own = &mover->bank;
  if (!bank_allocate(own, "", bank->sets, bank->emitters, bank->receivers, NULL)) {
    memcpy(own->listeners, bank->listeners, bank->sets * sizeof *own->listeners);
    memcpy(own->sources, bank->sources, (size_t)bank->sets * bank->emitters * sizeof *own->sources);
    mover->chooser = chooser_new(own, directed);
  }
  if (mover->chooser)
    return mover;
  release(&mover->map);
  return NULL;
}
