// SPDX-License-Identifier: ISC
// A bank of files that are named with $yaw$ or $set$. Each set is read as the same files would be
// without the pattern, in any layout. [not audio]
#ifndef PINFOLD_IR_MOTION_PATTERN_H
#define PINFOLD_IR_MOTION_PATTERN_H

#include "ir/layouts/load_context.h"
#include "ir/motion/bank.h"

/// Whether a file of the options has such a name.
bool pattern_is_named(const PinfoldIrOptions *options);

PinfoldStatus pattern_open(const Load *load, Bank *bank, PinfoldError *why);

#endif
