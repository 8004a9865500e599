// SPDX-License-Identifier: ISC
// Impulse responses as formulas, before any tap is made. Equal formulas are one object, so paths
// that are alike share their taps, and what they have in common is worked out once.
//
// NULL is silence. After a failure `status` is set, and every result is NULL.
#ifndef PINFOLD_IR_CHAINS_FORMULA_H
#define PINFOLD_IR_CHAINS_FORMULA_H

#include "ir/layouts/recipe.h"
#include "ir/shaping/resample.h"

typedef struct Formula Formula;

typedef struct {
  double gain;
  Formula *a, *b; ///< In series.
} Product;

typedef enum {
  FORMULA_DELAY,     ///< One tap, the last of its length.
  FORMULA_TAPS,      ///< `numbers`.
  FORMULA_RECIPE,    ///< A sum of a recipe.
  FORMULA_RECURSIVE, ///< Its one product's `a`, through the numerator and denominator in `numbers`.
  FORMULA_RESAMPLED, ///< Its one product's `a`.
  FORMULA_SUM,       ///< Of its products.
} FormulaKind;

/// A formula's taps, while fold.c works on it.
typedef struct {
  uint64_t offset; ///< Zeros before them.
  size_t count;
  double *taps;
  double *spectrum; ///< Of `size` values, or NULL.
  size_t size;
} Value;

struct Formula {
  Key key;
  FormulaKind kind;
  uint32_t serial; ///< Higher than those of its parts.
  uint64_t length; ///< Without what rings on.
  uint32_t depth;  ///< Filters in series, besides gains and delays.
  bool rings;      ///< Its end is found by its level.
  Product *products;
  size_t product_count;
  double *numbers;
  size_t numerator_count, denominator_count;
  Recipe *recipe;
  uint32_t sum;
  Resampling resampling;

  int64_t uses;     ///< By formulas that are still to be worked out.
  uint32_t awaited; ///< The same, within one path.
  uint32_t number;  ///< From 1, where it is a whole path.
  Value value;
};

typedef struct {
  Formula **all;
  size_t count;
  void *by_key;
  Recipe **recipes;
  size_t recipe_count;
  uint64_t bytes; ///< Counts repeats too, so that it bounds the time as well.
  Formula *unit;  ///< Passes audio as it is.
  PinfoldStatus status;
  PinfoldError error;
} Formulas;

/// NULL for want of memory.
Formulas *formulas_new(void);

/// NULL is ignored.
void formulas_free(Formulas *formulas);

/// An empty recipe that lasts as long as the formulas.
Recipe *formulas_add_recipe(Formulas *formulas);

Formula *formula_delay(Formulas *formulas, uint64_t frames);

/// With `rings`, their end may be cut where it is quiet.
Formula *formula_taps(Formulas *formulas, const double *taps, size_t count, bool rings);

/// Sum `number`, from 1, of a recipe that is settled; 0 is silence.
Formula *formula_of_recipe(Formulas *formulas, Recipe *recipe, uint32_t number);

/// The filter b / a, where a[0] is 1. The caller has seen that it is stable.
Formula *formula_recursive(Formulas *formulas, const double *b, size_t b_count, const double *a,
                           size_t a_count);

Formula *formula_resampled(Formulas *formulas, Formula *formula, const Resampling *resampling);

/// Overwrites `products`.
Formula *formula_sum(Formulas *formulas, Product *products, size_t count);

Formula *formula_series(Formulas *formulas, Formula *a, Formula *b);

Formula *formula_gain(Formulas *formulas, double gain);

#endif
