// SPDX-License-Identifier: ISC
// From readings to the engine. [holding `work_lock`]
#ifndef PINFOLD_PLAYER_SOUNDING_H
#define PINFOLD_PLAYER_SOUNDING_H

#include "player/player.h"

/// A reading for each layer: the one that is played, or a fresh one.
typedef struct {
  const Reading *layers[PINFOLD_LAYERS];
} Readings;

/// Loads the readings with the controls of `wanted`, for periods of `block` frames. On failure the
/// old sound stays.
PinfoldStatus player_sound(PinfoldPlayer *player, const Readings *readings, const Wanted *wanted,
                           uint32_t block, PinfoldError *why);

/// Keeps up with the controls that act on the stream: makes room for them, and follows their
/// levels.
PinfoldStatus player_keep_up(PinfoldPlayer *player, const Wanted *wanted, PinfoldError *why);

#endif
