// SPDX-License-Identifier: ISC
// The status line: what is heard. [UI thread]
#ifndef PINFOLD_UI_STATUS_H
#define PINFOLD_UI_STATUS_H

#include "view.h"

typedef struct {
  char text[320];
  Colour lamp;
} Heard;

Heard status_heard(const View *view);

void status_paint(View *view, Box box);

#endif
