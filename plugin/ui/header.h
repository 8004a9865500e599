// SPDX-License-Identifier: ISC
// The top of the window: the file, and the ways to change it. [UI thread]
#ifndef PINFOLD_UI_HEADER_H
#define PINFOLD_UI_HEADER_H

#include "view.h"

void header_paint(View *view, Box box);

#endif
