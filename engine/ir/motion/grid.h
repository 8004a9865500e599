// SPDX-License-Identifier: ISC
// A bank's geometry for people to read. [not audio]
#ifndef PINFOLD_IR_MOTION_GRID_H
#define PINFOLD_IR_MOTION_GRID_H

#include "ir/motion/bank.h"

typedef struct {
  char text[320];
} Words;

typedef struct {
  Words words;      ///< "azimuth -176 to 180, elevation -40 to 90, distance 1.4 m"; may be "".
  uint32_t varying; ///< A bit for each figure of the listener that differs from set to set.
} Grid;

Grid grid_of(const Bank *bank);

/// Those figures for one set, and then where the head hears the emitter from.
Words grid_place(const Grid *grid, const Bank *bank, uint32_t set, uint32_t emitter);

#endif
