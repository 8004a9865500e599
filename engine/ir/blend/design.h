// SPDX-License-Identifier: ISC
// From the controls' units to those of the wet path. [any thread]
#ifndef PINFOLD_IR_BLEND_DESIGN_H
#define PINFOLD_IR_BLEND_DESIGN_H

#include "stream/wet/settings.h"

/// The fields that pinfold_shaping_is_live names, or all the others; the rest are zero.
PinfoldShaping shaping_part(const PinfoldShaping *shaping, bool live);

/// All but the shaping's gain.
WetSettings wet_design(const PinfoldShaping *shaping, const PinfoldLive *live, uint32_t rate);

#endif
