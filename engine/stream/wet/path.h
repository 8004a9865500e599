// SPDX-License-Identifier: ISC
// The wet signal's way from the convolvers' layers to the outputs, with controls that glide.
// For the audio thread, but where it says.
#ifndef PINFOLD_STREAM_WET_PATH_H
#define PINFOLD_STREAM_WET_PATH_H

#include "stream/wet/settings.h"

typedef struct WetPath WetPath;

/// There is a bus for each layer, and one on which the dry signal goes through a fade beside them.
enum { DRY_BUS = PINFOLD_LAYERS, BUSES, BUS_FRAMES = 4096 };
/// Each bus has a side for the convolver that sounds, and one for the one that fades in.
typedef enum { SIDE_CURRENT, SIDE_INCOMING } Side;

/// It glides to `settings` from ones that change nothing. NULL if there is no memory. [not audio]
WetPath *wet_path_new(uint32_t outputs, uint32_t rate, const WetSettings *settings);

/// NULL is ignored. [owner]
void wet_path_free(WetPath *path);

/// Makes room for these settings and layers. [not audio, one at a time]
bool wet_path_reserve(WetPath *path, const WetSettings *settings, uint32_t layers);

/// Whether there is room for the settings. Until there is, delays stay as they are. [any thread]
bool wet_path_has_room(const WetPath *path, const WetSettings *settings);

void wet_path_set(WetPath *path, const WetSettings *settings);

/// Whether it would do nothing to a lone first layer. If so, it need not be run.
bool wet_path_is_idle(const WetPath *path);

/// Says that the next chunk does not follow the last: one has gone past it, or the stream is reset.
void wet_path_interrupt(WetPath *path);

/// Whether nothing is left in it of the sound so far.
bool wet_path_is_at_rest(const WetPath *path);

/// A pointer for each output.
float *const *wet_path_bus(const WetPath *path, uint32_t bus, Side side);

typedef struct {
  uint32_t filled;  ///< A bit for each layer whose bus holds the chunk.
  uint32_t present; ///< And for each layer of the newest convolver.
  bool follows_silence;
  uint32_t frames;
} WetChunk;

/// Takes the layers from the current side of their buses to `out`.
void wet_path_run(WetPath *path, const WetChunk *chunk, float *const *out);

#endif
