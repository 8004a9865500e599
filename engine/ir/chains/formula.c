// SPDX-License-Identifier: ISC
#include "ir/chains/formula.h"

#include "base/numbers.h"
#include "ir/common/list.h"
#include "ir/shaping/generator.h"

#include <search.h>
#include <string.h>

#define MAX_BYTES (UINT64_C(512) << 20)

/// Each one runs over all that those before it ring on, so the time grows with their square.
#define MAX_DEPTH 1024u

Formulas *formulas_new(void) {
  Formulas *formulas = calloc(1, sizeof *formulas);
  if (formulas && (formulas->unit = formula_delay(formulas, 0)))
    return formulas;
  formulas_free(formulas);
  return NULL;
}

static void leave(void *formula) {
  (void)formula;
}

void formulas_free(Formulas *formulas) {
  if (!formulas)
    return;
  tdestroy(formulas->by_key, leave);
  for (size_t i = 0; i < formulas->count; i++) {
    free(formulas->all[i]->value.taps);
    free(formulas->all[i]->value.spectrum);
    free(formulas->all[i]);
  }
  for (size_t i = 0; i < formulas->recipe_count; i++)
    recipe_free(formulas->recipes[i]);
  free(formulas->all);
  free(formulas->recipes);
  free(formulas);
}

Recipe *formulas_add_recipe(Formulas *formulas) {
  Recipe **recipes = list_grow(formulas->recipes, formulas->recipe_count, sizeof(Recipe *));
  if (!recipes)
    return NULL;
  formulas->recipes = recipes;
  return recipes[formulas->recipe_count++] = recipe_new();
}

static void complete_key(Formula *draft) {
  const uint64_t facts[] = {draft->kind, draft->length, draft->rings, draft->numerator_count};
  KEY_ADD(&draft->key, facts);
  if (draft->numbers)
    key_add(&draft->key, draft->numbers,
            (draft->numerator_count + draft->denominator_count) * sizeof(double));
  for (size_t p = 0; p < draft->product_count; p++) {
    const Product *product = &draft->products[p];
    const struct {
      double gain;
      Key a, b;
    } parts = {product->gain, product->a->key, product->b->key};
    KEY_ADD(&draft->key, parts);
  }
}

static uint32_t depth_of(const Formula *draft) {
  uint32_t parts = 0;
  for (size_t p = 0; p < draft->product_count; p++)
    parts = MAX(parts, draft->products[p].a->depth + draft->products[p].b->depth);
  return parts + (draft->kind != FORMULA_SUM && draft->kind != FORMULA_DELAY);
}

/// The formula that equals `draft`, which is copied if there is none yet.
static Formula *intern(Formulas *formulas, Formula draft) {
  const size_t product_bytes = draft.product_count * sizeof(Product);
  const size_t number_bytes = (draft.numerator_count + draft.denominator_count) * sizeof(double);
  formulas->bytes += sizeof draft + product_bytes + number_bytes;
  if (!formulas->status && formulas->bytes > MAX_BYTES)
    formulas->status = FAIL(&formulas->error, PINFOLD_TOO_LARGE, "too many filters to fold");
  draft.depth = depth_of(&draft);
  if (!formulas->status && draft.depth > MAX_DEPTH)
    formulas->status =
        FAIL(&formulas->error, PINFOLD_TOO_LARGE, "more than %u filters in series", MAX_DEPTH);
  if (!formulas->status)
    formulas->status = generator_check_length(draft.length, &formulas->error);
  if (formulas->status)
    return NULL;
  complete_key(&draft);
  Formula **found = tfind(&draft, &formulas->by_key, key_compare);
  if (found)
    return *found;

  Formula **all = list_grow(formulas->all, formulas->count, sizeof(Formula *));
  formulas->all = all ? all : formulas->all;
  Formula *made = all ? malloc(sizeof *made + product_bytes + number_bytes) : NULL;
  if (made) {
    *made = draft;
    made->serial = (uint32_t)formulas->count;
    all[formulas->count++] = made;
    if (draft.products)
      made->products = memcpy(made + 1, draft.products, product_bytes);
    if (draft.numbers)
      made->numbers = memcpy((char *)(made + 1) + product_bytes, draft.numbers, number_bytes);
  }
  if (made && tsearch(made, &formulas->by_key, key_compare))
    return made;
  formulas->status = FAIL_NO_MEMORY(&formulas->error);
  return NULL;
}

Formula *formula_delay(Formulas *formulas, uint64_t frames) {
  return intern(formulas, (Formula){.kind = FORMULA_DELAY, .length = frames + 1});
}

Formula *formula_taps(Formulas *formulas, const double *taps, size_t count, bool rings) {
  return intern(formulas, (Formula){.kind = FORMULA_TAPS,
                                    .length = rings ? 1 : count,
                                    .rings = rings,
                                    .numbers = (double *)taps,
                                    .numerator_count = count});
}

Formula *formula_of_recipe(Formulas *formulas, Recipe *recipe, uint32_t number) {
  const uint64_t length = number ? recipe_sum_length(recipe, number) : 0;
  if (!length)
    return NULL;
  return intern(formulas, (Formula){.key = recipe_sum_key(recipe, number),
                                    .kind = FORMULA_RECIPE,
                                    .length = length,
                                    .recipe = recipe,
                                    .sum = number});
}

static Formula *recursion_on(Formulas *formulas, Formula *input, double *numbers, size_t b_count,
                             size_t a_count) {
  return intern(formulas, (Formula){.kind = FORMULA_RECURSIVE,
                                    .length = input->length,
                                    .rings = true,
                                    .products = &(Product){1, input, formulas->unit},
                                    .product_count = 1,
                                    .numbers = numbers,
                                    .numerator_count = b_count,
                                    .denominator_count = a_count});
}

Formula *formula_recursive(Formulas *formulas, const double *b, size_t b_count, const double *a,
                           size_t a_count) {
  while (a_count > 1 && a[a_count - 1] == 0)
    a_count--;
  if (a_count == 1)
    return formula_taps(formulas, b, b_count, false);
  double *numbers = malloc((b_count + a_count) * sizeof *numbers);
  if (!numbers) {
    formulas->status = FAIL_NO_MEMORY(&formulas->error);
    return NULL;
  }
  memcpy(mempcpy(numbers, b, b_count * sizeof *b), a, a_count * sizeof *a);
  Formula *made = recursion_on(formulas, formulas->unit, numbers, b_count, a_count);
  free(numbers);
  return made;
}

Formula *formula_resampled(Formulas *formulas, Formula *formula, const Resampling *resampling) {
  if (!formula)
    return NULL;
  Formula draft = {.kind = FORMULA_RESAMPLED,
                   .length = resample_length(resampling, formula->length),
                   .rings = formula->rings,
                   .products = &(Product){1, formula, formulas->unit},
                   .product_count = 1,
                   .resampling = *resampling};
  KEY_ADD(&draft.key, resampling->from);
  KEY_ADD(&draft.key, resampling->to);
  return intern(formulas, draft);
}

Formula *formula_sum(Formulas *formulas, Product *products, size_t count) {
  Formula draft = {.kind = FORMULA_SUM, .products = products};
  for (size_t p = 0; p < count; p++) {
    const Product product = products[p];
    if (product.gain == 0 || !product.a || !product.b)
      continue;
    products[draft.product_count++] = product;
    draft.length = MAX(draft.length, product.a->length + product.b->length - 1);
    draft.rings |= product.a->rings || product.b->rings;
  }
  if (!draft.product_count)
    return NULL;
  if (draft.product_count > 1 || products->gain != 1)
    return intern(formulas, draft);
  Formula *a = products->a, *b = products->b;
  if (a == formulas->unit || b == formulas->unit)
    return a == formulas->unit ? b : a;
  // Running through one section is quicker than a convolution with its ringing.
  if (b->kind == FORMULA_RECURSIVE && b->products->a == formulas->unit)
    return recursion_on(formulas, a, b->numbers, b->numerator_count, b->denominator_count);
  return intern(formulas, draft);
}

Formula *formula_series(Formulas *formulas, Formula *a, Formula *b) {
  return formula_sum(formulas, &(Product){1, a, b}, 1);
}

Formula *formula_gain(Formulas *formulas, double gain) {
  return formula_sum(formulas, &(Product){gain, formulas->unit, formulas->unit}, 1);
}
