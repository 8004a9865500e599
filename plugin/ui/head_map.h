// SPDX-License-Identifier: ISC
// The head and the sources from above, to be dragged. The room holds still, with its front at the
// top, and a source lies nearer to the middle the higher or lower it is. [UI thread]
#ifndef PINFOLD_UI_HEAD_MAP_H
#define PINFOLD_UI_HEAD_MAP_H

#include "view.h"

/// `box` is a square.
void head_map_paint(View *view, Box box);

#endif
