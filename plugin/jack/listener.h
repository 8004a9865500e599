// SPDX-License-Identifier: ISC
// The listener and the sources, as flags, OSC and a tracker have placed them. [main thread]
#ifndef PINFOLD_JACK_LISTENER_H
#define PINFOLD_JACK_LISTENER_H

#include "common/tracker.h"

#include <pinfold/bank.h>

typedef struct {
  PinfoldEngine *engine;
  uint32_t inputs;
  PinfoldMotion given; ///< Its `directions` count only where `is_aimed`.
  bool has_moved, is_aimed[PINFOLD_MAX_CHANNELS];
  uint32_t sets[PINFOLD_MAX_CHANNELS]; ///< 0: the input goes by the listener.
  Tracker tracker;
  Centre centre;
} Listener;

/// Steers this engine from now on, and tells it all that an earlier one was told.
void listener_attach(Listener *listener, PinfoldEngine *engine, uint32_t inputs);

/// Makes the pose and the position of `given` heard.
void listener_move(Listener *listener);

void listener_recentre(Listener *listener);

void listener_aim(Listener *listener, uint32_t input, PinfoldDirection direction);

void listener_choose(Listener *listener, uint32_t input, uint32_t set);

/// As tracker_take.
bool listener_track(Listener *listener, char *packet, size_t size);

/// The pose that is heard.
PinfoldPose listener_pose(const Listener *listener);

#endif
