// SPDX-License-Identifier: ISC
// Compares what a stream recorded with the reference.
#include "engine/stream.h"

#include "support/require.h"

#include <stdlib.h>
#include <string.h>

TestReference stream_reference(const Stream *stream, const Matrix *matrix) {
  const TestReference reference = test_reference(&stream->input, matrix->paths, matrix->path_count,
                                                 matrix->outputs, stream->done);
  const size_t latency = stream_stats(stream).latency;
  const size_t delay = latency < reference.frames ? latency : reference.frames;
  for (uint32_t c = 0; c < reference.channels; ++c) {
    double *samples = reference.samples[c];
    memmove(samples + delay, samples, (reference.frames - delay) * sizeof *samples);
    memset(samples, 0, delay * sizeof *samples);
  }
  return reference;
}

Row stream_row(const Stream *stream, const Matrix *matrix, uint32_t output) {
  Row row = {*stream, {.outputs = 1, .paths = test_zeros(matrix->inputs, sizeof(TestPath))}};
  row.stream.output.channels = 1;
  row.stream.output.samples += output;
  for (const TestPath *path = matrix->paths; path < matrix->paths + matrix->path_count; ++path) {
    if (path->output == output) {
      row.matrix.paths[row.matrix.path_count++] =
          (TestPath){path->input, 0, path->taps, path->length};
    }
  }
  return row;
}

void row_free(Row *row) {
  free(row->matrix.paths);
}

bool expect_frames(Stream *stream, const TestReference *expected, size_t first, size_t end) {
  const TestDifference found = test_difference(&stream->output, expected, 0, first, end);
  const size_t frame = found.first_bad_frame < end ? found.first_bad_frame : first;
  const uint32_t channel = found.first_bad_channel;
  return check(found.error_db <= stream_limit(stream),
               "error of %.1f dB in frames %zu to %zu; bad from frame %td (output %u is %.7g, not "
               "%.7g) to %zu\n    %s",
               found.error_db, first, end, (ptrdiff_t)found.first_bad_frame, channel,
               stream->output.samples[channel][frame], expected->samples[channel][frame],
               found.last_bad_frame, stream_describe(stream));
}

bool expect_exact_from(Stream *stream, const Matrix *matrix, size_t first) {
  TestReference expected = stream_reference(stream, matrix);
  const bool exact = expect_frames(stream, &expected, first, stream->done);
  test_reference_free(&expected);
  return exact;
}

bool expect_exact_unless_missed(Stream *stream, const Matrix *matrix) {
  TestReference expected = stream_reference(stream, matrix);
  for (size_t f = 0; f < stream->done; ++f) {
    for (uint32_t c = 0; c < expected.channels && stream->missed.samples[0][f] != 0; ++c) {
      expected.samples[c][f] = stream->output.samples[c][f] = 0;
    }
  }
  // A long stream would hide one wrong block, so it is compared a second at a time.
  bool exact = true;
  for (size_t first = 0; first < stream->done && exact; first += RATE) {
    const size_t end = first + 2 * RATE > stream->done ? stream->done : first + RATE;
    exact = expect_frames(stream, &expected, first, end);
  }
  test_reference_free(&expected);
  return exact;
}

bool expect_healthy(Stream *stream) {
  const PinfoldStats stats = stream_stats(stream);
  const PinfoldSettings *asked = &stream->settings;
  const bool pipelined = asked->timing == PINFOLD_TIMING_PIPELINED;
  // The latency stays when the period changes, and may then be too short to pipeline in.
  const bool any_timing = asked->timing == PINFOLD_TIMING_AUTO ||
                          (pipelined && stream_plan(stream).block != asked->block);
  return check(stats.backend == asked->backend && (any_timing || stats.timing == asked->timing) &&
                   stats.health == PINFOLD_HEALTH_OK && stats.misses == 0 &&
                   (stats.latency > 0) == pipelined,
               "the stream does not run as it was asked to\n    %s", stream_describe(stream));
}

bool expect_exact(Stream *stream, const Matrix *matrix) {
  return expect_exact_from(stream, matrix, 0) && expect_healthy(stream);
}

void finish_exact(Stream *stream, Matrix *matrix) {
  expect_exact(stream, matrix);
  stream_free(stream);
  matrix_free(matrix);
}

bool expect_silence_from(Stream *stream, size_t first) {
  for (size_t f = first; f < stream->done; ++f) {
    for (uint32_t c = 0; c < stream->output.channels; ++c) {
      const float sample = stream->output.samples[c][f];
      if (!check(sample == 0, "output %u is %g at frame %zu, not zero\n    %s", c, sample, f,
                 stream_describe(stream))) {
        return false;
      }
    }
  }
  return check(first < stream->done, "no frames to look at");
}
