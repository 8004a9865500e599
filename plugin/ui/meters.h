// SPDX-License-Identifier: ISC
// The plugin's readings, slowed to where the eye can follow them. [UI thread]
#ifndef PINFOLD_UI_METERS_H
#define PINFOLD_UI_METERS_H

#include "gesture.h"

typedef struct {
  double shown_db, held_db, held_until;
} Meter;

typedef struct {
  double call_us, load_percent;
} Strain;

typedef struct {
  Box box;
  Meter in, out;
  Strain shown, worst; ///< The worst is gathered until it is shown, twice a second.
  double strain_due;
} Meters;

void meters_init(Meters *meters);

/// Moves them on by `seconds`, towards the plugin's levels. False where they stand still.
bool meters_follow(View *view, double seconds);

/// The levels. It covers their whole box and marks no spots, so it can be painted alone.
void meters_paint(View *view);

#endif
