// SPDX-License-Identifier: ISC
// What the pointer and the keyboard do to a control. [UI thread]
#ifndef PINFOLD_UI_CONTROLS_H
#define PINFOLD_UI_CONTROLS_H

#include "view.h"

// The id of each of their spots is a PortId, but for picking, where it is the choice.
extern const Gesture turning, entering, switching, unfolding, picking, dismissing;

/// What a control shows. Normalise stands for two ports, and Predelay for its note value too.
float control_shown(const Model *model, PortId id);

/// How many choices its menu has. A layer's channels are those of its file.
int control_choices(const View *view, PortId id);

void control_reset(View *view, const Spot *spot);

#endif
