// SPDX-License-Identifier: ISC
// Cards over the waveform: why a load failed, and the offer of a file's partners. [UI thread]
#ifndef PINFOLD_UI_NOTICES_H
#define PINFOLD_UI_NOTICES_H

#include "view.h"

void notices_paint(View *view, Box room);

#endif
