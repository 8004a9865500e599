// SPDX-License-Identifier: ISC
// The levels of the dry and the wet signal, for flags, ports and OSC alike. [any thread]
#ifndef PINFOLD_COMMON_LEVELS_H
#define PINFOLD_COMMON_LEVELS_H

#include <pinfold/shaping.h>

/// At this level and below, a dry or wet port is off and the meters show silence. Flags and OSC
/// take any lower level as it is.
#define LEVEL_OFF_DB (-60.0F)
#define LEVEL_KNOB_MAXIMUM_DB 20.0F
#define LEVEL_MAXIMUM_DB 24.0F

extern const PinfoldParameter level_dry, level_wet;

#endif
