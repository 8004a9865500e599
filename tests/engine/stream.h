// SPDX-License-Identifier: ISC
// A host for one engine, which records all that goes in and comes out. Every call is watched for
// allocations, locks and writes past a buffer.
#ifndef PINFOLD_TESTS_STREAM_H
#define PINFOLD_TESTS_STREAM_H

#include "engine/matrix.h"
#include "engine/suite.h"

/// As a call size: each call has another, among them 0, 1, 37 and 1152.
#define CHANGING 0u

typedef enum {
  BUFFERS_APART,
  BUFFERS_IN_PLACE, ///< Output c is input c.
  BUFFERS_CROSSED,  ///< The outputs are the inputs in reverse order.
} Buffers;

typedef struct {
  // A case may change these at any time.
  PinfoldSettings settings;
  uint32_t call; ///< Frames in each call.
  Buffers buffers;
  bool paced;     ///< Calls come no faster than a sound card would make them.
  char label[96]; ///< Printed with each failure.

  PinfoldEngine *engine;
  TestAudio input, output; ///< Their `frames` is how much was fed.
  size_t done;             ///< Frames that were processed.
  TestAudio missed;        ///< 1 for each frame of a call that counted a miss.
  double call_seconds;     ///< How long the latest call took.
  size_t capacity;
  TestAudio scratch; ///< What the engine is handed.
  TestRandom random;
  double due;
  char description[1536];
} Stream;

/// Makes an engine of the matrix's shape, with the suite's settings and calls of `block` frames.
Stream stream_new(const Matrix *shape, uint32_t block);

/// The same, with the matrix loaded.
Stream stream_of(const Matrix *matrix, uint32_t block);

void stream_free(Stream *stream);

/// Loads a matrix, or silence for NULL. Gives up the case if that fails.
void stream_load(Stream *stream, const Matrix *matrix);

/// Loads on another thread while it plays at a sound card's pace, and on until the fade has ended.
PinfoldStatus stream_load_while_playing(Stream *stream, const Matrix *matrix);

/// Appends noise of peak `level` to the input, and returns the frame at which it begins.
size_t stream_feed(Stream *stream, size_t frames, float level);

/// Processes all that was fed.
void stream_process(Stream *stream);

/// Feeds and processes noise, or silence.
void stream_play(Stream *stream, size_t frames);
void stream_rest(Stream *stream, size_t frames);

/// Plays, at a sound card's pace, until the condition holds. Fails after half a minute.
bool stream_play_until(Stream *stream, bool (*condition)(Stream *stream), const char *what);

/// Plays until no fade is waiting or under way.
bool stream_settle(Stream *stream);

/// Forgets the recording. What follows can be compared once the filter has forgotten it too.
void stream_forget(Stream *stream);

/// Resets the engine, and forgets the recording.
void stream_reset(Stream *stream);

PinfoldStats stream_stats(const Stream *stream);
PinfoldPlan stream_plan(const Stream *stream);

/// The label, settings, counters and plan, for a failure's message. It lasts until the next call.
const char *stream_describe(Stream *stream);

/// What the matrix makes of the input so far, delayed by the reported latency.
TestReference stream_reference(const Stream *stream, const Matrix *matrix);

/// One output of a stream's recording and of a matrix, to be compared on its own.
typedef struct {
  Stream stream;
  Matrix matrix;
} Row;

Row stream_row(const Stream *stream, const Matrix *matrix, uint32_t output);
void row_free(Row *row);

/// The most error that is allowed, in dB.
static inline double stream_limit(const Stream *stream) {
  return stream->input.channels > 8 ? -105 : -120;
}

/// The output from frame `first` up to `end` is `expected`.
bool expect_frames(Stream *stream, const TestReference *expected, size_t first, size_t end);

/// The output from frame `first` on is the input through the matrix.
bool expect_exact_from(Stream *stream, const Matrix *matrix, size_t first);

/// Every call that counted no miss is exact. The others are overwritten in the recording.
bool expect_exact_unless_missed(Stream *stream, const Matrix *matrix);

/// The back end and timing are those that were asked for, and nothing was missed.
bool expect_healthy(Stream *stream);

/// Both, for the whole stream.
bool expect_exact(Stream *stream, const Matrix *matrix);

/// Expects the whole stream to be exact and healthy, and frees both.
void finish_exact(Stream *stream, Matrix *matrix);

/// The output from frame `first` on is zeros.
bool expect_silence_from(Stream *stream, size_t first);

#endif
