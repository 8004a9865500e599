// SPDX-License-Identifier: ISC
// Which sets of a bank an input takes, for a pose, a position and a direction.
//
// Where the listener is the same in every set, an input is a direction. The pose turns that, and it
// takes the source that is heard from there. Where the listener turns or walks, an input is one of
// the room's sources, and the pose and the position pick among the sets that hold it.
#ifndef PINFOLD_IR_MOTION_CHOOSER_H
#define PINFOLD_IR_MOTION_CHOOSER_H

#include "ir/motion/bank.h"

#include <pinfold/motion.h>

#define MAX_MIXED_SETS 4u

typedef struct {
  uint32_t set, emitter;
  float weight;
} Part;

typedef struct {
  uint32_t count;
  Part parts[MAX_MIXED_SETS];     ///< The heaviest first.
  Vector aim;                     ///< The direction of the source, or else of the view, as asked.
  double degrees_off, metres_off; ///< How far the parts are from what was asked.
} Choice;

typedef struct Chooser Chooser;

/// The number of the room's sources: the emitters, times the places that they stood at in turn.
/// 0 if inputs can only be directions. [not audio]
uint32_t chooser_count_sources(const Bank *bank);

/// If `directed`, inputs will have directions, and otherwise they are the room's sources in order.
/// `bank` must outlast the chooser. NULL for want of memory. [not audio]
Chooser *chooser_new(const Bank *bank, bool directed);

/// NULL is ignored. [not audio]
void chooser_free(Chooser *chooser);

/// `motion->set` must be in the bank. [any thread]
PINFOLD_REALTIME void chooser_pick(const Chooser *chooser, const PinfoldMotion *motion,
                                   uint32_t input, Choice *choice);

#endif
