// SPDX-License-Identifier: ISC
#include "stream/mix.h"

#include "base/hot.h"
#include "base/numbers.h"
#include "base/samples.h"

#include <math.h>

DryPath *dry_path_new(uint32_t inputs, uint32_t outputs, const DryMatch *match) {
  const uint32_t all_outputs = MAX(match->all_outputs, outputs);
  DryRoute routes[PINFOLD_MAX_CHANNELS];
  uint32_t count = 0;
  for (uint32_t output = 0; output < outputs; output++) {
    for (uint32_t input = 0; input < inputs; input++) {
      const float gain = filter_dry_gain(inputs, all_outputs, input, match->first_output + output);
      if (gain != 0.0F)
        routes[count++] = (DryRoute){(uint16_t)input, (uint16_t)output, .gain = gain};
    }
  }
  DryPath *path = touched_new(sizeof *path + count * sizeof *routes);
  if (path) {
    *path = (DryPath){*match, .next_frame = UINT64_MAX, .route_count = count};
    memcpy(path->routes, routes, count * sizeof *routes);
  }
  return path;
}

void mix_init(Mix *mix, uint32_t outputs, uint32_t rate) {
  *mix = (Mix){.wet = glide_at(1),
               .lagged = glide_at(1),
               .glide_frames = glide_frames(rate),
               .outputs = outputs};
}

void mix_set(Mix *mix, float dry, float wet) {
  if (isfinite(dry))
    glide_to(&mix->dry, dry, mix->glide_frames);
  if (isfinite(wet)) {
    glide_to(&mix->wet, wet, mix->glide_frames);
    glide_to(&mix->lagged, wet != 0.0F ? 1.0F : 0.0F, mix->glide_frames);
  }
}

HOT void mix_advance(Mix *mix, size_t frames) {
  glide_advance(&mix->dry, frames);
  glide_advance(&mix->wet, frames);
  glide_advance(&mix->lagged, frames);
}

void mix_scale_wet(const Mix *mix, uint32_t skip, uint32_t frames, float *const *out) {
  Glide wet = mix->wet;
  glide_advance(&wet, skip);
  for (uint32_t c = 0; !glide_is_at(&wet, 1) && c < mix->outputs; c++)
    glide_scale(&wet, out[c], out[c], frames);
}

/// Reads one channel of a history from frame to frame.
typedef struct {
  const float *samples;
  uint32_t at, capacity;
  int64_t forgotten; ///< The frames still to come from before its beginning.
} Cursor;

static Cursor cursor_at(const History *history, uint64_t begin, uint32_t input, uint64_t frame) {
  const int64_t forgotten = (int64_t)(begin - frame);
  return (Cursor){history->samples + input * history->channel_stride,
                  (uint32_t)((forgotten > 0 ? begin : frame) % history->capacity),
                  history->capacity, forgotten};
}

static inline float cursor_next(Cursor *cursor) {
  if (cursor->forgotten-- > 0)
    return 0.0F;
  const float sample = cursor->samples[cursor->at];
  cursor->at = cursor->at + 1 == cursor->capacity ? 0 : cursor->at + 1;
  return sample;
}

/// After a swap, a reset or a pause, brings the states to `frame` from as far back as they
/// remember.
static void catch_up(DryPath *path, const History *history, uint64_t begin, uint64_t frame) {
  const Allpass *lag = &path->match.lag;
  for (DryRoute *route = path->routes; route < path->routes + path->route_count; route++) {
    route->state = (AllpassState){0};
    Cursor past = cursor_at(history, begin, route->input, frame - lag->delay - lag->ringing);
    for (uint32_t i = 0; i < lag->ringing; i++)
      allpass_step(lag, &route->state, cursor_next(&past));
  }
  path->begin = begin;
}

static void add_lagged(const Mix *mix, DryPath *path, const History *history, uint64_t frame,
                       int32_t count, float *const *out) {
  const Allpass lag = path->match.lag;
  const uint64_t begin = atomic_load_explicit(&history->begin, memory_order_relaxed);
  if (path->next_frame != frame || path->begin != begin)
    catch_up(path, history, begin, frame);
  path->next_frame = frame + (uint64_t)count;
  for (DryRoute *route = path->routes; route < path->routes + path->route_count; route++) {
    AllpassState state = route->state;
    Cursor now = cursor_at(history, begin, route->input, frame);
    Cursor past = cursor_at(history, begin, route->input, frame - lag.delay);
    for (int32_t i = 0; i < count; i++) {
      const float plain = cursor_next(&now),
                  late = (float)allpass_step(&lag, &state, cursor_next(&past));
      const float share = glide_value(&mix->lagged, i);
      out[route->output][i] +=
          (late * share + plain * (1 - share)) * route->gain * glide_value(&mix->dry, i);
    }
    route->state = state;
  }
}

void mix_add_dry(const Mix *mix, uint32_t skip, DryPath *path, const History *history,
                 uint64_t frame, uint32_t frames, float *const *out) {
  Mix moved = *mix;
  mix_advance(&moved, skip);
  const int32_t count = (int32_t)frames;
  const Allpass *lag = &path->match.lag;
  if ((lag->delay || lag->order) && !glide_is_at(&moved.lagged, 0)) {
    add_lagged(&moved, path, history, frame, count, out);
    return;
  }

  const Glide dry = moved.dry;
  const uint64_t begin = atomic_load_explicit(&history->begin, memory_order_relaxed);
  const int32_t forgotten = (int32_t)MIN(MAX(begin, frame) - frame, frames);
  for (int32_t done = forgotten, run; done < count; done += run) {
    const uint64_t at = frame + (uint64_t)done;
    run = MIN(count - done, (int32_t)(history->capacity - at % history->capacity));
    for (const DryRoute *route = path->routes; route < path->routes + path->route_count; route++) {
      const float *from = history_at(history, at) + route->input * history->channel_stride;
      float *to = out[route->output] + done;
      const float gain = route->gain;
      for (int32_t i = 0; i < run; i++)
        to[i] += from[i] * gain * glide_value(&dry, done + i);
    }
  }
}
