// SPDX-License-Identifier: ISC
// The samples of the files that Pinfold writes. [any thread]
#ifndef PINFOLD_COMMON_SAMPLE_FORMAT_H
#define PINFOLD_COMMON_SAMPLE_FORMAT_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h>

#define SAMPLE_FORMATS "auto|f32|f64|s16|s24|s32"
typedef enum {
  FORMAT_AUTO,
  FORMAT_F32,
  FORMAT_F64,
  FORMAT_S16,
  FORMAT_S24,
  FORMAT_S32
} SampleFormat;

static inline bool sample_is_integer(SampleFormat format) {
  return format >= FORMAT_S16;
}

/// Auto is f32.
static inline unsigned sample_bytes(SampleFormat format) {
  return format == FORMAT_F64 ? 8 : format == FORMAT_S24 ? 3 : format == FORMAT_S16 ? 2 : 4;
}

/// The steps of an integer format from zero to full scale.
static inline double sample_steps(SampleFormat format) {
  return (double)(1U << (8 * sample_bytes(format) - 1));
}

/// The nearest step that there is. Full scale itself becomes the step below.
static inline int32_t sample_round(double sample, double steps) {
  const double nearest = rint(sample * steps);
  return (int32_t)MIN(MAX(nearest, -steps), steps - 1);
}

static inline bool sample_clips(double sample, double steps) {
  return fabs(rint(sample * steps)) > steps;
}

#endif
