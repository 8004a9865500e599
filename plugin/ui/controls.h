// SPDX-License-Identifier: ISC
// What the pointer and the keyboard do to a control. [UI thread]
#ifndef PINFOLD_UI_CONTROLS_H
#define PINFOLD_UI_CONTROLS_H

#include "view.h"

// The id of each of their spots is a PortId, but for picking, where it is the choice.
extern const Gesture turning, entering, switching, unfolding, picking, dismissing;

void control_reset(View *view, const Spot *spot);

/// A press elsewhere ends typing, and moves the focus.
void controls_before_press(View *view, const Spot *spot);
void controls_blur(View *view);

/// Takes a key or a paste. False where it is not for a control.
bool controls_key(View *view, const Event *event);

#endif
