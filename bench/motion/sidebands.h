// SPDX-License-Identifier: ISC
// How clean a tone stays while the head turns.
#ifndef PINFOLD_BENCH_SIDEBANDS_H
#define PINFOLD_BENCH_SIDEBANDS_H

#include <pinfold/motion.h>

typedef struct {
  const char *path; ///< Of a bank that one source can take.
  PinfoldInterpolation interpolation;
} Turn;

/// A ChildJob from a Turn to a double: of a tone of 1 kHz at 100 degrees a second, the share of the
/// energy that lies more than 200 Hz away, in dB.
PinfoldStatus sidebands_measure(const void *task, void *result, PinfoldError *why);

#endif
