// SPDX-License-Identifier: ISC
// What the editor draws of one layer by itself, and the work of making it. [not the UI thread]
#ifndef PINFOLD_UI_LAYER_PICTURE_H
#define PINFOLD_UI_LAYER_PICTURE_H

#include "sources.h"

#include <pinfold/analysis.h>

enum { WAVE_POINTS = 1 << 16, CURVE_POINTS = 400 };

#define RESPONSE_LOW_HZ 20.0F
#define RESPONSE_HIGH_HZ 20000.0F

typedef struct {
  uint32_t input, output; ///< Either may be PINFOLD_ALL.
} Selection;

typedef struct {
  size_t frames, points;
  float peak;
  float lowest[WAVE_POINTS], highest[WAVE_POINTS];
} Wave;

/// The file as it is, and with its reverb time. The rest of the shaping is drawn onto the second.
enum { WAVE_ORIGINAL, WAVE_TIMED, WAVE_COUNT };

/// The file as it is, and with its form: the shaping that remakes the filter, but for normalising.
enum { RESPONSE_ORIGINAL, RESPONSE_FORMED, RESPONSE_COUNT };

typedef struct {
  bool loaded, is_bank;
  PinfoldError error; ///< Why not, where a file is named.
  uint32_t file_rate, channels;
  PinfoldLayout layout;
  char format[64];
  size_t silence;         ///< The frames that trimming cuts.
  size_t onset;           ///< Those that `onset` cuts, once it has been on.
  size_t place, siblings; ///< In the folder, from 1; 0 where it is not there.
  PinfoldShaping timing;  ///< The reverb time of the second wave, before any stretch.
  float normalising_db;
  float response_db[RESPONSE_COUNT][CURVE_POINTS];
  float original_decay_db[CURVE_POINTS];
} LayerPicture;

/// What that was made from. Start it as zeros.
typedef struct {
  uint64_t stamp; ///< Changes with any of the files that `ir` was read from.
  PinfoldIr *ir;
  PinfoldFilter *timed, *formed;
  bool timed_is_new; ///< Since it was last traced.
} LayerCache;

/// Reads the layer's files if they are not those of `before`, or have changed. True if it did.
bool layer_reload(LayerCache *cache, LayerPicture *picture, const Sound *before, const Sound *sound,
                  unsigned layer);

/// Makes `formed` from `ir`. Where the shaping is refused, it stays as it was.
PinfoldStatus layer_form(LayerCache *cache, LayerPicture *picture, const PinfoldShaping *shaping,
                         PinfoldError *why);

/// Makes the waves and curves of the file, or else those of its form.
PinfoldStatus layer_trace(LayerCache *cache, LayerPicture *picture, Wave waves[WAVE_COUNT],
                          bool original, Selection paths, PinfoldError *why);

/// The reverb time alone, as it is before `shaping` stretches it.
PinfoldShaping shaping_timing(const PinfoldShaping *shaping);

void layer_cache_clear(LayerCache *cache);

/// The top of the frequency response at that rate.
float response_high_hz(uint32_t rate);

PinfoldStatus response_trace(const PinfoldFilter *filter, Selection paths,
                             float gains_db[CURVE_POINTS], PinfoldError *why);

/// Whether the two differ only in what is live.
bool same_form(const PinfoldShaping *a, const PinfoldShaping *b);

/// The part of `shaping` that is live, with normalising; or the rest, which is the form.
PinfoldShaping shaping_part(const PinfoldShaping *shaping, bool live);

#endif
