// SPDX-License-Identifier: ISC
// The SoundScape Renderer's banks: left and right ear for each of evenly spaced angles, which start
// ahead and go to the left. They are the head's in the brs layout, and the source's in hrir-ring.
// Each file is an emitter. [not audio]
#ifndef PINFOLD_IR_MOTION_RING_H
#define PINFOLD_IR_MOTION_RING_H

#include "ir/layouts/load_context.h"
#include "ir/motion/bank.h"

/// Whether the options have one of those layouts.
bool ring_is_named(const PinfoldIrOptions *options);

PinfoldStatus ring_open(const Load *load, Bank *bank, PinfoldError *why);

#endif
