// SPDX-License-Identifier: ISC
#include "stream/wet/delay.h"

#include "base/samples.h"

#include <math.h>

enum { PAGE = 1024, PIECE = 256, FEWEST_TAPS = 4 };
/// A time in milliseconds seldom gives a whole number exactly.
#define NEGLIGIBLE_FRAMES 1e-3

void interpolator_design(Interpolator *interpolator, double frames) {
  if (fabs(frames - round(frames)) < NEGLIGIBLE_FRAMES) {
    interpolator->first = (uint32_t)round(frames);
    interpolator->count = 1;
    interpolator->taps[0] = 1;
    return;
  }
  const uint32_t before = (uint32_t)frames + 1;
  const uint32_t count = MAX(2 * MIN(before, MOST_INTERPOLATOR_TAPS / 2), FEWEST_TAPS);
  interpolator->first = before - MIN(before, count / 2);
  interpolator->count = count;
  const double at = frames - interpolator->first;
  double tap = 1;
  for (uint32_t k = 1; k < count; k++)
    tap *= (k - at) / k;
  for (uint32_t k = 0; k < count; k++) {
    interpolator->taps[k] = fabs(tap) < 1e-12 ? 0 : (float)tap;
    tap *= (at - k) / (k + 1 - at) * (count - 1 - k) / (k + 1);
  }
}

/// Beside the past, there is the page that is being written.
static uint32_t pages_for(double frames) {
  return frames > 0 ? (uint32_t)divide_up((uint64_t)frames + MOST_INTERPOLATOR_TAPS, PAGE) + 1 : 0;
}

bool delay_init(Delay *delay, uint32_t channels, uint32_t longest, uint32_t fade_frames) {
  const uint32_t most = pages_for(longest);
  *delay = (Delay){.fade_frames = fade_frames,
                   .channels = channels,
                   .most_pages = most,
                   .pages = touched_new(2 * (size_t)most * sizeof(float *))};
  delay->past = delay->pages ? delay->pages + most : NULL;
  interpolator_design(&delay->now, 0);
  return delay->pages != NULL;
}

void delay_free(Delay *delay) {
  for (uint32_t p = 0; p < delay->page_count; p++)
    free(delay->pages[p]);
  free((void *)delay->pages);
}

bool delay_reserve(Delay *delay, uint32_t frames) {
  const uint32_t wanted = MIN(pages_for(frames), delay->most_pages);
  uint32_t count = delay->page_count;
  while (count < wanted && (delay->pages[count] = samples_new((size_t)delay->channels * PAGE)))
    count++;
  delay->page_count = count;
  return count >= wanted;
}

bool delay_has_room(const Delay *delay, double frames) {
  return pages_for(frames) <= delay->page_count;
}

uint32_t delay_reach(const Delay *delay) {
  return delay->page_count * PAGE;
}

void delay_forget(Delay *delay) {
  delay->begin = delay->end = delay->pages_used = delay->faded = 0;
  delay->follows_silence = true;
  if (delay->length != delay->wanted && delay_has_room(delay, delay->wanted))
    interpolator_design(&delay->now, delay->length = delay->wanted);
  delay->next_length = delay->length;
}

static float **page_of(const Delay *delay, uint64_t frame) {
  return &delay->past[frame / PAGE % delay->most_pages];
}

static void turn_page(Delay *delay) {
  if (delay->pages_used < delay->page_count) {
    *page_of(delay, delay->end) = delay->pages[delay->pages_used++];
    return;
  }
  *page_of(delay, delay->end) = *page_of(delay, delay->begin);
  delay->begin += PAGE;
  delay->follows_silence = false;
}

/// Copies `count` frames of a channel that end `back` frames before the newest.
static void read_past(const Delay *delay, uint32_t channel, uint32_t back, uint32_t count,
                      float *to) {
  int64_t frame = (int64_t)delay->end - back - count;
  for (uint32_t done = 0, run; done < count; done += run, frame += run) {
    if (frame < (int64_t)delay->begin) {
      run = (uint32_t)MIN(count - done, (int64_t)delay->begin - frame);
      samples_clear(to + done, run);
    } else {
      const size_t at = (size_t)frame % PAGE;
      run = MIN(count - done, PAGE - (uint32_t)at);
      samples_copy(to + done, *page_of(delay, (uint64_t)frame) + (size_t)channel * PAGE + at, run);
    }
  }
}

static void interpolate(const Delay *delay, const Interpolator *by, uint32_t channel,
                        uint32_t frames, float *restrict to) {
  if (by->count == 1) {
    read_past(delay, channel, by->first, frames, to);
    return;
  }
  float past[PIECE + MOST_INTERPOLATOR_TAPS];
  read_past(delay, channel, by->first, frames + by->count - 1, past);
  samples_clear(to, frames);
  for (uint32_t k = 0; k < by->count; k += 2) {
    const float *from = past + by->count - 2 - k, later = by->taps[k], earlier = by->taps[k + 1];
    for (size_t i = 0; i < frames; i++)
      to[i] += later * from[i + 1] + earlier * from[i];
  }
}

static void fade_to_next(const Delay *delay, uint32_t channel, uint32_t frames, float *out) {
  float next[PIECE];
  interpolate(delay, &delay->next, channel, frames, next);
  const float step = 1.0F / (float)delay->fade_frames;
  for (int32_t i = 0; i < (int32_t)frames; i++) {
    const float t = (float)((int32_t)delay->faded + i) * step;
    out[i] += (next[i] - out[i]) * t * t * (3 - 2 * t);
  }
}

static bool can_reach(const Delay *delay, double frames) {
  return delay_has_room(delay, frames) &&
         (delay->follows_silence || frames == 0 ||
          frames + MOST_INTERPOLATOR_TAPS <= (double)(delay->end - delay->begin));
}

/// Delays one piece, from `skip` frames into the channels, and returns its length.
static uint32_t run_piece(Delay *delay, float *const *channels, uint32_t skip, uint32_t most) {
  const uint32_t at = (uint32_t)(delay->end % PAGE);
  if (at == 0)
    turn_page(delay);
  if (delay->next_length == delay->length && delay->wanted != delay->length &&
      can_reach(delay, delay->wanted))
    interpolator_design(&delay->next, delay->next_length = delay->wanted);
  const bool fades = delay->next_length != delay->length;
  uint32_t frames = MIN(MIN(most, PIECE), PAGE - at);
  if (fades)
    frames = MIN(frames, delay->fade_frames - delay->faded);
  float *page = *page_of(delay, delay->end) + at;
  delay->end += frames;
  for (uint32_t c = 0; c < delay->channels; c++) {
    samples_copy(page + (size_t)c * PAGE, channels[c] + skip, frames);
    if (delay->length != 0)
      interpolate(delay, &delay->now, c, frames, channels[c] + skip);
    if (fades)
      fade_to_next(delay, c, frames, channels[c] + skip);
  }
  if (fades && (delay->faded += frames) == delay->fade_frames) {
    delay->faded = 0;
    delay->length = delay->next_length;
    delay->now = delay->next;
  }
  return frames;
}

void delay_run(Delay *delay, float *const *channels, uint32_t frames) {
  if (delay->page_count == 0) {
    delay->follows_silence = false;
    return;
  }
  for (uint32_t done = 0; done < frames;)
    done += run_piece(delay, channels, done, frames - done);
}
