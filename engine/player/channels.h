// SPDX-License-Identifier: ISC
// A gain, a mute and a peak meter for each input and output.
#ifndef PINFOLD_PLAYER_CHANNELS_H
#define PINFOLD_PLAYER_CHANNELS_H

#include "stream/glide.h"

#include <pinfold/player.h>

#include <stdatomic.h>

typedef struct {
  _Atomic float gain, peak;
  atomic_bool is_muted;
  Glide glide; ///< [audio thread]
} Channel;

typedef struct Channels Channels;

/// NULL if there is no memory. [not audio]
Channels *channels_new(uint32_t inputs, uint32_t outputs, uint32_t rate);

/// NULL is ignored. [owner]
void channels_free(Channels *channels);

/// NULL if there is no such channel, or `channels` is NULL. [any thread]
Channel *channels_find(Channels *channels, PinfoldSide side, uint32_t channel);

/// As pinfold_process, between the gains. If it `is_first`, they do not glide. [audio thread]
void channels_process(Channels *channels, PinfoldEngine *engine, const float *const *in,
                      float *const *out, size_t frames, bool is_first);

#endif
