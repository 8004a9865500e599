// SPDX-License-Identifier: ISC
// The spectra of a stream's latest windows at one partition size: a ring of slots for each input.
#ifndef PINFOLD_CPU_INPUT_SPECTRA_H
#define PINFOLD_CPU_INPUT_SPECTRA_H

#include "cpu/fft.h"

typedef struct {
  const Fft *fft;
  float *tiles;
  /// For each input, the ages from its newest sound to its oldest. Slots outside hold anything.
  Span *sounding;
  uint32_t inputs, slots;
  uint32_t newest; ///< The slot of age 0. Older ones follow it.
} InputSpectra;

/// Returns false if out of memory. Free the spectra whatever the result. [not audio]
bool input_spectra_init(InputSpectra *spectra, const Fft *fft, uint32_t inputs, uint32_t slots);

/// [owner]
void input_spectra_free(InputSpectra *spectra);

/// Makes every slot silence. [owner]
void input_spectra_clear(InputSpectra *spectra);

/// Ages every slot by one block. Each input must then be stored. [owner]
void input_spectra_advance(InputSpectra *spectra);

/// Makes the window of two blocks an input's newest slot. It may be stored again as `newer` fills.
/// `work` holds one spectrum. [one thread for each input]
void input_spectra_store(InputSpectra *spectra, uint32_t input, const float *older,
                         const float *newer, float *work);

#endif
