// SPDX-License-Identifier: ISC
#ifndef PINFOLD_UI_WINDOW_SIZE_H
#define PINFOLD_UI_WINDOW_SIZE_H

/// In points, which are pixels at a scale of 1.
enum {
  EDITOR_WIDTH = 1120,
  EDITOR_HEIGHT = 660,
  EDITOR_LEAST_WIDTH = 1060,
  EDITOR_LEAST_HEIGHT = 600,
};

#endif
