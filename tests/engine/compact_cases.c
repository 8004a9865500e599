// SPDX-License-Identifier: ISC
// Spectra in two bytes a value.
#include "engine/stream.h"

#include <stdio.h>

enum { LIMIT_ON_NOISE_DB = -80, LIMIT_ON_HALLS_DB = -95 };

// Plays past the end of the filter, and frees both.
static double error_db(Stream *stream, Matrix *matrix, size_t taps) {
  stream_play(stream, taps + 8192);
  TestReference expected = stream_reference(stream, matrix);
  const double error = test_difference(&stream->output, &expected, 0, 0, stream->done).error_db;
  expect_healthy(stream);
  test_reference_free(&expected);
  stream_free(stream);
  matrix_free(matrix);
  return error;
}

static void noise(void) {
  suite.settings.precision = PINFOLD_PRECISION_COMPACT;
  TestRandom random = {suite.seed};
  for (uint32_t round = 0; round < rounds(4, 2); ++round) {
    enum { TAPS = 60000 };
    Matrix matrix =
        round % 2 ? matrix_random(3, 2, TAPS, &random) : matrix_dense(2, 2, TAPS, round);
    Stream stream = stream_new(&matrix, 128u << round);
    stream.settings.gpu_memory = round == 2 ? 3u << 19 : round == 3; // Part of it spills, then all.
    stream_load(&stream, &matrix);
    const double error = error_db(&stream, &matrix, TAPS);
    check(error <= LIMIT_ON_NOISE_DB && (round % 2 || error > -120),
          "the error is %.1f dB in round %u", error, round);
  }
}

static void halls(void) {
  suite.settings.precision = PINFOLD_PRECISION_COMPACT;
  for (size_t i = 0; i < ROOM_COUNT; ++i) {
    Matrix matrix;
    const char *name = matrix_of_room(i, &matrix);
    if (!name) {
      case_skip("no rooms in the corpus; set PINFOLD_CORPUS");
      return;
    }
    Stream stream = stream_of(&matrix, 256);
    const double error = error_db(&stream, &matrix, matrix.paths[0].length);
    check(error <= LIMIT_ON_HALLS_DB, "the error is %.1f dB on %s", error, name);
    if (!suite.quiet) {
      printf("  %.1f dB on %s\n", error, name);
    }
  }
}

const Case compact_cases[] = {
    {"compact/noise", noise, CASE_SMALL | CASE_ONCE},
    {"compact/halls", halls, CASE_ONCE},
    {0},
};
