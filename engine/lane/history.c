// SPDX-License-Identifier: ISC
#include "lane/history.h"

#include "base/error.h"
#include "base/floats.h"
#include "base/hot.h"
#include "base/samples.h"

#include <math.h>

PinfoldStatus history_init(History *history, uint32_t channels, uint32_t capacity,
                           PinfoldError *why) {
  // An odd number of lines between channels keeps them out of one another's cache sets.
  const size_t stride = round_up(capacity, 2 * LINE_SAMPLES) + 5 * LINE_SAMPLES;
  *history = (History){.samples = floats_new_zero(stride * channels),
                       .channel_stride = stride,
                       .channels = channels,
                       .capacity = capacity};
  return history->samples ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

void history_free(History *history) {
  free(history->samples);
  history->samples = NULL;
}

void history_begin_at(History *history, uint64_t frame) {
  history->begin = frame;
  history->end = frame;
}

void history_fade_in(History *history, uint32_t frames) {
  for (uint32_t f = 0; f < frames; f++) {
    float *samples = history_at(history, history->begin + f);
    const float gain = (float)f / (float)frames;
    for (uint32_t c = 0; c < history->channels; c++)
      samples[c * history->channel_stride] *= gain;
  }
}

/// No audio is this large, and with the largest taps its sums would overflow.
#define BAD_EXPONENT 40

typedef struct {
  bool sounds; ///< A sample is neither zero nor denormal.
  bool bad;    ///< A sample is NaN or too large.
} Survey;

static Survey survey(const float *samples, size_t count) {
  const uint32_t exponent = 0x7F800000U;
  uint32_t any = 0;
  uint32_t carried = 0; // Only a bad exponent carries into the top bit.
  for (size_t i = 0; i < count; i++) {
    uint32_t bits;
    memcpy(&bits, &samples[i], sizeof bits);
    any |= bits;
    carried |= (bits & exponent) + ((129U - BAD_EXPONENT) << 23);
  }
  return (Survey){(any & exponent) != 0, carried >> 31 != 0};
}

static uint32_t silence_bad_samples(float *samples, uint32_t count) {
  uint32_t bad = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (!(fabsf(samples[i]) < (float)(UINT64_C(1) << BAD_EXPONENT))) {
      samples[i] = 0.0F;
      bad++;
    }
  }
  return bad;
}

HOT Appended history_append(History *history, const float *const *in, size_t skip,
                            uint32_t frames) {
  const uint64_t end = atomic_load_explicit(&history->end, memory_order_relaxed);
  Appended appended = {0, false};
  float *to = history_at(history, end);
  for (uint32_t c = 0; c < history->channels; c++, to += history->channel_stride) {
    if (c + 1 < history->channels)
      samples_prefetch(to + history->channel_stride, frames);
    const Survey found = in && in[c] ? survey(in[c] + skip, frames) : (Survey){false, false};
    if (!found.sounds) {
      samples_clear(to, frames);
      continue;
    }
    samples_copy(to, in[c] + skip, frames);
    appended.sounded = true;
    if (found.bad)
      appended.bad_samples += silence_bad_samples(to, frames);
  }
  atomic_store_explicit(&history->end, end + frames, memory_order_release);
  return appended;
}

void history_copy(History *history, const History *from, uint64_t first, uint64_t frames) {
  uint64_t end = atomic_load_explicit(&history->end, memory_order_relaxed);
  while (frames) {
    const uint64_t room = history->capacity - end % history->capacity;
    const uint64_t run = MIN(MIN(frames, room), from->capacity - first % from->capacity);
    float *to = history_at(history, end);
    const float *source = history_at(from, first);
    for (uint32_t c = 0; c < history->channels; c++)
      samples_copy(to + c * history->channel_stride, source + c * from->channel_stride, run);
    end += run;
    first += run;
    frames -= run;
  }
  atomic_store_explicit(&history->end, end, memory_order_release);
}

bool input_is_silent(const float *const *in, uint32_t channels, size_t frames) {
  for (uint32_t c = 0; in && c < channels; c++)
    if (in[c] && survey(in[c], frames).sounds)
      return false;
  return true;
}
