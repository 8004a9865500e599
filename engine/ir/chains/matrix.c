// SPDX-License-Identifier: ISC
#include "ir/chains/matrix.h"

#include "base/numbers.h"
#include "ir/layouts/fit.h"
#include "ir/shaping/lag.h"

#include <stdlib.h>

bool matrix_init(Formulas *formulas, Matrix *matrix, uint32_t inputs, uint32_t outputs) {
  matrix->inputs = inputs;
  matrix->outputs = outputs;
  matrix->paths = calloc((size_t)inputs * outputs, sizeof(Formula *));
  if (!matrix->paths)
    formulas->status = FAIL_NO_MEMORY(&formulas->error);
  return matrix->paths != NULL;
}

void matrix_of_recipe(Formulas *formulas, Matrix *matrix, Recipe *recipe) {
  *matrix = (Matrix){.rate = recipe->rate, .dry = recipe->dry, .map = recipe->map};
  if (!matrix_init(formulas, matrix, recipe->inputs, recipe->outputs))
    return;
  for (uint32_t i = 0; i < matrix->inputs; i++)
    for (uint32_t o = 0; o < matrix->outputs; o++)
      *matrix_at(matrix, i, o) = formula_of_recipe(formulas, recipe, recipe->paths[i][o]);
}

void matrix_then(Formulas *formulas, Matrix *matrix, const Matrix *next) {
  Matrix both = *matrix;
  if (formulas->status || !matrix_init(formulas, &both, matrix->inputs, next->outputs))
    return;
  Product products[PINFOLD_MAX_CHANNELS];
  for (uint32_t i = 0; i < both.inputs; i++) {
    for (uint32_t o = 0; o < both.outputs; o++) {
      for (uint32_t k = 0; k < next->inputs; k++)
        products[k] = (Product){1, *matrix_at(matrix, i, k), *matrix_at(next, k, o)};
      *matrix_at(&both, i, o) = formula_sum(formulas, products, next->inputs);
    }
  }
  if (!formulas->status && next->dry.band > 0)
    formulas->status = lag_add(&both.dry, &next->dry, &formulas->error);
  free(matrix->paths);
  *matrix = both;
}

void matrix_resample(Formulas *formulas, Matrix *matrix, uint32_t rate, Report *report) {
  if (formulas->status || rate == matrix->rate)
    return;
  const Resampling resampling = {matrix->rate, rate, resample_lead(matrix->rate, rate)};
  formulas->status = lag_resample(&matrix->dry, &resampling, &formulas->error);
  for (uint32_t cell = 0; cell < matrix->inputs * matrix->outputs; cell++)
    matrix->paths[cell] = formula_resampled(formulas, matrix->paths[cell], &resampling);
  matrix->rate = rate;
  report->ir.added_frames += resampling.lead;
}

/// A recipe in which each path is one term, whose channel is the path's cell.
static PinfoldStatus stand_in(const Matrix *matrix, Recipe *recipe, PinfoldError *why) {
  if (!recipe)
    return FAIL_NO_MEMORY(why);
  recipe->inputs = matrix->inputs;
  recipe->outputs = matrix->outputs;
  PinfoldStatus status = recipe_make_room(recipe, matrix->inputs, why);
  for (uint32_t cell = 0; !status && cell < matrix->inputs * matrix->outputs; cell++)
    if (matrix->paths[cell])
      status = recipe_add(recipe, cell / matrix->outputs, cell % matrix->outputs,
                          &(Term){.gain = 1, .channel = cell}, why);
  return status;
}

void matrix_fit(Formulas *formulas, Matrix *matrix, uint32_t inputs, uint32_t outputs,
                const char *name, Report *report) {
  if (formulas->status)
    return;
  Recipe *recipe = formulas_add_recipe(formulas);
  PinfoldError *why = &formulas->error;
  formulas->status = stand_in(matrix, recipe, why);
  if (!formulas->status)
    formulas->status = recipe_fit(recipe, inputs, outputs, name, report, why);
  Matrix fitted = *matrix;
  if (formulas->status || !matrix_init(formulas, &fitted, recipe->inputs, outputs))
    return;
  for (uint32_t cell = 0; cell < fitted.inputs * outputs; cell++) {
    const uint32_t number = recipe->paths[cell / outputs][cell % outputs];
    for (size_t t = 0; number && t < recipe->sums[number - 1].count; t++) {
      const Term *term = &recipe->sums[number - 1].terms[t];
      Product products[] = {{1, fitted.paths[cell], formulas->unit},
                            {term->gain, matrix->paths[term->channel], formulas->unit}};
      fitted.paths[cell] = formula_sum(formulas, products, COUNT_OF(products));
    }
  }
  free(matrix->paths);
  *matrix = fitted;
}
