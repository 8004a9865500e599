// SPDX-License-Identifier: ISC
#ifndef PINFOLD_IR_MOTION_FIELDS_H
#define PINFOLD_IR_MOTION_FIELDS_H

#include <pinfold/motion.h>

/// Refuses what pinfold_motion_parse would not have written. [not audio]
PinfoldStatus motion_check(const PinfoldMotion *motion, PinfoldError *why);

/// Whether a field is not at its default. [any thread]
bool motion_is_given(const PinfoldMotion *motion, PinfoldMotionId id);

#endif
