// SPDX-License-Identifier: ISC
#include "stream/mix.h"

#include "base/numbers.h"
#include "lane/filter.h"

#include <math.h>

enum { GLIDES_PER_SECOND = 50 };

void mix_init(Mix *mix, uint32_t inputs, uint32_t outputs, uint32_t rate) {
  *mix = (Mix){.wet = {1, 1}, .glide_frames = rate / GLIDES_PER_SECOND, .outputs = outputs};
  for (uint32_t output = 0; output < outputs; output++) {
    for (uint32_t input = 0; input < inputs; input++) {
      const float gain = filter_dry_gain(inputs, outputs, input, output);
      if (gain != 0.0F)
        mix->routes[mix->route_count++] = (DryRoute){(uint16_t)input, (uint16_t)output, gain};
    }
  }
}

void mix_set(Mix *mix, float dry, float wet) {
  dry = isfinite(dry) ? dry : mix->dry.target;
  wet = isfinite(wet) ? wet : mix->wet.target;
  if (dry != mix->dry.target || wet != mix->wet.target) {
    mix->dry.target = dry;
    mix->wet.target = wet;
    mix->frames_left = mix->glide_frames;
  }
}

static float step_of(const Mix *mix, Gain gain) {
  return mix->frames_left ? (gain.target - gain.value) / (float)mix->frames_left : 0.0F;
}

void mix_advance(Mix *mix, size_t frames) {
  if (frames >= mix->frames_left) {
    mix->dry.value = mix->dry.target;
    mix->wet.value = mix->wet.target;
    mix->frames_left = 0;
    return;
  }
  mix->dry.value += step_of(mix, mix->dry) * (float)frames;
  mix->wet.value += step_of(mix, mix->wet) * (float)frames;
  mix->frames_left -= (uint32_t)frames;
}

/// The gain at frame `i`, which is exactly the target once the glide is over.
static inline float gain_at(Gain gain, float step, int32_t frames_left, int32_t i) {
  return gain.target - step * (float)MAX(frames_left - i, 0);
}

void mix_apply(const Mix *mix, uint32_t skip, const History *history, uint64_t frame,
               uint32_t frames, float *const *out) {
  const int32_t left = (int32_t)mix->frames_left - (int32_t)skip;
  const int32_t count = (int32_t)frames;
  const Gain wet = mix->wet;
  const Gain dry = mix->dry;
  const float wet_step = step_of(mix, wet);
  const float dry_step = step_of(mix, dry);
  for (uint32_t c = 0; c < mix->outputs; c++)
    for (int32_t i = 0; i < count; i++)
      out[c][i] *= gain_at(wet, wet_step, left, i);
  if (dry.value == 0.0F && dry.target == 0.0F)
    return;

  const uint64_t begin = atomic_load_explicit(&history->begin, memory_order_relaxed);
  const int32_t forgotten = (int32_t)MIN(MAX(begin, frame) - frame, frames);
  for (int32_t done = forgotten, run; done < count; done += run) {
    const uint64_t at = frame + (uint64_t)done;
    run = MIN(count - done, (int32_t)(history->capacity - at % history->capacity));
    for (const DryRoute *route = mix->routes; route < mix->routes + mix->route_count; route++) {
      const float *from = history_at(history, at) + route->input * history->channel_stride;
      float *to = out[route->output] + done;
      const float gain = route->gain;
      for (int32_t i = 0; i < run; i++)
        to[i] += from[i] * gain * gain_at(dry, dry_step, left, done + i);
    }
  }
}
