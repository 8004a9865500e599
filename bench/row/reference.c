// SPDX-License-Identifier: ISC
// Both references are sums of plain convolutions of one loop of input with NOISE_LOOP taps. They
// share no code with the engine.
#include "row/reference.h"

#include "base/error.h"
#include "base/numbers.h"
#include "child.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 16384u // Holds the convolution of two loops.
#define WRONG_POWER 1e-8
#define WRONG_COMPACT_POWER 1e-6
#define BEST_DB (-200.0)
#define WORST_DB 200.0

typedef double complex Spectrum[SIZE];

typedef struct {
  double complex turns[SIZE / 2];
  Spectrum input, taps, sum;
  double carry[NOISE_LOOP];
} Workspace;

// The operator would call the library, to treat infinities with care.
static inline double complex times(double complex a, double complex b) {
  return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                           creal(a) * cimag(b) + cimag(a) * creal(b));
}

// Leaves the bins in bit-reversed order, which `backward` expects.
static void forward(const Workspace *work, Spectrum x) {
  for (size_t half = SIZE / 2, step = 1; half; half /= 2, step *= 2)
    for (size_t base = 0; base < SIZE; base += 2 * half)
      for (size_t k = 0; k < half; k++) {
        const double complex a = x[base + k];
        const double complex b = x[base + k + half];
        x[base + k] = a + b;
        x[base + k + half] = times(a - b, work->turns[k * step]);
      }
}

static void backward(const Workspace *work, Spectrum x) {
  for (size_t half = 1, step = SIZE / 2; step; half *= 2, step /= 2)
    for (size_t base = 0; base < SIZE; base += 2 * half)
      for (size_t k = 0; k < half; k++) {
        const double complex a = x[base + k];
        const double complex b = times(x[base + k + half], conj(work->turns[k * step]));
        x[base + k] = a + b;
        x[base + k + half] = a - b;
      }
}

static void transform_input(Workspace *work, const Noise *noise, uint32_t start) {
  for (size_t k = 0; k < SIZE; k++)
    work->input[k] = k < NOISE_LOOP ? noise->loop[(start + k) % NOISE_LOOP] : 0;
  forward(work, work->input);
}

// Adds the product of the input and the taps to the sum, and clears the taps.
static void accumulate(Workspace *work) {
  forward(work, work->taps);
  for (size_t k = 0; k < SIZE; k++)
    work->sum[k] += times(work->input[k], work->taps[k]) / SIZE;
  memset(work->taps, 0, sizeof work->taps);
  child_progress();
}

// Turns the sum into the next loop of output. Every later loop has both its halves added in.
static void emit(Workspace *work, float *out) {
  backward(work, work->sum);
  for (size_t k = 0; k < NOISE_LOOP; k++) {
    work->carry[k] += creal(work->sum[k]);
    out[k] = (float)work->carry[k];
    work->carry[k] += creal(work->sum[k + NOISE_LOOP]);
  }
  memset(work->sum, 0, sizeof work->sum);
}

static Workspace *begin(Reference *reference, const Noise *noise, size_t length) {
  *reference =
      (Reference){.samples = calloc(length * noise->outputs, sizeof(float)), .length = length};
  Workspace *work = reference->samples ? calloc(1, sizeof *work) : NULL;
  for (size_t k = 0; work && k < SIZE / 2; k++)
    work->turns[k] = cexp(__builtin_complex(0.0, -2 * M_PI * (double)k / SIZE));
  return work;
}

static void finish(Reference *reference, const Noise *noise, Workspace *work) {
  for (size_t o = 1; o <= noise->outputs; o++)
    for (size_t k = o * reference->length - NOISE_LOOP; k < o * reference->length; k++)
      reference->power += (double)reference->samples[k] * reference->samples[k];
  reference->power /= (double)noise->outputs * NOISE_LOOP;
  free(work);
}

// Taps a whole loop apart meet the same input, so their sum stands for them. An input that starts
// further on in the loop is the same as taps that come earlier.
static void fold_path(Workspace *work, const NoiseMatrix *matrix, uint32_t input, uint32_t output,
                      size_t from, size_t count) {
  const Noise *noise = matrix->noise;
  const NoisePath path = noise_path(matrix, input, output);
  const size_t whole = count / NOISE_LOOP * NOISE_LOOP;
  size_t place = (from + NOISE_LOOP - noise_input_start(matrix, input)) % NOISE_LOOP;
  for (size_t k = 0; k < MIN(count, NOISE_LOOP); k++, place++) {
    const size_t first = path.offset + from + k;
    const size_t last = first + whole - (whole + k < count ? 0 : NOISE_LOOP);
    place = place == NOISE_LOOP ? 0 : place;
    work->taps[place] +=
        path.gain * (noise->folds[last] - noise->folds[first] + noise->pool[first]);
  }
}

PinfoldStatus reference_steady(Reference *reference, const NoiseMatrix *matrix, PinfoldError *why) {
  return reference_steady_part(reference, matrix, 0, matrix->noise->taps, why);
}

PinfoldStatus reference_steady_part(Reference *reference, const NoiseMatrix *matrix, size_t first,
                                    size_t end, PinfoldError *why) {
  const Noise *noise = matrix->noise;
  Workspace *work = begin(reference, noise, NOISE_LOOP);
  if (!work)
    return FAIL_NO_MEMORY(why);
  transform_input(work, noise, 0);
  for (uint32_t o = 0; o < noise->outputs; o++) {
    float *out = reference->samples + (size_t)o * NOISE_LOOP;
    for (uint32_t i = 0; i < noise->inputs; i++)
      fold_path(work, matrix, i, o, first, end - first);
    accumulate(work);
    memset(work->carry, 0, sizeof work->carry);
    emit(work, out);
    for (size_t k = 0; k < NOISE_LOOP; k++)
      out[k] = (float)work->carry[k];
  }
  finish(reference, noise, work);
  return PINFOLD_OK;
}

PinfoldStatus reference_onset(Reference *reference, const NoiseMatrix *matrix, size_t frames,
                              PinfoldError *why) {
  const Noise *noise = matrix->noise;
  Workspace *work = begin(reference, noise, round_up(MAX(frames, 1), NOISE_LOOP));
  if (!work)
    return FAIL_NO_MEMORY(why);
  for (uint32_t o = 0; o < noise->outputs; o++) {
    memset(work->carry, 0, sizeof work->carry);
    for (size_t first = 0; first < reference->length; first += NOISE_LOOP) {
      for (uint32_t i = 0; i < noise->inputs && first < noise->taps; i++) {
        const NoisePath path = noise_path(matrix, i, o);
        for (size_t k = 0; k < MIN(noise->taps - first, NOISE_LOOP); k++)
          work->taps[k] = (double)path.gain * noise->pool[path.offset + first + k];
        transform_input(work, noise, noise_input_start(matrix, i));
        accumulate(work);
      }
      emit(work, reference->samples + o * reference->length + first);
    }
  }
  finish(reference, noise, work);
  return PINFOLD_OK;
}

PinfoldStatus reference_echo(Reference *reference, const NoiseMatrix *matrix, PinfoldError *why) {
  const Noise *noise = matrix->noise;
  Workspace *work = begin(reference, noise, NOISE_LOOP);
  if (!work)
    return FAIL_NO_MEMORY(why);
  for (uint32_t o = 0; o < noise->outputs; o++) {
    const uint32_t start = noise_input_start(matrix, o % noise->inputs);
    for (size_t k = 0; k < NOISE_LOOP; k++)
      reference->samples[(size_t)o * NOISE_LOOP + k] = noise->loop[(start + k) % NOISE_LOOP];
  }
  finish(reference, noise, work);
  return PINFOLD_OK;
}

void reference_free(Reference *reference) {
  free(reference->samples);
}

// The samples from `frame`; it shortens `count` to as many as lie in a row.
static const float *expected_at(const Reference *reference, uint32_t output, int64_t frame,
                                size_t *count) {
  static const float silence[256];
  if (frame < 0) {
    *count = MIN(*count, MIN((size_t)-frame, COUNT_OF(silence)));
    return silence;
  }
  size_t at = (size_t)frame;
  if (at >= reference->length)
    at = reference->length - NOISE_LOOP + at % NOISE_LOOP;
  *count = MIN(*count, reference->length - at);
  return reference->samples + output * reference->length + at;
}

// In eight sums, which the compiler may keep in one vector.
static double squared_distance(const float *a, const float *b, size_t count) {
  enum { LANES = 8 };
  float sums[LANES] = {0};
  size_t k = 0;
  for (; k + LANES <= count; k += LANES)
    for (size_t lane = 0; lane < LANES; lane++)
      sums[lane] += (a[k + lane] - b[k + lane]) * (a[k + lane] - b[k + lane]);
  for (; k < count; k++)
    sums[0] += (a[k] - b[k]) * (a[k] - b[k]);
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

static void compare_each(const float *samples, const float *one, const float *other, size_t count,
                         double limit, Tally *tally) {
  for (size_t k = 0; k < count; k++) {
    const float nearest =
        fminf(fmaxf(samples[k], fminf(one[k], other[k])), fmaxf(one[k], other[k]));
    const double error = (double)samples[k] - nearest;
    tally->error_energy += error * error;
    tally->wrong += !(error * error <= limit);
  }
}

void reference_compare(const Reference *reference, const Reference *other, uint32_t output,
                       int64_t frame, const float *samples, size_t count, Tally *tally) {
  const double limit = (reference->compact ? WRONG_COMPACT_POWER : WRONG_POWER) * reference->power;
  tally->samples += count;
  tally->signal_energy += reference->power * (double)count;
  while (count) {
    size_t run = count;
    const float *expected = expected_at(reference, output, frame, &run);
    const float *also = other ? expected_at(other, output, frame, &run) : expected;
    const double energy = squared_distance(samples, expected, run);
    if (energy <= limit)
      tally->error_energy += energy;
    else
      compare_each(samples, expected, also, run, limit, tally);
    samples += run;
    frame += (int64_t)run;
    count -= run;
  }
}

void tally_add(Tally *tally, double sample, double expected, double power, bool compact) {
  const double energy = (sample - expected) * (sample - expected);
  tally->samples++;
  tally->signal_energy += power;
  tally->error_energy += energy;
  tally->wrong += !(energy <= (compact ? WRONG_COMPACT_POWER : WRONG_POWER) * power);
}

double tally_error_db(const Tally *tally) {
  if (!tally->samples)
    return NAN;
  // fmin passes over a NaN, so output that holds one gets the worst mark.
  return fmax(fmin(10 * log10(tally->error_energy / tally->signal_energy), WORST_DB), BEST_DB);
}
