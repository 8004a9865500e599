// SPDX-License-Identifier: ISC
// Puts responses of a bank into a recipe. [not audio]
#ifndef PINFOLD_IR_MOTION_USES_H
#define PINFOLD_IR_MOTION_USES_H

#include "ir/layouts/load_context.h"
#include "ir/motion/chooser.h"

/// The taps that are taken, against the motion's `still_after_ms`.
typedef enum { TAPS_ALL, TAPS_EARLY, TAPS_LATE } Portion;

/// A part for one of the recipe's inputs.
typedef struct {
  Part part;
  uint32_t input;
  uint32_t first_output; ///< That of the first receiver.
  Portion portion;
} Use;

/// Sorts the uses, and reads each source once, in the order of the file. Refuses at once what the
/// memory will not hold.
PinfoldStatus uses_write(const Load *load, Bank *bank, Use *uses, size_t count, PinfoldError *why);

#endif
