// SPDX-License-Identifier: ISC
// Coefficients as text: a column, a row, or columns side by side, under a title or a header.
#ifndef PINFOLD_IR_READERS_COEFFICIENTS_H
#define PINFOLD_IR_READERS_COEFFICIENTS_H

#include "ir/common/report.h"
#include "ir/readers/clip.h"

/// Fills the clip from `text`, which it overwrites.
PinfoldStatus coefficients_parse(Clip *clip, char *text, Report *report, PinfoldError *why);

#endif
