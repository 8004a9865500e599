// SPDX-License-Identifier: ISC
// Where the file's time and level lie in the waveform's plot. [UI thread]
#ifndef PINFOLD_UI_TIME_AXIS_H
#define PINFOLD_UI_TIME_AXIS_H

#include "box.h"

/// Times are in seconds of the file, so it holds still while its shaping changes.
typedef struct {
  Box plot;
  double left, right; ///< At the plot's edges. Reversing swaps them.
  double zoomed_for;  ///< The length of the file that is zoomed into; 0 shows everything.
  bool all_wanted;    ///< The user has zoomed out, so a cabinet is not zoomed into.
  bool is_room;       ///< Heights then go by the cube root, which keeps the tail in sight.
  double held;        ///< Where the handle in hand would be if nothing stopped it.
  double end_when_held;
} TimeAxis;

static inline double axis_x(const TimeAxis *axis, double seconds) {
  const double along = (seconds - axis->left) / (axis->right - axis->left);
  return axis->plot.x + axis->plot.w * along;
}

/// The seconds of the file in one point.
static inline double axis_pitch(const TimeAxis *axis) {
  return (axis->right - axis->left) / axis->plot.w;
}

/// From -1 to 1, as `share` of the peak is.
static inline double axis_height(const TimeAxis *axis, double share) {
  return axis->is_room ? cbrt(share) : share;
}

#endif
