// SPDX-License-Identifier: ISC
// Where a SOFA file's listener, emitters and ears are. Failures go to `file`. [not audio]
#ifndef PINFOLD_IR_MOTION_SOFA_GEOMETRY_H
#define PINFOLD_IR_MOTION_SOFA_GEOMETRY_H

#include "ir/motion/bank.h"
#include "ir/motion/sofa_table.h"

/// Sets the listeners and the sources of a bank that has the file's `sizes`.
void sofa_place(HdfFile *file, Dimensions sizes, Bank *bank);

/// Whether the file puts the first of its two receivers on the right, and the second on the left.
bool sofa_has_right_ear_first(HdfFile *file, Dimensions sizes);

#endif
