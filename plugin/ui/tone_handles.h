// SPDX-License-Identifier: ISC
// The equaliser's bands and the two cuts, as handles on the frequency response. [UI thread]
#ifndef PINFOLD_UI_TONE_HANDLES_H
#define PINFOLD_UI_TONE_HANDLES_H

#include "view.h"

enum { TONE_SCALE_WIDTH = 20 };

/// `graph` has their own scale, with no gain in the middle. It is labelled at its right.
void tone_handles_paint(View *view, const Graph *graph);

/// Whether one is being dragged.
bool tone_handles_in_hand(const View *view);

/// One letter or digit, and the whole name.
const char *band_sign(unsigned band);
const char *band_name(unsigned band);

#endif
