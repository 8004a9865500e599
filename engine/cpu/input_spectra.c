// SPDX-License-Identifier: ISC
#include "cpu/input_spectra.h"

#include "base/numbers.h"
#include "cpu/floats.h"

#include <stdlib.h>
#include <string.h>

bool input_spectra_init(InputSpectra *spectra, const Fft *fft, uint32_t inputs, uint32_t slots) {
  *spectra =
      (InputSpectra){.fft = fft,
                     .tiles = floats_new_zero((size_t)inputs * slots * fft_spectrum_floats(fft)),
                     .sounding = calloc(inputs + 1, sizeof(Span)),
                     .inputs = inputs,
                     .slots = slots};
  return spectra->tiles && spectra->sounding;
}

void input_spectra_free(InputSpectra *spectra) {
  free(spectra->tiles);
  free(spectra->sounding);
  *spectra = (InputSpectra){0};
}

void input_spectra_clear(InputSpectra *spectra) {
  memset(spectra->sounding, 0, spectra->inputs * sizeof(Span));
}

void input_spectra_advance(InputSpectra *spectra) {
  spectra->newest = (spectra->newest ? spectra->newest : spectra->slots) - 1;
  for (uint32_t input = 0; input < spectra->inputs; input++) {
    Span *span = &spectra->sounding[input];
    const Span aged = {span->from + 1, MIN(span->to + 1, spectra->slots)};
    *span = aged.from < aged.to ? aged : (Span){0, 0};
  }
}

void input_spectra_store(InputSpectra *spectra, uint32_t input, const float *older,
                         const float *newer, float *work) {
  const Fft *fft = spectra->fft;
  const size_t tile_floats = kernels_tile_floats(fft->kernels);
  const size_t stride = spectra->slots * tile_floats;
  float *slot =
      spectra->tiles + (size_t)input * fft->twiddles.tiles * stride + spectra->newest * tile_floats;
  Span *span = &spectra->sounding[input];
  if (!fft->kernels->is_silent(newer, fft->size) || !fft->kernels->is_silent(older, fft->size)) {
    fft->kernels->forward(&fft->twiddles, older, newer, work, slot, stride);
    *span = (Span){0, MAX(span->to, 1)};
  } else if (span->from < span->to) {
    // The next sound may put this slot inside the span.
    for (size_t tile = 0; tile < fft->twiddles.tiles; tile++)
      memset(slot + tile * stride, 0, tile_floats * sizeof *slot);
  }
}
