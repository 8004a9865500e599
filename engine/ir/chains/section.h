// SPDX-License-Identifier: ISC
// Recursive filters of first and second order, as equalisers and crossovers describe them.
#ifndef PINFOLD_IR_CHAINS_SECTION_H
#define PINFOLD_IR_CHAINS_SECTION_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
  SECTION_LOW_PASS,
  SECTION_HIGH_PASS,
  SECTION_ALL_PASS,
  SECTION_LOW_SHELF, ///< At `hz`, a shelf has half its gain in dB.
  SECTION_HIGH_SHELF,
  SECTION_BAND_PASS,
  SECTION_NOTCH,
  SECTION_PEAK,
  SECTION_MOVED_NOTCH, ///< Poles at `hz`, and zeros at `other_hz`. The treble keeps its level.
  SECTION_LINKWITZ,    ///< Replaces the poles at `hz` by those at `other_hz`.
} SectionKind;

typedef struct {
  SectionKind kind;
  bool first_order; ///< For the first five kinds. It then has no width.
  double hz, gain_db;
  double q, octaves, slope; ///< One gives the width. A shelf's slope is 1 for 12 dB an octave.
  double other_hz, other_q;
} Section;

/// By the bilinear transform. a[0] becomes 1.
void section_design(const Section *section, double rate, double b[3], double a[3]);

#define MAX_RECURSIVE_ORDER 512u

/// Whether all roots of a denominator with a[0] = 1 lie inside `radius`.
bool poles_lie_within(const double *a, size_t count, double radius);

#endif
