// SPDX-License-Identifier: ISC
// What a noise matrix must put out, worked out beforehand in float64, and the comparison with it.
#ifndef PINFOLD_BENCH_REFERENCE_H
#define PINFOLD_BENCH_REFERENCE_H

#include "row/noise.h"

#include <stdbool.h>

typedef struct {
  float *samples; ///< `length` for each output. The last NOISE_LOOP of them repeat for ever.
  size_t length;
  double power; ///< The mean square of that last loop.
  bool compact; ///< What is compared with it comes from compact spectra.
} Reference;

typedef struct {
  double error_energy, signal_energy;
  uint64_t samples;
  uint64_t wrong; ///< Samples that are off by more than -80 dB of the signal; if compact, -60.
} Tally;

/// The output once the input has run for the filter's length. Free it whatever the result.
PinfoldStatus reference_steady(Reference *reference, const NoiseMatrix *matrix, PinfoldError *why);

/// The same for the taps from `first` up to `end` alone.
PinfoldStatus reference_steady_part(Reference *reference, const NoiseMatrix *matrix, size_t first,
                                    size_t end, PinfoldError *why);

/// The first `frames` of the output, or a few more, after silence. Free it whatever the result.
PinfoldStatus reference_onset(Reference *reference, const NoiseMatrix *matrix, size_t frames,
                              PinfoldError *why);

/// Output `o` is input `o % inputs`. Free it whatever the result.
PinfoldStatus reference_echo(Reference *reference, const NoiseMatrix *matrix, PinfoldError *why);

void reference_free(Reference *reference);

/// Compares samples of one output from `frame`, with silence before frame 0. If `other` is not
/// NULL, anything between the two references is right, as in a fade.
void reference_compare(const Reference *reference, const Reference *other, uint32_t output,
                       int64_t frame, const float *samples, size_t count, Tally *tally);

/// Compares one sample with what is `expected` of a signal of that mean square.
void tally_add(Tally *tally, double sample, double expected, double power, bool compact);

/// Relative RMS error. NaN if nothing was compared.
double tally_error_db(const Tally *tally);

#endif
