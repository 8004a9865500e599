// SPDX-License-Identifier: ISC
// The audio that render writes. [main thread; output_write from one thread at a time]
#ifndef PINFOLD_CLI_OUTPUT_H
#define PINFOLD_CLI_OUTPUT_H

#include "common/sample_format.h"
#include "common/target.h"
#include "tags.h"

#include <stddef.h>
#include <stdint.h>

#define OUTPUT_TYPES "auto|wav|rf64|flac|aiff|raw"
typedef enum { TYPE_AUTO, TYPE_WAV, TYPE_RF64, TYPE_FLAC, TYPE_AIFF, TYPE_RAW } OutputType;

typedef struct {
  OutputType type; ///< Not auto.
  SampleFormat format;
  uint32_t channels, rate;
  uint64_t frames;   ///< Or UNKNOWN_FRAMES.
  uint32_t speakers; ///< A channel mask, or 0.
  bool ambisonic;
  bool durable; ///< Reach the disk before replacing the old file.
} OutputSpec;

typedef struct {
  OutputSpec spec;
  Target target;
  Tags tags;
  SNDFILE *file;
  uint64_t frames_written;
  uint64_t clipped; ///< Samples.
  float peak;       ///< Measured for integer formats only.
  int64_t position; ///< In the encoder's bytes.
  int64_t end;
  int error; ///< The errno of a write.
} Output;

/// The type that a name asks for: WAV if it has no extension, auto if that is unknown.
OutputType output_type_of(const char *path);

/// "-" is standard output. It takes the tags of `source`. The Output must not move afterwards.
bool output_open(Output *output, const char *path, const OutputSpec *spec, Sound *source);

/// Writes interleaved frames.
bool output_write(Output *output, const float *samples, size_t frames);

/// With `keep`, finishes the file and warns of clipping and of lost tags. Without, an earlier file
/// stays.
bool output_close(Output *output, bool keep);

#endif
