// SPDX-License-Identifier: ISC
#include "support/random.h"

#include <math.h>

// SplitMix64.
uint64_t test_random(TestRandom *random) {
  random->state += 0x9e3779b97f4a7c15u;
  uint64_t bits = random->state;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
  return bits ^ (bits >> 31);
}

static double fraction(TestRandom *random) {
  return (double)(test_random(random) >> 11) * 0x1p-53;
}

uint32_t test_random_between(TestRandom *random, uint32_t low, uint32_t high) {
  return low + (uint32_t)(test_random(random) % ((uint64_t)high - low + 1));
}

uint32_t test_random_size(TestRandom *random, uint32_t low, uint32_t high) {
  return (uint32_t)fmin(low * pow((high + 1.0) / low, fraction(random)), high);
}

void test_noise(float *samples, size_t count, uint64_t seed) {
  TestRandom random = {seed};
  for (size_t i = 0; i < count; ++i) {
    samples[i] = (float)(fraction(&random) - 0.5);
  }
}

void test_noise_ir(float *taps, size_t count, double decay_db, uint64_t seed) {
  test_noise(taps, count, seed);
  const double step = pow(10, -decay_db / 20 / (double)count);
  double gain = 1;
  double energy = 0;
  for (size_t i = 0; i < count; ++i) {
    taps[i] *= (float)gain;
    energy += (double)taps[i] * taps[i];
    gain *= step;
  }
  const float scale = (float)(1 / sqrt(energy));
  for (size_t i = 0; i < count; ++i) {
    taps[i] *= scale;
  }
}
