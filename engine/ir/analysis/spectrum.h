// SPDX-License-Identifier: ISC
// Power spectra in order of frequency, from 0 Hz to half the rate.
//
// The CPU executor's FFT would not serve. Its bins lie half a step off, with none at 0 Hz, where a
// low-pass filter peaks. Their order and their last bits also change with the instruction set,
// and slices of one matrix on different machines must be normalised by the same factor.
#ifndef PINFOLD_IR_ANALYSIS_SPECTRUM_H
#define PINFOLD_IR_ANALYSIS_SPECTRUM_H

#include <pinfold/status.h>

#include <stddef.h>

/// Starts as zeros, and is used again from path to path.
typedef struct {
  size_t least_length; ///< Set by the caller: shorter responses get the bins of this length.
  size_t bins;         ///< Bin `bins` is half the rate.
  float *power;        ///< `bins` + 1 values, to be multiplied by `scale`.
  double scale;
  float *real, *imaginary, *cosines, *sines;
} Spectrum;

/// Zeros at the end of `taps` change nothing.
PinfoldStatus spectrum_take(Spectrum *spectrum, const float *taps, size_t length,
                            PinfoldError *why);

/// The mean power from `low` to `high`, which are shares of half the rate.
double spectrum_mean(const Spectrum *spectrum, double low, double high);

/// The highest power, also between bins, and where it is as a share of half the rate.
double spectrum_peak(const Spectrum *spectrum, double *where);

void spectrum_clear(Spectrum *spectrum);

#endif
