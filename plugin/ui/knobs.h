// SPDX-License-Identifier: ISC
// The knob, switch or chooser of a port. [UI thread]
#ifndef PINFOLD_UI_KNOBS_H
#define PINFOLD_UI_KNOBS_H

#include "view.h"

/// With `label` above it and its value below.
void knob_paint(View *view, Box box, PortId id, const char *label, double radius);

/// A small one, with its value at its right.
void small_knob_paint(View *view, Box row, PortId id, Colour colour);

/// The value alone, which a click turns into a field.
void value_paint(View *view, Box box, PortId id, Align align);

void choice_paint(View *view, Box box, PortId id);

/// It is cut from the right of a panel's heading, and a switch from the left.
void chooser_paint(View *view, Box *heading, PortId id, const char *label);
void switch_paint(View *view, Box *heading, PortId id);

void power_paint(View *view, Box box);

/// The choices of the chooser that is open, if any.
void menu_paint(View *view);

#endif
