// SPDX-License-Identifier: ISC
// Seeded numbers and signals, the same on every machine.
#ifndef PINFOLD_TESTS_RANDOM_H
#define PINFOLD_TESTS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/// Start it with any seed: `TestRandom random = {7};`.
typedef struct {
  uint64_t state;
} TestRandom;

uint64_t test_random(TestRandom *random);

/// From `low` to `high`, both included.
uint32_t test_random_between(TestRandom *random, uint32_t low, uint32_t high);

/// The same, with each octave equally likely. `low` is at least 1.
uint32_t test_random_size(TestRandom *random, uint32_t low, uint32_t high);

/// White noise between -0.5 and 0.5.
void test_noise(float *samples, size_t count, uint64_t seed);

/// Noise of unit energy that falls by `decay_db` over its length. With little decay, a fault in the
/// last partition shows as clearly as one in the first.
void test_noise_ir(float *taps, size_t count, double decay_db, uint64_t seed);

#endif
