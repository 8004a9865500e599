// SPDX-License-Identifier: ISC
#include "ir/analysis/spectrum.h"

#include "base/error.h"
#include "base/samples.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_BINS = 2048, MOST_BINS = 1 << 22, CACHED_BINS = 4096 };

void spectrum_clear(Spectrum *spectrum) {
  free(spectrum->real);
  spectrum->real = NULL;
}

/// The twiddles of butterflies that span `half` stand at [half, 2 * half).
static PinfoldStatus resize(Spectrum *spectrum, size_t bins, PinfoldError *why) {
  if (spectrum->bins == bins && spectrum->real)
    return PINFOLD_OK;
  spectrum_clear(spectrum);
  float *all = malloc((5 * bins + 1) * sizeof *all);
  if (!all)
    return FAIL_NO_MEMORY(why);
  spectrum->bins = bins;
  spectrum->real = all;
  spectrum->imaginary = all + bins;
  spectrum->cosines = all + 2 * bins;
  spectrum->sines = all + 3 * bins;
  spectrum->power = all + 4 * bins;
  const double complex step = cexp(-2 * M_PI * I / (double)bins);
  double complex twiddle = 1;
  for (size_t k = bins / 2; k < bins; k++, twiddle *= step) {
    spectrum->cosines[k] = (float)creal(twiddle);
    spectrum->sines[k] = (float)cimag(twiddle);
  }
  for (size_t k = bins / 2 - 1; k > 0; k--) {
    spectrum->cosines[k] = spectrum->cosines[2 * k];
    spectrum->sines[k] = spectrum->sines[2 * k];
  }
  return PINFOLD_OK;
}

static inline void butterflies(float *restrict low_re, float *restrict low_im,
                               float *restrict high_re, float *restrict high_im,
                               const float *cosines, const float *sines, size_t count) {
  for (size_t k = 0; k < count; k++) {
    const float re = low_re[k] - high_re[k], im = low_im[k] - high_im[k];
    low_re[k] += high_re[k];
    low_im[k] += high_im[k];
    high_re[k] = re * cosines[k] - im * sines[k];
    high_im[k] = re * sines[k] + im * cosines[k];
  }
}

static inline void pass(const Spectrum *s, size_t first, size_t end, size_t half) {
  for (size_t at = first; at < end; at += 2 * half)
    butterflies(s->real + at, s->imaginary + at, s->real + at + half, s->imaginary + at + half,
                s->cosines + half, s->sines + half, half);
}

/// Decimation in frequency: the bins come out with the bits of their numbers reversed.
static void transform(const Spectrum *s) {
  const size_t block = MIN(s->bins, CACHED_BINS);
  for (size_t half = s->bins / 2; half >= block; half /= 2)
    pass(s, 0, s->bins, half);
  for (size_t first = 0; first < s->bins; first += block) {
    for (size_t half = block / 2; half > 4; half /= 2)
      pass(s, first, first + block, half);
    // With their spans known, the compiler unrolls these.
    pass(s, first, first + block, 4);
    pass(s, first, first + block, 2);
    pass(s, first, first + block, 1);
  }
}

static size_t reversed(size_t bin, size_t bins) {
  uint32_t bits = __builtin_bswap32((uint32_t)(bin & (bins - 1)));
  bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
  bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
  bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
  return bits >> (32 - log2_of((uint32_t)bins));
}

/// Even and odd taps went in as one complex signal; this takes them apart again.
static void unpack(Spectrum *s) {
  const double complex step = cexp(-M_PI * I / (double)s->bins);
  double complex twiddle = -I;
  for (size_t k = 0; k <= s->bins / 2; k++, twiddle *= step) {
    const size_t at = reversed(k, s->bins), mirror = reversed(s->bins - k, s->bins);
    const double complex a = s->real[at] + I * s->imaginary[at];
    const double complex b = s->real[mirror] - I * s->imaginary[mirror];
    const double complex low = a + b + twiddle * (a - b), high = a + b - twiddle * (a - b);
    s->power[k] = (float)(creal(low) * creal(low) + cimag(low) * cimag(low)) / 4;
    s->power[s->bins - k] = (float)(creal(high) * creal(high) + cimag(high) * cimag(high)) / 4;
  }
}

PinfoldStatus spectrum_take(Spectrum *spectrum, const float *taps, size_t length,
                            PinfoldError *why) {
  while (length && taps[length - 1] == 0)
    length--;
  // Short responses get bins to spare, as their peaks are what filters are levelled by.
  const size_t span = MAX(length, spectrum->least_length);
  const size_t wanted = MAX(MAX(span, MIN(4 * span, 1 << 16)), FEWEST_BINS);
  const size_t bins = power_of_two_from((uint32_t)MIN(wanted, MOST_BINS));
  const PinfoldStatus status = resize(spectrum, bins, why);
  if (status)
    return status;
  // Scaled, so that no finite tap overflows a float's square.
  const float peak = fmaxf(samples_peak(taps, length), 1e-20F);
  spectrum->scale = (double)peak * peak;
  memset(spectrum->real, 0, 2 * bins * sizeof(float));
  // Wrapping a longer response round still gives its true gain at each bin.
  for (size_t i = 0; i < length; i++)
    spectrum->real[(i & 1) * bins + (i / 2 & (bins - 1))] += taps[i] / peak;
  transform(spectrum);
  unpack(spectrum);
  return PINFOLD_OK;
}

/// The power at `position`, on the straight line between two bins.
static double between(const Spectrum *spectrum, double position) {
  const size_t bin = MIN((size_t)position, spectrum->bins - 1);
  const double share = position - (double)bin;
  return spectrum->power[bin] * (1 - share) + spectrum->power[bin + 1] * share;
}

double spectrum_mean(const Spectrum *spectrum, double low, double high) {
  if (low > 1)
    return 0;
  const double from = low * (double)spectrum->bins, to = fmin(high, 1) * (double)spectrum->bins;
  const size_t first = (size_t)ceil(from), last = (size_t)floor(to);
  if (first > last || to <= from)
    return spectrum->scale * between(spectrum, (from + to) / 2);
  const float *power = spectrum->power;
  double area = ((double)first - from) * (between(spectrum, from) + power[first]) +
                (to - (double)last) * (between(spectrum, to) + power[last]);
  for (size_t k = first; k < last; k++)
    area += power[k] + power[k + 1];
  return spectrum->scale * area / 2 / (to - from);
}

double spectrum_peak(const Spectrum *spectrum, double *where) {
  const float *power = spectrum->power;
  const size_t bins = spectrum->bins;
  double highest = 0;
  *where = 0;
  for (size_t k = 0; k <= bins; k++) {
    const float before = power[k ? k - 1 : 1], after = power[k < bins ? k + 1 : k - 1];
    // A bin so far below the highest peak has no higher one beside it.
    if (power[k] < 0.7 * highest || power[k] < before || power[k] < after)
      continue;
    // The top of a parabola through three magnitudes.
    const double a = sqrtf(before), b = sqrtf(power[k]), c = sqrtf(after), bend = 2 * b - a - c;
    const double shift = bend > 0 ? (c - a) / (2 * bend) : 0, top = b + (c - a) * shift / 4;
    if (top * top > highest * (1 + 1e-6)) {
      highest = top * top;
      *where = ((double)k + shift) / (double)bins;
    }
  }
  return spectrum->scale * highest;
}
