// SPDX-License-Identifier: ISC
// Runs of samples. All that does not allocate is for any thread.
#ifndef PINFOLD_BASE_SAMPLES_H
#define PINFOLD_BASE_SAMPLES_H

#include "base/numbers.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { CACHE_LINE = 64, LINE_SAMPLES = CACHE_LINE / sizeof(float) };

/// Aligned zeros whose pages are touched, so that the audio thread takes no page fault. Release
/// them with free. [not audio]
static inline void *touched_new(size_t bytes) {
  bytes = round_up(bytes + 1, CACHE_LINE);
  void *memory = aligned_alloc(CACHE_LINE, bytes);
  return memory ? memset(memory, 0, bytes) : NULL;
}

/// [not audio]
static inline float *samples_new(size_t count) {
  return touched_new(count * sizeof(float));
}

static inline void samples_clear(float *samples, size_t count) {
  memset(samples, 0, count * sizeof *samples);
}

static inline void samples_copy(float *to, const float *from, size_t count) {
  memcpy(to, from, count * sizeof *to);
}

/// A copy for memory that this core will not read: whole lines go past the caches, and so need not
/// be fetched first. No later store is sure to be seen after it until samples_finish_sending.
static inline void samples_send(float *to, const float *from, size_t count) {
#ifdef __SSE__
  if (count % LINE_SAMPLES == 0 && (uintptr_t)to % CACHE_LINE == 0) {
    for (size_t i = 0; i < count; i += sizeof(__m128) / sizeof(float))
      _mm_stream_ps(to + i, _mm_loadu_ps(from + i));
    return;
  }
#endif
  samples_copy(to, from, count);
}

static inline void samples_finish_sending(void) {
#ifdef __SSE__
  _mm_sfence();
#endif
}

static inline void samples_add(float *restrict to, const float *restrict from, size_t count) {
  for (size_t i = 0; i < count; i++)
    to[i] += from[i];
}

/// The largest magnitude. Floats order as their bits do, and a loop over those is vectorised.
static inline float samples_peak(const float *samples, size_t count) {
  int32_t most = 0;
  for (size_t i = 0; i < count; i++) {
    int32_t bits;
    memcpy(&bits, &samples[i], sizeof bits);
    most = MAX(most, bits & INT32_MAX);
  }
  float peak;
  memcpy(&peak, &most, sizeof peak);
  return peak;
}

/// The first sample above that share of the peak; `count` if all are zero.
static inline size_t samples_onset(const float *samples, size_t count, float share) {
  const float level = share * samples_peak(samples, count);
  size_t onset = 0;
  while (onset < count && __builtin_fabsf(samples[onset]) <= level)
    onset++;
  return onset;
}

/// How many channels are fetched ahead of their use. More would only queue up.
enum { CHANNELS_AHEAD = 4 };

static inline void bytes_prefetch(const void *start, size_t bytes) {
  for (size_t at = 0; at < bytes; at += CACHE_LINE)
    __builtin_prefetch((const char *)start + at);
  __builtin_prefetch((const char *)start + bytes - 1);
}

/// Asks for the first lines of a run; the hardware follows a longer one by itself.
static inline void samples_prefetch(const float *samples, size_t count) {
  for (size_t i = 0; i < MIN(count, 4 * LINE_SAMPLES); i += LINE_SAMPLES)
    __builtin_prefetch(samples + i);
}

#endif
