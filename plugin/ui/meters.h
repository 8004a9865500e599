// SPDX-License-Identifier: ISC
// The level meters, which rise at once and fall slowly. [UI thread]
#ifndef PINFOLD_UI_METERS_H
#define PINFOLD_UI_METERS_H

#include "gesture.h"

typedef struct {
  double shown_db, held_db, held_until;
} Meter;

typedef struct {
  Box box;
  Meter in, out;
} Meters;

void meters_init(Meters *meters);

/// Moves them on by `seconds`, towards the plugin's levels. False where they stand still.
bool meters_follow(View *view, double seconds);

/// Covers the whole box and marks no spots, so it can be painted alone.
void meters_paint(View *view);

#endif
