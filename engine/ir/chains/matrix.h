// SPDX-License-Identifier: ISC
// A stage, or several in series, as a matrix of formulas. Failures set the formulas' status.
#ifndef PINFOLD_IR_CHAINS_MATRIX_H
#define PINFOLD_IR_CHAINS_MATRIX_H

#include "ir/chains/formula.h"

typedef struct {
  uint32_t inputs, outputs, rate;
  Formula **paths; ///< By input and then output. Release it with free.
  DryMatch dry;
  RowMap *map; ///< That of the first stage's recipe.
} Matrix;

static inline Formula **matrix_at(const Matrix *matrix, uint32_t input, uint32_t output) {
  return &matrix->paths[input * matrix->outputs + output];
}

/// Gives a matrix that has none its paths, all silent.
bool matrix_init(Formulas *formulas, Matrix *matrix, uint32_t inputs, uint32_t outputs);

void matrix_of_recipe(Formulas *formulas, Matrix *matrix, Recipe *recipe);

/// Puts `next`, whose inputs are its outputs, after `matrix`.
void matrix_then(Formulas *formulas, Matrix *matrix, const Matrix *next);

void matrix_resample(Formulas *formulas, Matrix *matrix, uint32_t rate, Report *report);

/// As recipe_fit.
void matrix_fit(Formulas *formulas, Matrix *matrix, uint32_t inputs, uint32_t outputs,
                const char *name, Report *report);

#endif
