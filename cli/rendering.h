// SPDX-License-Identifier: ISC
// One file after another, through the same engine as live audio. [main thread]
#ifndef PINFOLD_CLI_RENDERING_H
#define PINFOLD_CLI_RENDERING_H

#include "loaded.h"
#include "output.h"
#include "trajectory.h"

typedef struct {
  Options options;
  unsigned type, format;
  bool no_tail, quiet;
  bool is_batch; ///< Other files keep the other cores busy, and progress is shown for all.
  RawSamples raw;
  const char *motion_path; ///< Or NULL.
  Trajectory trajectory;
} RenderFlags;

typedef struct {
  const char *input;
  const char *filter; ///< NULL: as the flags say.
  const char *output;
} RenderFiles;

#define UNKNOWN_TYPE "%s: name it .wav, .flac, .aiff, .rf64 or .raw, or give --type"

/// It keeps a filter for as long as the files that follow need the same.
typedef struct Rendering Rendering;

/// NULL after reporting why not.
Rendering *rendering_new(const RenderFlags *flags);

bool rendering_run(Rendering *rendering, const RenderFiles *files);

/// Only loads the filter that those files would get. NULL on failure, and for an input that can be
/// read only once.
const Loaded *rendering_load(Rendering *rendering, const RenderFiles *files);

/// NULL is ignored.
void rendering_free(Rendering *rendering);

#endif
