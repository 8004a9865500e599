// SPDX-License-Identifier: ISC
// The fixed filter that a bank gives a listener who stands still. [not audio]
#ifndef PINFOLD_IR_MOTION_STILL_H
#define PINFOLD_IR_MOTION_STILL_H

#include "ir/layouts/load_context.h"
#include "ir/motion/pattern.h"
#include "ir/motion/ring.h"
#include "ir/motion/sofa.h"

/// The bank must be closed, also on failure. `load` must outlast it.
typedef PinfoldStatus BankOpener(const Load *load, Bank *bank, PinfoldError *why);

/// Writes the recipe for the options' motion, and describes the bank in the report.
PinfoldStatus still_read(const Load *load, BankOpener *open, PinfoldError *why);

/// For a load that met no bank: warns of each field of the options' motion that was given.
void still_warn_without_bank(const Load *load);

#endif
