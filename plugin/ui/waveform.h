// SPDX-License-Identifier: ISC
// The waveform, with handles for start, length and fades. [UI thread]
#ifndef PINFOLD_UI_WAVEFORM_H
#define PINFOLD_UI_WAVEFORM_H

#include "view.h"

void waveform_paint(View *view, Box box);

#endif
