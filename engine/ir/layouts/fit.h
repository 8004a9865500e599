// SPDX-License-Identifier: ISC
// Fits a matrix to a plugin, whose channels are fixed.
#ifndef PINFOLD_IR_LAYOUTS_FIT_H
#define PINFOLD_IR_LAYOUTS_FIT_H

#include "ir/layouts/recipe.h"

PinfoldStatus recipe_fit(Recipe *recipe, uint32_t inputs, uint32_t outputs, const char *name,
                         Report *report, PinfoldError *why);

#endif
