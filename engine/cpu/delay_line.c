// SPDX-License-Identifier: ISC
#include "cpu/delay_line.h"

#include "base/floats.h"
#include "base/hot.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

bool delay_line_init(DelayLine *line, const Fft *fft, uint32_t inputs, uint32_t depth) {
  *line = (DelayLine){.fft = fft,
                      .tiles = floats_new_zero(delay_line_floats(fft, inputs, depth)),
                      .sounding = calloc(inputs + 1, sizeof(Span)),
                      .inputs = inputs,
                      .depth = depth};
  return line->tiles && line->sounding;
}

void delay_line_free(DelayLine *line) {
  free(line->tiles);
  free(line->sounding);
  *line = (DelayLine){0};
}

void delay_line_clear(DelayLine *line) {
  memset(line->sounding, 0, line->inputs * sizeof(Span));
}

void delay_line_copy(DelayLine *line, const DelayLine *from) {
  memcpy(line->tiles, from->tiles,
         (size_t)line->inputs * line->depth * fft_spectrum_floats(line->fft) * sizeof(float));
  memcpy(line->sounding, from->sounding, line->inputs * sizeof(Span));
  line->newest = from->newest;
}

HOT void delay_line_advance(DelayLine *line) {
  line->newest = (line->newest ? line->newest : line->depth) - 1;
  for (uint32_t input = 0; input < line->inputs; input++) {
    Span *span = &line->sounding[input];
    const Span aged = {span->from + 1, MIN(span->to + 1, line->depth)};
    *span = aged.from < aged.to ? aged : (Span){0, 0};
  }
}

HOT void delay_line_store(DelayLine *line, uint32_t input, const float *older, const float *newer,
                          float *work) {
  const Fft *fft = line->fft;
  const size_t tile_floats = kernels_tile_floats(fft->kernels);
  const size_t stride = line->depth * tile_floats;
  float *place =
      line->tiles + (size_t)input * fft->twiddles.tiles * stride + line->newest * tile_floats;
  Span *span = &line->sounding[input];
  if (!fft->kernels->is_silent(newer, fft->size) || !fft->kernels->is_silent(older, fft->size)) {
    fft->kernels->forward(&fft->twiddles, older, newer, work, place, stride);
    *span = (Span){0, MAX(span->to, 1)};
  } else if (span->from < span->to) {
    // The next sound may put this place inside the span.
    for (size_t tile = 0; tile < fft->twiddles.tiles; tile++)
      memset(place + tile * stride, 0, tile_floats * sizeof *place);
  }
}
