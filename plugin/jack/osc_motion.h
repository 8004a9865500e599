// SPDX-License-Identifier: ISC
// The OSC messages that move the listener and the sources. Each gives false if there is no such
// name. [main thread]
#ifndef PINFOLD_JACK_OSC_MOTION_H
#define PINFOLD_JACK_OSC_MOTION_H

#include "osc_call.h"

bool osc_move_listener(const Call *call, const char *name);

/// For the inputs from `first`, and before `end`.
bool osc_move_inputs(const Call *call, const char *name, uint32_t first, uint32_t end);

#endif
