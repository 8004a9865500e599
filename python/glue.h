// SPDX-License-Identifier: ISC
// What the Python package calls beside libpinfold: the command's flags as keywords, and audio in
// numpy's strides. _library.py declares the same. Nothing here is for an audio thread.
#ifndef PINFOLD_PYTHON_GLUE_H
#define PINFOLD_PYTHON_GLUE_H

#include "common/flags.h"

#include <pinfold/pinfold.h>

typedef enum {
  KEYWORDS_OF_FILTER,
  KEYWORDS_OF_LAYER, ///< Each acts on the layer that was named last.
  KEYWORDS_OF_ENGINE,
} KeywordGroup;

typedef struct {
  const char *name, *help;
  FlagValue value;
} Keyword;

/// False past the group's last.
PINFOLD_API bool glue_keyword(KeywordGroup group, unsigned index, Keyword *keyword);

typedef struct {
  PinfoldFilter *filter; ///< The caller's reference.
  float dry, wet;
  char *warnings; ///< A line for each. Release it with free.
  bool has_directions;
} LoadedFilter;

/// `words` are names and values in turn, up to a NULL: "ir", "then", "blend", "rate", "inputs",
/// "first-output", "output-count", and the keywords of the filter and its layers.
PINFOLD_API PinfoldStatus glue_load(const char *const *words, bool moves, LoadedFilter *loaded,
                                    PinfoldError *why);

/// The same for the engine's keywords.
PinfoldStatus read_settings(const char *const *words, PinfoldSettings *settings, PinfoldError *why);

/// About how long the CPU takes for so many frames through `filter`.
PINFOLD_API double glue_cpu_seconds(const PinfoldFilter *filter, size_t frames);

/// An engine, with room to bring audio into its order and back.
typedef struct Stream Stream;

PINFOLD_API PinfoldStatus glue_stream_new(const PinfoldFilter *like, Stream **stream,
                                          PinfoldEngine **engine, PinfoldError *why);
PINFOLD_API void glue_stream_free(Stream *stream);

/// `words` are the engine's keywords, as for glue_load.
PINFOLD_API PinfoldStatus glue_stream_load(Stream *stream, PinfoldFilter *filter,
                                           const char *const *words, PinfoldError *why);

PINFOLD_API void glue_stream_reset(Stream *stream);

typedef struct {
  const char *data;
  size_t frames;
  ptrdiff_t frame_stride, channel_stride; ///< In bytes.
  bool is_double;
} Signal;

/// Writes `frames` interleaved frames. Silence follows the end of `in`. It fails if a part of the
/// convolution was lost.
PINFOLD_API PinfoldStatus glue_stream_process(Stream *stream, const Signal *in, float *out,
                                              size_t frames, uint64_t *bad_samples,
                                              PinfoldError *why);

typedef struct {
  const char *backend;
  uint32_t block, latency;
  PinfoldError reason;
} StreamPlan;

PINFOLD_API void glue_stream_plan(Stream *stream, StreamPlan *plan);

#endif
