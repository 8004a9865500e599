// SPDX-License-Identifier: ISC
// A filter for the engine, with the same paths kept for the reference.
#ifndef PINFOLD_TESTS_MATRIX_H
#define PINFOLD_TESTS_MATRIX_H

#include "support/random.h"
#include "support/reference.h"

#include <pinfold/pinfold.h>

#define RATE 48000u

typedef struct {
  PinfoldFilter *filter;
  uint32_t inputs, outputs;
  size_t path_count;
  TestPath *paths;
  float *common_taps; ///< Where every path has these, they are kept once.
} Matrix;

/// With no paths.
Matrix matrix_new(uint32_t inputs, uint32_t outputs, uint32_t rate);

/// Other noise on every path, as loud at its end as a tenth of its start.
Matrix matrix_dense(uint32_t inputs, uint32_t outputs, size_t length, uint64_t seed);

/// The same taps, which the engine reads from a source.
Matrix matrix_sourced(uint32_t inputs, uint32_t outputs, size_t length, uint64_t seed);

/// 128 by 128 paths of one second, which no core can carry. All share one response, so it takes
/// little memory: `delay` zeros, `length` taps of noise that begin with the peak, and zeros.
Matrix matrix_heavy(size_t delay, size_t length, float gain);

enum { ROOM_COUNT = 7 };

/// One of the corpus's rooms. Returns its name, or NULL if the corpus is not there.
const char *matrix_of_room(size_t index, Matrix *matrix);

/// One path of one tap.
Matrix matrix_gain(float gain);

/// One path that only delays.
Matrix matrix_delay(size_t frames);

/// Sparse or dense, with paths of up to `longest` taps that may be shared or have silent stretches.
Matrix matrix_random(uint32_t inputs, uint32_t outputs, uint32_t longest, TestRandom *random);

/// Adds a copy of `taps` where there is no path yet.
void matrix_add(Matrix *matrix, uint32_t input, uint32_t output, const float *taps, size_t length);

void matrix_add_noise(Matrix *matrix, uint32_t input, uint32_t output, size_t length,
                      uint64_t seed);

void matrix_free(Matrix *matrix);

#endif
