// SPDX-License-Identifier: ISC
// N real values are a polynomial. Modulo x^(N/2) - i its halves become real and imaginary parts,
// and each step splits a modulus x^2m - c into x^m - sqrt(c) and x^m + sqrt(c). So a block has one
// twiddle, and the root of the block numbered t, as in a heap, is the same at every size.
#include "ir/chains/transform.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CACHED_BINS = 1024 };

bool transform_reserve(Transform *transform, size_t size) {
  if (size <= transform->size)
    return true;
  double complex *roots = reallocarray(transform->roots, size / 2, sizeof *roots);
  if (!roots)
    return false;
  roots[1] = csqrt(I);
  for (size_t t = transform->size ? transform->size / 2 : 2; t < size / 2; t += 2) {
    roots[t] = csqrt(roots[t / 2]);
    roots[t + 1] = I * roots[t];
  }
  *transform = (Transform){roots, size};
  return true;
}

void transform_clear(Transform *transform) {
  free(transform->roots);
  *transform = (Transform){0};
}

static inline void split(double *restrict re, double *restrict im, size_t half,
                         double complex root) {
  const double c = creal(root), s = cimag(root);
  for (size_t k = 0; k < half; k++) {
    const double x = re[half + k] * c - im[half + k] * s, y = re[half + k] * s + im[half + k] * c;
    re[half + k] = re[k] - x;
    im[half + k] = im[k] - y;
    re[k] += x;
    im[k] += y;
  }
}

static inline void join(double *restrict re, double *restrict im, size_t half,
                        double complex root) {
  const double c = creal(root), s = cimag(root);
  for (size_t k = 0; k < half; k++) {
    const double x = re[k] - re[half + k], y = im[k] - im[half + k];
    re[k] += re[half + k];
    im[k] += im[half + k];
    re[half + k] = x * c + y * s;
    im[half + k] = y * c - x * s;
  }
}

/// One step for the blocks of `span` bins that lie from `first` to `end`.
static inline void pass(const Transform *transform, double *values, size_t bins, size_t span,
                        size_t first, size_t end, bool forward) {
  const double complex *root = transform->roots + (bins + first) / span;
  for (size_t at = first; at < end; at += span, root++)
    if (forward)
      split(values + at, values + bins + at, span / 2, *root);
    else
      join(values + at, values + bins + at, span / 2, *root);
}

void transform_forward(const Transform *transform, double *values, size_t size) {
  const size_t bins = size / 2, block = bins < CACHED_BINS ? bins : CACHED_BINS;
  for (size_t span = bins; span > block; span /= 2)
    pass(transform, values, bins, span, 0, bins, true);
  for (size_t first = 0; first < bins; first += block)
    for (size_t span = block; span > 1; span /= 2)
      pass(transform, values, bins, span, first, first + block, true);
}

void transform_back(const Transform *transform, double *values, size_t size) {
  const size_t bins = size / 2, block = bins < CACHED_BINS ? bins : CACHED_BINS;
  for (size_t first = 0; first < bins; first += block)
    for (size_t span = 2; span <= block; span *= 2)
      pass(transform, values, bins, span, first, first + block, false);
  for (size_t span = 2 * CACHED_BINS; span <= bins; span *= 2)
    pass(transform, values, bins, span, 0, bins, false);
  const double scale = 1 / (double)bins;
  for (size_t i = 0; i < size; i++)
    values[i] *= scale;
}

void transform_multiply_add(double *restrict sum, const double *a, const double *b, double gain,
                            size_t size) {
  const size_t bins = size / 2;
  for (size_t k = 0; k < bins; k++) {
    sum[k] += gain * (a[k] * b[k] - a[bins + k] * b[bins + k]);
    sum[bins + k] += gain * (a[k] * b[bins + k] + a[bins + k] * b[k]);
  }
}

/// By the cepstrum: that of minimum phase is the causal half of that of the gains alone.
bool transform_minimum_phase(double (*gain_db)(const void *context, double frequency),
                             const void *context, double *taps, size_t size) {
  Transform transform = {0};
  if (!transform_reserve(&transform, size))
    return false;
  const size_t bins = size / 2;
  // A delay of one frame shows the frequency of each bin.
  memset(taps, 0, size * sizeof *taps);
  taps[1] = 1;
  transform_forward(&transform, taps, size);
  for (size_t k = 0; k < bins; k++) {
    taps[k] = gain_db(context, fabs(atan2(taps[bins + k], taps[k])) / (2 * M_PI)) * M_LN10 / 20;
    taps[bins + k] = 0;
  }
  transform_back(&transform, taps, size);
  for (size_t i = 1; i < size; i++)
    taps[i] *= i < bins ? 2 : 0;
  transform_forward(&transform, taps, size);
  for (size_t k = 0; k < bins; k++) {
    const double complex bin = cexp(taps[k] + I * taps[bins + k]);
    taps[k] = creal(bin);
    taps[bins + k] = cimag(bin);
  }
  transform_back(&transform, taps, size);
  transform_clear(&transform);
  return true;
}
