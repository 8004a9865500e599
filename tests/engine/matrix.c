// SPDX-License-Identifier: ISC
#include "engine/matrix.h"

#include "support/files.h"
#include "support/require.h"

#include <stdlib.h>
#include <string.h>

#define DECAY_DB 20

static void require_ok(PinfoldStatus status) {
  if (status != PINFOLD_OK) {
    test_die("cannot make a filter: %s", pinfold_status_text(status));
  }
}

Matrix matrix_new(uint32_t inputs, uint32_t outputs, uint32_t rate) {
  Matrix matrix = {.inputs = inputs,
                   .outputs = outputs,
                   .paths = test_zeros(inputs * outputs, sizeof(TestPath))};
  require_ok(pinfold_filter_new(inputs, outputs, rate, &matrix.filter, NULL));
  return matrix;
}

static void remember(Matrix *matrix, uint32_t input, uint32_t output, const float *taps,
                     size_t length) {
  float *copy = memcpy(test_zeros(length, sizeof *copy), taps, length * sizeof *copy);
  matrix->paths[matrix->path_count++] = (TestPath){input, output, copy, length};
}

void matrix_add(Matrix *matrix, uint32_t input, uint32_t output, const float *taps, size_t length) {
  require_ok(pinfold_filter_set_path(matrix->filter, input, output, taps, length, NULL));
  remember(matrix, input, output, taps, length);
}

void matrix_add_noise(Matrix *matrix, uint32_t input, uint32_t output, size_t length,
                      uint64_t seed) {
  TestAudio ir = test_audio_ir(1, length, RATE, DECAY_DB, seed);
  matrix_add(matrix, input, output, ir.samples[0], length);
  test_audio_free(&ir);
}

Matrix matrix_dense(uint32_t inputs, uint32_t outputs, size_t length, uint64_t seed) {
  Matrix matrix = matrix_new(inputs, outputs, RATE);
  TestRandom seeds = {seed};
  for (uint32_t p = 0; p < inputs * outputs; ++p) {
    matrix_add_noise(&matrix, p / outputs, p % outputs, length, test_random(&seeds));
  }
  return matrix;
}

static PinfoldStatus read_filter(void *filter, uint32_t input, uint32_t output, size_t first,
                                 size_t count, float *taps, PinfoldError *why) {
  return pinfold_filter_read(filter, input, output, first, count, taps, why);
}

static void release_filter(void *filter) {
  pinfold_filter_unref(filter);
}

Matrix matrix_sourced(uint32_t inputs, uint32_t outputs, size_t length, uint64_t seed) {
  Matrix matrix = matrix_dense(inputs, outputs, length, seed);
  const PinfoldSource source = {read_filter, release_filter, matrix.filter};
  require_ok(pinfold_filter_new(inputs, outputs, RATE, &matrix.filter, NULL));
  require_ok(pinfold_filter_set_source(matrix.filter, &source, NULL));
  for (uint32_t p = 0; p < inputs * outputs; ++p) {
    require_ok(
        pinfold_filter_set_sourced_path(matrix.filter, p / outputs, p % outputs, length, NULL));
  }
  return matrix;
}

Matrix matrix_heavy(size_t delay, size_t length, float gain) {
  enum { CHANNELS = 128, TAPS = RATE };
  Matrix matrix = matrix_new(CHANNELS, CHANNELS, RATE);
  float *taps = matrix.common_taps = test_zeros(TAPS, sizeof(float));
  test_noise_ir(taps + delay, length, DECAY_DB, 1);
  taps[delay] = 1;
  for (size_t t = delay; t < delay + length; ++t) {
    taps[t] *= gain;
  }
  require_ok(pinfold_filter_set_path(matrix.filter, 0, 0, taps, TAPS, NULL));
  for (uint32_t p = 0; p < CHANNELS * CHANNELS; ++p) {
    matrix.paths[matrix.path_count++] =
        (TestPath){p / CHANNELS, p % CHANNELS, taps, delay + length};
    if (p > 0) {
      require_ok(pinfold_filter_share_path(matrix.filter, p / CHANNELS, p % CHANNELS, 0, 0, NULL));
    }
  }
  return matrix;
}

Matrix matrix_gain(float gain) {
  Matrix matrix = matrix_new(1, 1, RATE);
  matrix_add(&matrix, 0, 0, &gain, 1);
  return matrix;
}

Matrix matrix_delay(size_t frames) {
  Matrix matrix = matrix_new(1, 1, RATE);
  float *taps = test_zeros(frames + 1, sizeof *taps);
  taps[frames] = 1;
  matrix_add(&matrix, 0, 0, taps, frames + 1);
  free(taps);
  return matrix;
}

static void add_random_path(Matrix *matrix, uint32_t input, uint32_t output, uint32_t longest,
                            TestRandom *random) {
  const uint32_t kind = matrix->path_count ? test_random_between(random, 0, 5) : 5;
  if (kind == 0) {
    const TestPath other = matrix->paths[test_random(random) % matrix->path_count];
    require_ok(
        pinfold_filter_share_path(matrix->filter, input, output, other.input, other.output, NULL));
    remember(matrix, input, output, other.taps, other.length);
    return;
  }
  const uint32_t length = kind == 5   ? longest
                          : kind == 4 ? test_random_size(random, 1, longest)
                                      : test_random_between(random, 1, longest);
  TestAudio ir = test_audio_ir(1, length, RATE, DECAY_DB, test_random(random));
  if (kind <= 2) {
    const uint32_t first = kind == 1 ? 0 : test_random_between(random, 0, length - 1);
    memset(ir.samples[0] + first, 0,
           test_random_between(random, 0, length - first) * sizeof(float));
  }
  matrix_add(matrix, input, output, ir.samples[0], length);
  test_audio_free(&ir);
}

Matrix matrix_random(uint32_t inputs, uint32_t outputs, uint32_t longest, TestRandom *random) {
  Matrix matrix = matrix_new(inputs, outputs, RATE);
  const uint32_t percent = test_random(random) % 2 ? 100 : test_random_between(random, 5, 60);
  const uint32_t certain = test_random_between(random, 0, inputs * outputs - 1);
  for (uint32_t p = 0; p < inputs * outputs; ++p) {
    if (p == certain || test_random_between(random, 1, 100) <= percent) {
      add_random_path(&matrix, p / outputs, p % outputs, longest, random);
    }
  }
  return matrix;
}

void matrix_free(Matrix *matrix) {
  for (size_t p = 0; p < matrix->path_count && !matrix->common_taps; ++p) {
    free((void *)matrix->paths[p].taps);
  }
  free(matrix->common_taps);
  free(matrix->paths);
  pinfold_filter_unref(matrix->filter);
  *matrix = (Matrix){0};
}

const char *matrix_of_room(size_t index, Matrix *matrix) {
  static const char *const names[ROOM_COUNT] = {
      "rooms/Hall Quad.flac",
      "rooms/Arthur Sykes Rymer Auditorium.wav",
      "rooms/Huddersfield Town Hall.wav",
      "rooms/St. Margaret's Church.wav",
      "rooms/maes_howe_000_bformat_48k.wav",
      "rooms/st_nicolaes_church.wav",
      "rooms/true-stereo-4-files/York Rymer Auditorium Wide 1-1.wav",
  };
  const char *path = test_corpus(names[index]);
  if (!path) {
    return NULL;
  }
  TestAudio ir = test_audio_read(path);
  const uint32_t sides = ir.channels > 1 ? 2 : 1;
  *matrix = matrix_new(sides, sides, ir.rate);
  for (uint32_t c = 0; c < ir.channels; ++c) {
    matrix_add(matrix, ir.channels == 4 ? c / 2 : c, c % 2, ir.samples[c], ir.frames);
  }
  test_audio_free(&ir);
  return names[index];
}
