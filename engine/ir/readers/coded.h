// SPDX-License-Identifier: ISC
// Coefficients that a configuration describes: their format, and which part of the file they are.
#ifndef PINFOLD_IR_READERS_CODED_H
#define PINFOLD_IR_READERS_CODED_H

#include "ir/common/report.h"
#include "ir/readers/clip.h"

/// Sets the format from its name in CamillaDSP or BruteFIR, in any case. False if it has none.
bool coding_parse(const char *name, Coding *coding);

/// Fills the clip as its `coding` says.
PinfoldStatus coded_read(Clip *clip, Report *report, PinfoldError *why);

#endif
