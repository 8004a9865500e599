// SPDX-License-Identifier: ISC
#include "player/meters.h"

#include "base/clock.h"
#include "base/hot.h"
#include "base/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Spelt out in vectors, as no compiler reorders a maximum of floats by itself.
enum { LANES = 4, STEP = 4 * LANES };
typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t LaneBits __attribute__((vector_size(sizeof(Lanes))));

/// A NaN in `sizes` is passed over.
static inline Lanes larger(Lanes sizes, Lanes peaks) {
#ifdef __SSE__
  return __builtin_ia32_maxps(sizes, peaks);
#else
  const LaneBits above = sizes > peaks;
  return (Lanes)(((LaneBits)sizes & above) | ((LaneBits)peaks & ~above));
#endif
}

static inline Lanes sizes_at(const float *samples) {
  LaneBits bits;
  memcpy(&bits, samples, sizeof bits);
  return (Lanes)(bits & INT32_MAX);
}

/// Of the first `count` frames, a multiple of STEP. It may be infinite.
static float rough_peak(const float *const *buffers, uint32_t channels, size_t count) {
  Lanes a = {0}, b = {0}, c = {0}, d = {0}; // So that no maximum waits for the one before.
  for (uint32_t channel = 0; channel < channels; channel++) {
    const float *samples = buffers[channel];
    for (size_t i = 0; samples && i < count; i += STEP) {
      a = larger(sizes_at(samples + i), a);
      b = larger(sizes_at(samples + i + LANES), b);
      c = larger(sizes_at(samples + i + (size_t)2 * LANES), c);
      d = larger(sizes_at(samples + i + (size_t)3 * LANES), d);
    }
  }
  const Lanes peaks = larger(larger(a, b), larger(c, d));
  return MAX(MAX(peaks[0], peaks[1]), MAX(peaks[2], peaks[3]));
}

HOT float meters_peak(const float *const *buffers, uint32_t channels, size_t frames) {
  size_t done = frames - frames % STEP;
  float peak = rough_peak(buffers, channels, done);
  if (peak > FLT_MAX) {
    peak = 0;
    done = 0;
  }
  for (uint32_t channel = 0; done < frames && channel < channels; channel++)
    for (size_t i = done; buffers[channel] && i < frames; i++) {
      const float size = fabsf(buffers[channel][i]);
      peak = size > peak && size <= FLT_MAX ? size : peak;
    }
  return peak;
}

// If the reader clears it in between, the value is lost only when a larger one was just read.
static void raise_to(_Atomic float *most, float value) {
  if (value > atomic_load_explicit(most, memory_order_relaxed))
    atomic_store_explicit(most, value, memory_order_relaxed);
}

static void count(_Atomic uint64_t *counter, uint64_t more) {
  const uint64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + more;
  atomic_store_explicit(counter, sum, memory_order_relaxed);
}

HOT void meters_add(Meters *meters, float input_peak, float output_peak, int64_t ns,
                    float seconds) {
  const float took = (float)ns / (float)NS_PER_S;
  raise_to(&meters->input_peak, input_peak);
  raise_to(&meters->output_peak, output_peak);
  raise_to(&meters->worst_seconds, took);
  raise_to(&meters->worst_share, took / seconds);
  count(&meters->total_ns, (uint64_t)ns);
  count(&meters->calls, 1);
  count(&meters->clipped, output_peak > 1.0F);
}

PinfoldMeters meters_take(Meters *meters) {
  const uint64_t calls = atomic_load(&meters->calls) - meters->taken_calls;
  const uint64_t ns = atomic_load(&meters->total_ns) - meters->taken_ns;
  meters->taken_calls += calls;
  meters->taken_ns += ns;
  const float total = (float)ns / (float)NS_PER_S;
  return (PinfoldMeters){.input_peak = atomic_exchange(&meters->input_peak, 0),
                         .output_peak = atomic_exchange(&meters->output_peak, 0),
                         .mean_seconds = calls ? total / (float)calls : 0,
                         .worst_seconds = atomic_exchange(&meters->worst_seconds, 0),
                         .worst_share = atomic_exchange(&meters->worst_share, 0),
                         .calls = (uint32_t)calls,
                         .clipped = atomic_load(&meters->clipped)};
}
