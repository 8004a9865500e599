// SPDX-License-Identifier: ISC
// A gain that moves to its target in a straight line. [any thread]
#ifndef PINFOLD_STREAM_GLIDE_H
#define PINFOLD_STREAM_GLIDE_H

#include "base/numbers.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  float target, step;
  uint32_t frames_left;
} Glide;

/// How long a control takes.
static inline uint32_t glide_frames(uint32_t rate) {
  return rate / 50;
}

static inline Glide glide_at(float value) {
  return (Glide){.target = value};
}

static inline bool glide_is_at(const Glide *glide, float value) {
  return glide->frames_left == 0 && glide->target == value;
}

/// The gain `i` frames on, which is exactly the target once the glide is over.
static inline float glide_value(const Glide *glide, int32_t i) {
  return glide->target - glide->step * (float)MAX((int32_t)glide->frames_left - i, 0);
}

/// A glide to the same target goes on as it was, unless `frames` is 0.
static inline void glide_to(Glide *glide, float target, uint32_t frames) {
  if (frames == 0)
    *glide = glide_at(target);
  else if (target != glide->target)
    *glide = (Glide){target, (target - glide_value(glide, 0)) / (float)frames, frames};
}

static inline void glide_advance(Glide *glide, size_t frames) {
  glide->frames_left -= (uint32_t)MIN(frames, glide->frames_left);
}

/// `to` may be `from`.
static inline void glide_scale(const Glide *glide, float *to, const float *from, uint32_t frames) {
  const Glide gain = *glide;
  for (int32_t i = 0; i < (int32_t)frames; i++)
    to[i] = from[i] * glide_value(&gain, i);
}

static inline void glide_add(const Glide *glide, float *restrict to, const float *restrict from,
                             uint32_t frames) {
  const Glide gain = *glide;
  for (int32_t i = 0; i < (int32_t)frames; i++)
    to[i] += from[i] * glide_value(&gain, i);
}

#endif
