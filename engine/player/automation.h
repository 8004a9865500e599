// SPDX-License-Identifier: ISC
// Paces the controls of a live player, by frames of audio so that each export is the same.
// [audio thread]
#ifndef PINFOLD_PLAYER_AUTOMATION_H
#define PINFOLD_PLAYER_AUTOMATION_H

#include "player/player.h"

/// Passes on what has waited long enough, before a call of `frames` frames.
void automation_advance(PinfoldPlayer *player, size_t frames);

/// Passes on all that waits, and starts the pacing afresh.
void automation_restart(PinfoldPlayer *player);

/// Gives the engine the controls that act on the stream, as work may have made room for them.
void automation_apply(PinfoldPlayer *player);

#endif
