// SPDX-License-Identifier: ISC
// The steps that can be undone and done again. A step holds only what the user changed, so undoing
// leaves the host's automation alone. [UI thread]
#ifndef PINFOLD_UI_HISTORY_H
#define PINFOLD_UI_HISTORY_H

#include "sources.h"

enum { HISTORY_STEPS = 200 };

/// How things stand on the other side of a step.
typedef struct {
  bool has[PORT_COUNT];
  float values[PORT_COUNT];
  LayerFiles *layers[LAYERS]; ///< From malloc; NULL for those that it leaves alone.
} Step;

/// Starts as zeros.
typedef struct {
  Step open; ///< What has changed since the last step ended.
  Step steps[HISTORY_STEPS];
  size_t done, count; ///< Those from `done` on have been undone.
  double joins_until; ///< A nudge before this time is part of the last step.
} History;

void history_clear(History *history);

/// Notes what a control or a layer had before a change.
void history_note_value(History *history, PortId id, float before);
void history_note_files(History *history, unsigned layer, const LayerFiles *before);

/// Ends the open step, if it changed anything. `values` are as they are now. Nudges of the same
/// controls in quick succession, as from the wheel, make one step.
void history_end_step(History *history, const float *values, bool is_nudge, double now);

/// Moves back or on, and gives the step between, for the caller to swap with the present; or NULL.
Step *history_move(History *history, bool back);

#endif
