// SPDX-License-Identifier: ISC
// The plugin's readings, slowed to where the eye can follow them. [UI thread]
#ifndef PINFOLD_UI_METERS_H
#define PINFOLD_UI_METERS_H

#include "lettering.h"

typedef struct {
  double shown_db, held_db, held_until;
} Meter;

typedef struct {
  double call_us, load_percent;
} CallLoad;

typedef struct {
  Box box;
  Meter in, out;
  CallLoad shown, worst; ///< The worst is gathered until it is shown, twice a second.
  double load_due;
} Meters;

void meters_init(Meters *meters);

/// Moves them on by `seconds`, towards the ports' `values`. False where they stand still.
bool meters_follow(Meters *meters, const float *values, double now, double seconds);

/// The levels. It covers their whole box and marks no spots, so it can be painted alone.
void meters_paint(const Meters *meters, Painter *painter, const float *values);

#endif
