// SPDX-License-Identifier: ISC
// Zooms and pans the waveform's time axis. [UI thread]
#ifndef PINFOLD_UI_ZOOM_H
#define PINFOLD_UI_ZOOM_H

#include "timeline.h"
#include "view.h"

extern const Gesture zooming, showing_all;

/// All of the file, and any predelay that reaches outside it.
void zoom_show_all(TimeAxis *axis, const Timeline *line);

/// Zooms in on a cabinet that is little more than a spike at the start of its file.
void zoom_to_attack(View *view, const Timeline *line);

/// What the wheel does, over a handle too.
void zoom_by_wheel(View *view, const Spot *spot, const Event *event);

#endif
