// SPDX-License-Identifier: ISC
// Stages in series, and configurations that have filters in series, folded into one filter.
#ifndef PINFOLD_IR_CHAIN_H
#define PINFOLD_IR_CHAIN_H

#include "ir/configs/dialect.h"

/// What a later stage showed, where neither the caller nor the first stages say: an equaliser takes
/// the channels and the rate of the crossover after it.
typedef struct {
  uint32_t inputs, rate;
  bool is_new; ///< The load has stopped, and must start again. Each field is set only once.
} ChainGuess;

/// `dialect` is that of the first file, or NULL. `stages` has room for all. The filter is made as
/// generator_build does.
PinfoldStatus chain_make(const Load *load, const Dialect *dialect, uint64_t memory,
                         ChainGuess *guess, PinfoldIrStage *stages, PinfoldFilter **filter,
                         PinfoldError *why);

#endif
