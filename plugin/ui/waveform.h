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

void waveform_paint(View *view, Box box);

#endif
