// SPDX-License-Identifier: ISC
// The clips of one load: each is opened once, and held in memory where all of them fit.
#ifndef PINFOLD_IR_READERS_CLIP_CACHE_H
#define PINFOLD_IR_READERS_CLIP_CACHE_H

#include "ir/common/report.h"
#include "ir/readers/audio.h"

typedef struct {
  Clip **clips;
  size_t count;
  void *by_name;   ///< A tree of the same clips.
  uint64_t memory; ///< Bytes for samples.
  /// The part of a clip that was decoded last, where the clips do not fit.
  const Clip *window_clip;
  Region window_region;
  float *window;
  uint32_t last_channel; ///< The one that was last asked of the window.
} ClipCache;

/// Frees the clips.
void clip_cache_clear(ClipCache *cache);

/// The clip that was opened as `name`, or NULL.
Clip *clip_cache_find(const ClipCache *cache, const char *name);

/// Adds an empty clip for the caller to fill. With no `report`, it names no file.
PinfoldStatus clip_cache_add(ClipCache *cache, const char *name, const char *path, Report *report,
                             Clip **clip, PinfoldError *why);

/// Opens a file of audio, raw samples or text. Only text and MPEG are decoded at once.
PinfoldStatus clip_cache_open(ClipCache *cache, const char *name, const char *path,
                              PinfoldRawFormat raw_format, Report *report, Clip **clip,
                              PinfoldError *why);

/// Opens a file as `coding` says, which may differ from call to call.
PinfoldStatus clip_cache_open_coded(ClipCache *cache, const char *name, const char *path,
                                    const Coding *coding, Report *report, Clip **clip,
                                    PinfoldError *why);

/// Decodes every clip if they all fit, and otherwise checks that each is whole.
PinfoldStatus clip_cache_load(ClipCache *cache, PinfoldError *why);

/// Points to `frames` samples of one channel from `first`. They last until the next call.
PinfoldStatus clip_cache_samples(ClipCache *cache, const Clip *clip, uint32_t channel,
                                 uint64_t first, uint64_t frames, const float **samples,
                                 PinfoldError *why);

#endif
