// SPDX-License-Identifier: ISC
// The one table of shaping parameters, from which flags, ports and knobs are made.
#ifndef PINFOLD_IR_SHAPING_PARAMETERS_H
#define PINFOLD_IR_SHAPING_PARAMETERS_H

#include <pinfold/shaping.h>

/// Refuses a field that is out of its range.
PinfoldStatus shaping_check(const PinfoldShaping *shaping, PinfoldError *why);

/// Reads a value in the parameter's range, as pinfold_shaping_parse does.
PinfoldStatus parameter_parse(const PinfoldParameter *parameter, const char *text, float *value,
                              PinfoldError *why);

#endif
