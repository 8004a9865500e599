// SPDX-License-Identifier: ISC
// The status line: what computes the sound and why, and whether it keeps up. [UI thread]
#ifndef PINFOLD_UI_STATUS_H
#define PINFOLD_UI_STATUS_H

#include "view.h"

void status_paint(View *view, Box box);

/// Covers its whole box and marks no spots, so it can be painted alone.
void figures_paint(View *view);

#endif
