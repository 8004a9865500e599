// SPDX-License-Identifier: ISC
// Works out formulas, in double precision, and holds what later ones will need.
#ifndef PINFOLD_IR_CHAINS_EVALUATE_H
#define PINFOLD_IR_CHAINS_EVALUATE_H

#include "ir/chains/formula.h"
#include "ir/chains/transform.h"

typedef struct {
  Formulas *formulas;
  Transform transform;
  uint64_t memory; ///< Bytes for values that only later paths need.
  uint64_t held;
} Evaluator;

/// Counts the uses of every formula's parts. The caller has set `uses` in those that it will ask
/// for.
void evaluator_begin(Evaluator *evaluator);

/// Gives `formula` its value, which lasts until evaluator_release.
PinfoldStatus evaluator_run(Evaluator *evaluator, Formula *formula, PinfoldError *why);

void evaluator_release(Evaluator *evaluator, Formula *formula);

#endif
