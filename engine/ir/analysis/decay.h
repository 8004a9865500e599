// SPDX-License-Identifier: ISC
// Reverb time, from the energy in each of a response's equal parts.
#ifndef PINFOLD_IR_ANALYSIS_DECAY_H
#define PINFOLD_IR_ANALYSIS_DECAY_H

#include <stddef.h>

double mean_of(const double *values, size_t first, size_t end);

/// The parts that a fall of 60 dB takes: a line through Schroeder's curve from -5 to -35 dB.
/// 0 if nothing decays. It overwrites `energy`.
double decay_in_parts(double *energy, size_t count);

#endif
