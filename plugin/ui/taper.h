// SPDX-License-Identifier: ISC
// How a control's values lie along its knob, and how they read. [any thread]
#ifndef PINFOLD_UI_TAPER_H
#define PINFOLD_UI_TAPER_H

#include "common/ports.h"
#include "text.h"

/// From 0 to 1.
double control_position(PortId id, float value);

/// The reverse, rounded to what is worth showing.
float control_value(PortId id, double position, bool fine);

/// The value after `steps` clicks of the wheel.
float control_step(PortId id, float value, int steps, bool fine);

/// With its unit, or a word such as "Off".
Words control_text(PortId id, float value);

/// The reverse. A number out of range is held to it.
bool control_parse(PortId id, const char *text, float *value);

#endif
