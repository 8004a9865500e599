// SPDX-License-Identifier: ISC
// Normalising by energy, peak or output comes after the cuts and width. Where those act on the
// stream, a gain has to follow them. [not audio]
#ifndef PINFOLD_IR_BLEND_LEVELLER_H
#define PINFOLD_IR_BLEND_LEVELLER_H

#include <pinfold/shaping.h>

/// A filter's spectrum in bands, at the least, the usual and the most width.
typedef struct Survey Survey;

/// For one filter, which is normalised with no cuts or width. It starts as zeros.
typedef struct {
  PinfoldShaping measured; ///< The live fields for which `gain_db` holds.
  double gain_db;
  Survey *survey;
} Leveller;

/// Whether normalising depends on live fields. [any thread]
static inline bool levels_follow(const PinfoldShaping *shaping) {
  return shaping->normalise && shaping->normalise != PINFOLD_NORMALISE_LOUDNESS;
}

/// The gain that normalises `filter` after the live fields of `shaping`. An exact one takes as long
/// as shaping does. Otherwise it is estimated from the last exact one, in microseconds.
PinfoldStatus leveller_gain(Leveller *leveller, PinfoldFilter *filter,
                            const PinfoldShaping *shaping, bool exact, float *gain,
                            PinfoldError *why);

void leveller_clear(Leveller *leveller);

#endif
