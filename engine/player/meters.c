// SPDX-License-Identifier: ISC
#include "player/meters.h"

#include "core/clock.h"

#include <string.h>

float meters_peak(const float *const *buffers, uint32_t channels, size_t frames) {
  // Magnitudes are in the order of their bits, and a maximum of integers is vectorised.
  enum { INFINITY_BITS = 0x7f800000 };
  int32_t largest = 0;
  for (uint32_t channel = 0; channel < channels; channel++) {
    const float *samples = buffers[channel];
    if (!samples)
      continue;
    for (size_t i = 0; i < frames; i++) {
      int32_t bits;
      memcpy(&bits, &samples[i], sizeof bits);
      bits &= INT32_MAX;
      bits &= -(bits < INFINITY_BITS);
      largest = bits > largest ? bits : largest;
    }
  }
  float peak;
  memcpy(&peak, &largest, sizeof peak);
  return peak;
}

// If the reader clears it in between, the value is lost only when a larger one was just read.
static void raise_to(_Atomic float *most, float value) {
  if (value > atomic_load_explicit(most, memory_order_relaxed))
    atomic_store_explicit(most, value, memory_order_relaxed);
}

void meters_add(Meters *meters, float input_peak, float output_peak, int64_t ns, float seconds) {
  const float took = (float)ns / (float)NS_PER_S;
  raise_to(&meters->input_peak, input_peak);
  raise_to(&meters->output_peak, output_peak);
  raise_to(&meters->worst_seconds, took);
  raise_to(&meters->worst_share, took / seconds);
  atomic_fetch_add_explicit(&meters->total_ns, (uint64_t)ns, memory_order_relaxed);
  atomic_fetch_add_explicit(&meters->calls, 1, memory_order_relaxed);
  if (output_peak > 1.0F)
    atomic_fetch_add_explicit(&meters->clipped, 1, memory_order_relaxed);
}

PinfoldMeters meters_take(Meters *meters) {
  const uint32_t calls = atomic_exchange(&meters->calls, 0);
  const float total = (float)atomic_exchange(&meters->total_ns, 0) / (float)NS_PER_S;
  return (PinfoldMeters){.input_peak = atomic_exchange(&meters->input_peak, 0),
                         .output_peak = atomic_exchange(&meters->output_peak, 0),
                         .mean_seconds = calls ? total / (float)calls : 0,
                         .worst_seconds = atomic_exchange(&meters->worst_seconds, 0),
                         .worst_share = atomic_exchange(&meters->worst_share, 0),
                         .calls = calls,
                         .clipped = atomic_load(&meters->clipped)};
}
