// SPDX-License-Identifier: ISC
// A SOFA file (AES69) of impulse responses as a bank, with a set for each measurement. [not audio]
#ifndef PINFOLD_IR_MOTION_SOFA_H
#define PINFOLD_IR_MOTION_SOFA_H

#include "ir/layouts/load_context.h"
#include "ir/motion/bank.h"

PinfoldStatus sofa_open(const Load *load, Bank *bank, PinfoldError *why);

#endif
