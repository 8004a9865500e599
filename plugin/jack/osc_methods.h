// SPDX-License-Identifier: ISC
// What each OSC address does. [main thread]
#ifndef PINFOLD_JACK_OSC_METHODS_H
#define PINFOLD_JACK_OSC_METHODS_H

#include "osc_call.h"

/// Carries out the call, or warns why not.
void osc_carry_out(const Call *call);

#endif
