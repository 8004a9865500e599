// SPDX-License-Identifier: ISC
// Fits a matrix to a plugin, whose channels are fixed.
#ifndef PINFOLD_IR_LAYOUTS_FIT_H
#define PINFOLD_IR_LAYOUTS_FIT_H

#include "ir/layouts/recipe.h"

/// Whether the stream's inputs would be summed or repeated to fit a matrix of that shape.
bool fit_mixes(uint32_t own_inputs, uint32_t own_outputs, uint32_t inputs, uint32_t outputs);

/// The rows of a bank stay as they are, as their map is for the stream's inputs already.
PinfoldStatus recipe_fit(Recipe *recipe, uint32_t inputs, uint32_t outputs, const char *name,
                         Report *report, PinfoldError *why);

#endif
