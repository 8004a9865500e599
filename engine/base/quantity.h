// SPDX-License-Identifier: ISC
// Numbers with units, read the same in any locale that the host has set. [not audio]
#ifndef PINFOLD_BASE_QUANTITY_H
#define PINFOLD_BASE_QUANTITY_H

#include <stdbool.h>

/// As strtod in the C locale.
double quantity_number(const char *text, const char **end);

/// Reads all of `text` as a number of `unit`, which may be "". The unit may follow in any letter
/// case, or a multiple of it: s for ms, k or kHz for Hz, M, G or GB for MB. NaN is no number.
bool quantity_parse(const char *text, const char *unit, double *value);

#endif
