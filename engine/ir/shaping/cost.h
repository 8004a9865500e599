// SPDX-License-Identifier: ISC
// Trimming and normalising read every tap, which takes hours for a matrix that could never play.
#ifndef PINFOLD_IR_SHAPING_COST_H
#define PINFOLD_IR_SHAPING_COST_H

#include <pinfold/shaping.h>

/// Refuses those steps where the spectra of `count` outputs from `first` (0: all) would fit neither
/// the host nor a GPU with it.
PinfoldStatus shaping_check_cost(const PinfoldFilter *filter, const PinfoldShaping *shaping,
                                 uint32_t first, uint32_t count, PinfoldError *why);

#endif
