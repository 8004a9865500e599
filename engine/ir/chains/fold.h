// SPDX-License-Identifier: ISC
// Makes the taps of a matrix of formulas.
#ifndef PINFOLD_IR_CHAINS_FOLD_H
#define PINFOLD_IR_CHAINS_FOLD_H

#include "ir/chains/matrix.h"
#include "ir/layouts/load_context.h"

/// Makes the filter, as generator_build does, less the options' compensation. Takes over the
/// formulas and the matrix's paths, also on failure.
PinfoldStatus fold_matrix(const Load *load, Formulas *formulas, const Matrix *matrix,
                          uint64_t memory, PinfoldFilter **filter, PinfoldError *why);

#endif
