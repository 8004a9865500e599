// SPDX-License-Identifier: ISC
// The row map of a bank from files, which asks a chooser. [not audio]
#ifndef PINFOLD_IR_MOTION_MOVER_H
#define PINFOLD_IR_MOTION_MOVER_H

#include "ir/motion/chooser.h"
#include "lane/row_map.h"

/// A set has a row for each emitter, or if `parallel` for each input.
typedef struct {
  RowMap map;
  Bank bank; ///< Only its geometry.
  Chooser *chooser;
  uint32_t own_inputs; ///< The stream's further ones are silent.
  bool parallel;
} Mover;

/// For a stream of `inputs`. It has one reference, and no still rows. NULL for want of memory.
Mover *mover_new(const Bank *bank, bool directed, bool parallel, const PinfoldMotion *start,
                 uint32_t own_inputs, uint32_t inputs);

/// [any thread]
static inline uint32_t mover_rows_in_set(const Mover *mover) {
  return mover->parallel ? mover->own_inputs : mover->bank.emitters;
}

#endif
