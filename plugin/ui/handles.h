// SPDX-License-Identifier: ISC
// The waveform's handles. [UI thread]
#ifndef PINFOLD_UI_HANDLES_H
#define PINFOLD_UI_HANDLES_H

#include "timeline.h"
#include "waveform.h"

static inline double waveform_x(const Waveform *waveform, double seconds) {
  const double along = (seconds - waveform->left) / (waveform->right - waveform->left);
  return waveform->plot.x + waveform->plot.w * along;
}

/// The seconds of the file in one point.
static inline double waveform_pitch(const Waveform *waveform) {
  return (waveform->right - waveform->left) / waveform->plot.w;
}

/// From -1 to 1, as `share` of the peak is.
static inline double waveform_height(const Waveform *waveform, double share) {
  return waveform->is_room ? cbrt(share) : share;
}

/// What the wheel does, over a handle too.
void waveform_zoom(View *view, const Spot *spot, const Event *event);

void handles_paint(View *view, const Timeline *line);

#endif
