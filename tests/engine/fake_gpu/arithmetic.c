// SPDX-License-Identifier: ISC
#include "engine/fake_gpu/arithmetic.h"

#include "kernels/layout.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { TURN = 4 * LARGEST_PARTITION, SCALED_VALUES = 4 * QUADS_PER_SCALE };

static float complex roots[TURN / 2];

__attribute__((constructor)) static void make_roots(void) {
  for (int k = 0; k < TURN / 2; k++)
    roots[k] = (float complex)cexp(2 * M_PI * I * k / TURN);
}

/// Most rows of a batch are, so it saves much time.
static bool is_silent(const float *values, size_t count) {
  uint32_t any = 0;
  for (size_t v = 0; v < count; v++)
    any |= values[v] != 0;
  return !any;
}

// A twist by a quarter turn makes products of these spectra negacyclic convolutions of the window.
void fake_forward(const float *older, const float *newer, uint32_t size, float *spectrum) {
  float complex *bins = (float complex *)spectrum;
  for (size_t n = 0; n < size; n++)
    bins[n] = (older[n] + I * (newer ? newer[n] : 0)) * roots[n * (TURN / 4 / size)];
  for (size_t half = is_silent(spectrum, 2 * (size_t)size) ? 0 : size / 2; half; half /= 2) {
    for (float complex *group = bins; group < bins + size; group += 2 * half) {
      for (size_t k = 0; k < half; k++) {
        const float complex difference = group[k] - group[k + half];
        group[k] += group[k + half];
        group[k + half] = difference * roots[k * (TURN / 2 / half)];
      }
    }
  }
}

void fake_inverse(float *spectrum, uint32_t size, float *block) {
  float complex *bins = (float complex *)spectrum;
  for (size_t half = is_silent(spectrum, 2 * (size_t)size) ? size : 1; half < size; half *= 2) {
    for (float complex *group = bins; group < bins + size; group += 2 * half) {
      for (size_t k = 0; k < half; k++) {
        const float complex turned = group[k + half] * conjf(roots[k * (TURN / 2 / half)]);
        group[k + half] = group[k] - turned;
        group[k] += turned;
      }
    }
  }
  for (size_t n = 0; n < size; n++)
    block[n] = cimagf(bins[n] * conjf(roots[n * (TURN / 4 / size)]));
}

void fake_store_tile(const float *spectrum, float gain, uint32_t quads, uint32_t format,
                     void *tile) {
  for (size_t v = 0; format == FORMAT_FULL && v < 4 * (size_t)quads; v++)
    ((float *)tile)[v] = gain * spectrum[v];
  float *scales = (float *)tile + 2 * (size_t)quads;
  for (size_t group = 0; format == FORMAT_COMPACT && group < quads / QUADS_PER_SCALE; group++) {
    const size_t first = group * SCALED_VALUES;
    float scale = FLT_MIN;
    for (size_t v = first; v < first + SCALED_VALUES; v++)
      scale = fmaxf(scale, fabsf(gain * spectrum[v]) / INT16_MAX);
    for (size_t v = first; v < first + SCALED_VALUES; v++)
      ((int16_t *)tile)[v] = (int16_t)lrintf(gain * spectrum[v] / scale);
    scales[group] = scale;
  }
}

void fake_add_product(const void *tile, uint32_t format, const float *input, float weight,
                      uint32_t quads, float *sum) {
  const float *scales = (const float *)tile + 2 * (size_t)quads;
  const int16_t *values = tile;
  for (size_t bin = 0; bin < 2 * (size_t)quads; bin++) {
    const float complex filter = format == FORMAT_FULL
                                     ? ((const float complex *)tile)[bin]
                                     : ((float)values[2 * bin] + I * (float)values[2 * bin + 1]) *
                                           scales[2 * bin / SCALED_VALUES];
    ((float complex *)sum)[bin] += weight * filter * ((const float complex *)input)[bin];
  }
}
