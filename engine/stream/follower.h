// SPDX-License-Identifier: ISC
// A convolver's part in a bank: it turns the engine's steering into a choice of rows, and has a
// fader for each level. For the one thread that runs the convolver.
#ifndef PINFOLD_STREAM_FOLLOWER_H
#define PINFOLD_STREAM_FOLLOWER_H

#include "lane/bank.h"
#include "stream/fader.h"
#include "stream/prepared.h"
#include "stream/steering.h"

typedef struct Follower Follower;

/// `prepared` and `steering` outlive it. NULL if there is no memory. [not audio]
Follower *follower_new(RowMap *map, const PreparedFilter *prepared, const PinfoldPlan *plan,
                       const Steering *steering);

/// NULL is ignored. [owner]
void follower_free(Follower *follower);

/// That of one of the prepared filter's tables.
Fader *follower_fader(const Follower *follower, uint32_t table);

/// Takes up what the steering says now.
void follower_steer(Follower *follower);

/// With nothing to be heard of the old choice, there is nothing to fade from.
void follower_skip(Follower *follower);

#endif
