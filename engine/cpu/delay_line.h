// SPDX-License-Identifier: ISC
// The frequency-domain delay line: the spectra of each input's latest windows at one partition
// size.
#ifndef PINFOLD_CPU_DELAY_LINE_H
#define PINFOLD_CPU_DELAY_LINE_H

#include "cpu/fft.h"

typedef struct {
  const Fft *fft;
  float *tiles;
  /// For each input, the ages from its newest sound to its oldest. Places outside hold anything.
  Span *sounding;
  uint32_t inputs, depth;
  uint32_t newest; ///< The place of age 0. Older ones follow it.
} DelayLine;

/// The floats that its tiles take.
static inline size_t delay_line_floats(const Fft *fft, uint32_t inputs, uint32_t depth) {
  return (size_t)inputs * depth * fft_spectrum_floats(fft);
}

/// Returns false if out of memory. Free the line whatever the result. [not audio]
bool delay_line_init(DelayLine *line, const Fft *fft, uint32_t inputs, uint32_t depth);

/// [owner]
void delay_line_free(DelayLine *line);

/// Makes every place silence. [owner]
void delay_line_clear(DelayLine *line);

/// Takes the spectra of a line of the same size. [owner of both]
void delay_line_copy(DelayLine *line, const DelayLine *from);

/// Ages every place by one block. Each input must then be stored. [owner]
void delay_line_advance(DelayLine *line);

/// Makes the window of two blocks an input's newest place. It may be stored again as `newer` fills.
/// `work` holds one spectrum. [one thread for each input]
void delay_line_store(DelayLine *line, uint32_t input, const float *older, const float *newer,
                      float *work);

#endif
