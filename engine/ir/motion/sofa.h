// SPDX-License-Identifier: ISC
// Virtual loudspeakers from a SOFA file.
#ifndef PINFOLD_IR_MOTION_SOFA_H
#define PINFOLD_IR_MOTION_SOFA_H

#include "ir/layouts/load_context.h"

PinfoldStatus sofa_read(const Load *load, PinfoldError *why);

#endif
