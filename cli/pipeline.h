// SPDX-License-Identifier: ISC
// Streams an input through an engine to an output, reading and writing while it convolves.
#ifndef PINFOLD_CLI_PIPELINE_H
#define PINFOLD_CLI_PIPELINE_H

#include "input.h"
#include "output.h"
#include "trajectory.h"

#include <pinfold/engine.h>

typedef struct {
  Input *input;
  Output *output;
  PinfoldEngine *engine;
  uint32_t block;   ///< The frames in each call of the engine.
  uint32_t latency; ///< Frames to drop from the start.
  uint64_t tail;    ///< Frames to write past the end of the input.
  Playhead *playhead;
  bool has_threads; ///< Reading and writing each get one.
  bool progress;
} PipelineJob;

/// [main thread]
bool pipeline_run(const PipelineJob *job);

#endif
