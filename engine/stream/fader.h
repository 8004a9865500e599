// SPDX-License-Identifier: ISC
// One level's way from a bank's old choice to its new one.
//
// The level looks at the choice once a block, and selects the mean of its last few looks. So each
// block fades on from where the one before ended, a change is a straight line over those blocks,
// and none has to wait for another. For the one thread that runs the convolver.
#ifndef PINFOLD_STREAM_FADER_H
#define PINFOLD_STREAM_FADER_H

#include "lane/selection.h"
#include "lane/spectra_table.h"
#include "plan/level_fade.h"

typedef struct {
  uint32_t count;
  SelectedRow parts[MAX_INPUT_PARTS];
} InputChoice;

/// What the inputs take now.
typedef struct {
  uint64_t serial; ///< It grows with each change.
  InputChoice *inputs;
} BankChoice;

typedef struct Fader Fader;

/// `table` and `choice` outlive it. NULL if there is no memory. Release it with free. [not audio]
Fader *fader_new(const SpectraTable *table, LevelFade fade, const BankChoice *choice);

/// Has the next block take the choice with no fade.
void fader_skip(Fader *fader);

/// Gives a block's transition, which lasts until another block's is asked for.
const Transition *fader_advance(Fader *fader, uint64_t block);

#endif
