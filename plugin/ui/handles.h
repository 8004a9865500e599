// SPDX-License-Identifier: ISC
// The waveform's handles. [UI thread]
#ifndef PINFOLD_UI_HANDLES_H
#define PINFOLD_UI_HANDLES_H

#include "gesture.h"
#include "timeline.h"

/// Where the controls put them, which may be ahead of the picture.
Timeline handles_timeline(const View *view);

/// Whether one is being dragged.
bool handles_in_hand(const View *view);

void handles_paint(View *view, const Timeline *line);

#endif
