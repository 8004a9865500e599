// SPDX-License-Identifier: ISC
// The waveform, with handles for start, length and fades. [UI thread]
#ifndef PINFOLD_UI_WAVEFORM_H
#define PINFOLD_UI_WAVEFORM_H

#include "gesture.h"

/// Times are in seconds of the file, so it holds still while its shaping changes.
typedef struct {
  Box plot;
  double left, right; ///< At the plot's edges. Reversing swaps them.
  double zoomed_for;  ///< The length of the file that is zoomed into; 0 shows everything.
  bool is_room;       ///< Heights then go by the cube root, which keeps the tail in sight.
  double held;        ///< Where the handle in hand would be if nothing stopped it.
  double end_when_held;
} Waveform;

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

void waveform_paint(View *view, Box box);

#endif
