// SPDX-License-Identifier: ISC
// Filters of every shape and plan give the float64 convolution.
#include "engine/stream.h"

#include <inttypes.h>
#include <stdio.h>

// Enough for every partition to sound, and for the rings to wrap.
static size_t frames_for(const Matrix *matrix, uint32_t block) {
  return pinfold_filter_length(matrix->filter) * 3 / 2 + 4 * block + 1000;
}

static void play_and_compare(Stream *stream, const Matrix *matrix) {
  stream_load(stream, matrix);
  stream_play(stream, frames_for(matrix, stream->settings.block));
  expect_exact(stream, matrix);
  stream_free(stream);
}

static void compare_matrix(Matrix matrix, uint32_t block) {
  Stream stream = stream_new(&matrix, block);
  snprintf(stream.label, sizeof stream.label, "%zu taps", pinfold_filter_length(matrix.filter));
  play_and_compare(&stream, &matrix);
  matrix_free(&matrix);
}

static void stereo(void) {
  compare_matrix(matrix_dense(2, 2, suite.small ? 9000 : 48000, suite.seed), 64);
}

static void rooms(void) {
  for (size_t i = 0; i < ROOM_COUNT; ++i) {
    Matrix matrix;
    const char *name = matrix_of_room(i, &matrix);
    if (!name) {
      case_skip("no rooms in the corpus; set PINFOLD_CORPUS");
      return;
    }
    Stream stream = stream_of(&matrix, i == 0 ? 64 : 128u << i % 3);
    snprintf(stream.label, sizeof stream.label, "%s", name);
    stream_play(&stream, matrix.paths[0].length + 8192);
    finish_exact(&stream, &matrix);
  }
}

static void random_round(uint64_t seed) {
  TestRandom random = {seed};
  const uint32_t inputs = test_random_size(&random, 1, suite.small ? 4 : 12);
  const uint32_t outputs = test_random_size(&random, 1, suite.small ? 4 : 12);
  const uint32_t block = test_random(&random) % 2 ? test_random_size(&random, 1, 4096)
                                                  : 1u << test_random_between(&random, 4, 12);
  const uint32_t most = (suite.small ? 20000 : 200000) / (inputs * outputs + 3);
  const uint32_t longest = test_random_between(&random, 1, 150 * block < most ? 150 * block : most);
  Matrix matrix = matrix_random(inputs, outputs, longest, &random);
  Stream stream = stream_new(&matrix, block);
  stream.random = random;
  stream.call = test_random(&random) % 3 ? block : CHANGING;
  stream.buffers = (Buffers)(test_random(&random) % 3);
  stream.settings.offline = test_random(&random) % 5 == 0;
  stream.settings.slack_ms = test_random(&random) % 4 ? 0 : (float)test_random_size(&random, 1, 20);
  stream.settings.gpu_memory = test_random(&random) % 3 ? 0 : test_random_size(&random, 1, 1 << 20);
  snprintf(stream.label, sizeof stream.label,
           "--seed %" PRIu64 " --rounds 1: %zu paths, %u taps, slack %g, offline %d", seed,
           matrix.path_count, longest, stream.settings.slack_ms, stream.settings.offline);
  play_and_compare(&stream, &matrix);
  matrix_free(&matrix);
}

static void random_matrices(void) {
  for (uint32_t round = 0; round < rounds(30, 4); ++round) {
    random_round(suite.seed + round);
  }
}

static void block_sizes(void) {
  static const uint32_t blocks[] = {1, 2, 16, 32, 48, 96, 128, 256, 512, 1000, 2048, 4096};
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; ++i) {
    const size_t length = blocks[i] < 128 ? 200 * blocks[i] + 300 : 24000;
    compare_matrix(matrix_dense(2, 1, length, suite.seed + i), blocks[i]);
  }
}

static void lengths_at_partition_edges(void) {
  for (size_t edge = 64; edge <= 16384; edge *= 4) {
    for (size_t length = edge - 1; length <= edge + 1; ++length) {
      compare_matrix(matrix_dense(1, 1, length, suite.seed + length), 64);
    }
  }
}

static void five_seconds(void) {
  for (uint32_t block = 64; block <= 4096; block *= 8) {
    compare_matrix(matrix_dense(1, 1, 5 * RATE, suite.seed + block), block);
  }
}

static void wide_matrices(void) {
  compare_matrix(matrix_dense(16, 16, 3000, suite.seed), 64);
  compare_matrix(matrix_dense(64, 2, 2000, suite.seed), 128);
  compare_matrix(matrix_dense(1, 64, 2000, suite.seed), 32);

  Matrix widest = matrix_new(PINFOLD_MAX_CHANNELS, PINFOLD_MAX_CHANNELS, RATE);
  for (uint32_t input = 0; input < PINFOLD_MAX_CHANNELS; ++input) {
    matrix_add_noise(&widest, input, (input * 37 + 5) % PINFOLD_MAX_CHANNELS, 1000 + input, input);
  }
  compare_matrix(widest, 64);
}

// Whole lines and odd ends reach a wide ring by different stores, and some inputs have no tail.
static void wide_in_uneven_calls(void) {
  enum { INPUTS = 30, OUTPUTS = 3 };
  static const uint32_t calls[] = {48, 37, CHANGING};
  Matrix matrix = matrix_new(INPUTS, OUTPUTS, RATE);
  for (uint32_t input = 0; input < INPUTS; ++input) {
    matrix_add_noise(&matrix, input, input % OUTPUTS, input % 2 ? 6000 : 50, suite.seed + input);
  }
  for (size_t i = 0; i < sizeof calls / sizeof *calls; ++i) {
    Stream stream = stream_new(&matrix, 64);
    stream.call = calls[i];
    play_and_compare(&stream, &matrix);
  }
  matrix_free(&matrix);
}

static void sourced_taps(void) {
  compare_matrix(matrix_sourced(3, 2, 7000, suite.seed), 64);
}

static void extreme_rates(void) {
  static const uint32_t rates[] = {PINFOLD_MIN_RATE, PINFOLD_MAX_RATE};
  for (size_t i = 0; i < 2; ++i) {
    Matrix matrix = matrix_new(1, 1, rates[i]);
    matrix_add_noise(&matrix, 0, 0, 20000, suite.seed);
    compare_matrix(matrix, 64);
  }
}

static void capped_gpu_memory(void) {
  const size_t length = suite.small ? 6000 : 30000;
  const uint64_t spectra = 6 * length * 8;
  const uint64_t caps[] = {0, spectra / 2, 1};
  uint64_t used[3];
  Matrix matrix = matrix_dense(2, 3, length, suite.seed);
  for (size_t i = 0; i < 3; ++i) {
    Stream stream = stream_new(&matrix, 64);
    stream.settings.gpu_memory = caps[i];
    stream_load(&stream, &matrix);
    used[i] = stream_plan(&stream).device_bytes;
    stream_play(&stream, frames_for(&matrix, 64));
    expect_exact(&stream, &matrix);
    stream_free(&stream);
  }
  check(used[1] + spectra / 4 <= used[0] && used[2] <= used[1] && used[1] - used[2] <= caps[1],
        "device bytes: %" PRIu64 " with no cap, %" PRIu64 " with a cap of %" PRIu64 ", %" PRIu64
        " with all mapped",
        used[0], used[1], caps[1], used[2]);
  matrix_free(&matrix);
}

const Case exact_cases[] = {
    {"exact/stereo", stereo, CASE_SMALL},
    {"exact/random", random_matrices, CASE_SMALL},
    {"exact/rooms", rooms, 0},
    {"exact/block-sizes", block_sizes, 0},
    {"exact/partition-edges", lengths_at_partition_edges, 0},
    {"exact/five-seconds", five_seconds, 0},
    {"exact/wide", wide_matrices, 0},
    {"exact/wide-uneven-calls", wide_in_uneven_calls, 0},
    {"exact/sourced-taps", sourced_taps, 0},
    {"exact/extreme-rates", extreme_rates, 0},
    {"exact/gpu-memory", capped_gpu_memory, CASE_SMALL | CASE_GPU},
    {0},
};
