// SPDX-License-Identifier: ISC
// Everything that the editor draws of an impulse response, and the work of making it.
#ifndef PINFOLD_UI_PICTURE_H
#define PINFOLD_UI_PICTURE_H

#include "model.h"

#include <pinfold/analysis.h>

enum { WAVE_POINTS = 1 << 16, CURVE_POINTS = 400 };

#define RESPONSE_LOW_HZ 20.0F
#define RESPONSE_HIGH_HZ 20000.0F

typedef struct {
  uint32_t input, output; ///< Either may be PINFOLD_ALL.
} Selection;

typedef struct {
  size_t frames, points;
  float lowest[WAVE_POINTS], highest[WAVE_POINTS];
  float decay_db[CURVE_POINTS]; ///< Over `frames`.
  float response_db[CURVE_POINTS];
} Curves;

typedef struct {
  bool loaded;
  PinfoldError error; ///< Why not, where a file is named.
  uint32_t rate, file_rate, channels, paths;
  PinfoldLayout layout;
  char format[64];
  size_t silence;         ///< The frames that trimming cuts.
  size_t onset;           ///< Those that `onset` cuts, once it has been on.
  size_t place, siblings; ///< In the folder, from 1; 0 where it is not there.
  size_t partner_count;   ///< Of a set that would load and is not loaded; else 0.
  char partners[PINFOLD_PLAYER_FILES][PATH_MAX];
  float response_high_hz;
  Selection selection;
  PinfoldShaping shaping;
  Curves original;
  Curves shaped; ///< Its waveform is without gain and normalising, to lie over the original's.
  PinfoldAnalysis analysis;
  float levels_db[PLUGIN_MAX_CHANNELS * PLUGIN_MAX_CHANNELS]; ///< As pinfold_path_levels.
} Picture;

typedef struct {
  const PluginInfo *plugin;
  Sources sources;
  PinfoldControls controls;
  Selection selection;
} PictureRequest;

/// A picture with what it was made from, so that only what has changed is done again. Start it as
/// zeros.
typedef struct {
  Picture picture;
  PictureRequest request;
  uint64_t stamp; ///< Changes with any of the files that `ir` was read from.
  PinfoldIr *ir;
  PinfoldFilter *unlevelled, *shaped;
} PictureCache;

/// Brings the picture up to date. False if it was so already. [not the UI thread: it reads files]
bool picture_cache_update(PictureCache *cache, const PictureRequest *request);
void picture_cache_clear(PictureCache *cache);

#endif
