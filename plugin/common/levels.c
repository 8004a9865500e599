// SPDX-License-Identifier: ISC
#include "common/levels.h"

#define LEVEL                                                                                      \
  PINFOLD_PARAMETER_NUMBER, LEVEL_OFF_DB, LEVEL_MAXIMUM_DB, LEVEL_KNOB_MAXIMUM_DB, false, NULL

const PinfoldParameter level_dry = {
    "dry", "dry", "Dry", "dB", "The level of the input in the output; by default off", LEVEL};
const PinfoldParameter level_wet = {
    "wet", "wet", "Wet", "dB", "The level of the convolved signal; by default 0", LEVEL};
