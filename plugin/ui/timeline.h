// SPDX-License-Identifier: ISC
// Where shaping falls on the file's own time. [any thread]
#ifndef PINFOLD_UI_TIMELINE_H
#define PINFOLD_UI_TIMELINE_H

#include "picture.h"

#include <math.h>

/// In seconds of the file.
typedef struct {
  double whole;   ///< Its length, with its reverb time.
  double extent;  ///< The longer of that and the file's own.
  double trimmed; ///< What the start counts from.
  double start, end;
  double fade_in, fade_out;
  double fall;  ///< Of the Decay control, in dB a second.
  double zero;  ///< Where the sound begins, predelay included.
  double speed; ///< What passes in one second of sound; negative if reversed.
} Timeline;

static inline Timeline timeline_of(const Picture *picture, unsigned layer,
                                   const PinfoldShaping *shaping) {
  const LayerPicture *file = &picture->layers[layer];
  const size_t cut = shaping->onset && file->onset != SIZE_MAX ? file->onset
                     : shaping->trim || shaping->onset         ? file->silence
                                                               : 0;
  Timeline line = {.whole = (double)picture->waves[layer][WAVE_TIMED].frames / picture->rate,
                   .fall = shaping->decay_ms > 0 ? 60000 / shaping->decay_ms : 0,
                   .trimmed = (double)cut / picture->rate,
                   .speed = (shaping->reverse ? -100 : 100) / (100.0 + shaping->stretch_percent)};
  line.extent =
      fmax(line.whole, (double)picture->waves[layer][WAVE_ORIGINAL].frames / picture->rate);
  line.start = fmin(line.trimmed + shaping->start_ms / 1000.0, line.whole);
  line.end = shaping->length_ms > 0 ? fmin(line.start + shaping->length_ms / 1000.0, line.whole)
                                    : line.whole;
  line.fade_in = fmin(shaping->fade_in_ms / 1000.0, line.end - line.start);
  line.fade_out = fmin(shaping->fade_out_ms / 1000.0, line.end - line.start);
  line.zero =
      (shaping->reverse ? line.end : line.start) - shaping->predelay_ms / 1000.0 * line.speed;
  return line;
}

/// The gain of a fade that has gone `part` of its way up.
static inline double fade_gain(double part) {
  return part >= 1 ? 1 : 0.5 - 0.5 * cos(M_PI * fmax(part, 0));
}

/// The gain of both fades at a time between start and end.
static inline double timeline_fades(const Timeline *line, double at) {
  return (line->fade_in > 0 ? fade_gain((at - line->start) / line->fade_in) : 1) *
         (line->fade_out > 0 ? fade_gain((line->end - at) / line->fade_out) : 1);
}

#endif
