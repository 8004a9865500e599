// SPDX-License-Identifier: ISC
// How a reverb decays in each octave, measured over all its paths.
#ifndef PINFOLD_IR_SHAPING_REVERB_BANDS_H
#define PINFOLD_IR_SHAPING_REVERB_BANDS_H

#include <pinfold/filter.h>

/// The lowest ends at 125 Hz, and the highest starts at 16 kHz.
#define REVERB_BANDS 9u

/// Times are in steps from the direct sound. Levels are natural logarithms of a step's energy.
typedef struct {
  double *energy; ///< In each step.
  /// Neighbours overlap and are in phase, so a band brings this many times its own energy.
  double overlap;
  size_t origin; ///< Where the decay starts: later than 0 if a gap follows the direct sound.
  /// From `first` to `clean` the decay is clear of the direct sound, of noise and of the file's
  /// end. Both are 0 if the band has no such part.
  size_t first, clean;
  double *levels; ///< Over that part: smooth, and never rising.
  double slope;   ///< Their mean fall in a step.
} ReverbBand;

typedef struct {
  size_t direct, step; ///< In frames.
  size_t steps;
  double time; ///< Of all bands together, in steps; 0 if this is no reverb.
  ReverbBand bands[REVERB_BANDS];
  double *memory;
} Reverb;

/// Release it with reverb_clear, also on failure.
PinfoldStatus reverb_measure(const PinfoldFilter *filter, size_t direct, Reverb *reverb,
                             PinfoldError *why);

void reverb_clear(Reverb *reverb);

/// The smooth level at any time: before and after the clean part, it goes on at the mean slope.
double reverb_level(const ReverbBand *band, double time);

/// Moves a band from `rest` to `taps`, with its phase kept. Called for each band from 0 up, it
/// gives bands that add up to what `rest` was.
void reverb_split(unsigned band, uint32_t rate, float *rest, float *taps, size_t length);

#endif
