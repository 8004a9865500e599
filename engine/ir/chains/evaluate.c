// SPDX-License-Identifier: ISC
#include "ir/chains/evaluate.h"

#include "base/numbers.h"
#include "ir/common/list.h"
#include "ir/shaping/generator.h"

#include <math.h>
#include <string.h>

/// Up to this many taps in the shorter of two, a direct convolution beats the FFT.
enum { DIRECT_TAPS = 48 };

/// Of the peak: where a recursion stops. Far below the final cut, since a boost may follow.
#define RECURSION_FLOOR 1e-15

/// Of the peak: the FFT's own noise. As zeros, the engine can skip it.
#define TRANSFORM_FLOOR 1e-14

static PinfoldStatus allocate(Value *value, uint64_t offset, uint64_t count, PinfoldError *why) {
  const PinfoldStatus status = generator_check_length(offset + count, why);
  if (status)
    return status;
  *value = (Value){.offset = offset, .count = count, .taps = calloc(count, sizeof(double))};
  return value->taps ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

/// For the formulas that are made in single precision.
static PinfoldStatus make_narrow(Formula *formula, PinfoldError *why) {
  const Value *in = formula->products ? &formula->products->a->value : &(Value){0};
  const size_t in_length = in->offset + in->count;
  const size_t length =
      formula->recipe ? formula->length : resample_length(&formula->resampling, in_length);
  PinfoldStatus status = allocate(&formula->value, 0, length, why);
  if (status)
    return status;
  float *taps = calloc(length + in_length, sizeof *taps);
  if (!taps)
    return FAIL_NO_MEMORY(why);
  for (size_t i = 0; i < in->count; i++)
    taps[length + in->offset + i] = (float)in->taps[i];
  status = formula->recipe
               ? recipe_sum_taps(formula->recipe, formula->sum, taps, why)
               : resample_add(&formula->resampling, taps + length, in_length, taps, why);
  for (size_t i = 0; i < length; i++)
    formula->value.taps[i] = taps[i];
  free(taps);
  return status;
}

static PinfoldStatus make_recursive(Formula *formula, PinfoldError *why) {
  const Value *in = &formula->products->a->value;
  const size_t b_count = formula->numerator_count, a_count = formula->denominator_count;
  const double *b = formula->numbers, *a = b + b_count, *x = in->taps;
  const size_t driven = in->count + b_count - 1;
  Value *out = &formula->value;
  size_t room = driven + 1024, quiet = 0, n = 0;
  double peak = 0;
  for (; quiet < a_count; room *= 2) {
    if (in->offset + n >= PINFOLD_MAX_TAPS)
      return generator_check_length(in->offset + n + 1, why);
    double *y = reallocarray(out->taps, room, sizeof *y);
    if (!y)
      return FAIL_NO_MEMORY(why);
    out->taps = y;
    for (; n < room && quiet < a_count; n++) {
      double sum = 0;
      for (size_t k = n < in->count ? 0 : n - in->count + 1; k < MIN(b_count, n + 1); k++)
        sum += b[k] * x[n - k];
      for (size_t k = MIN(a_count - 1, n); k > 0; k--)
        sum -= a[k] * y[n - k];
      const double size = fabs(sum);
      y[n] = size < 1e-200 ? 0 : sum; // Keeps clear of denormals.
      peak = size > peak ? size : peak;
      quiet = n < driven || size > RECURSION_FLOOR * peak ? 0 : quiet + 1;
    }
  }
  out->offset = in->offset;
  out->count = n - quiet;
  return PINFOLD_OK;
}

static uint64_t offset_of(const Product *product) {
  return product->a->value.offset + product->b->value.offset;
}

static size_t count_of(const Product *product) {
  return product->a->value.count + product->b->value.count - 1;
}

static bool is_direct(const Product *product) {
  return MIN(product->a->value.count, product->b->value.count) <= DIRECT_TAPS;
}

static void add_direct(const Product *product, double *restrict out) {
  const Value *a = &product->a->value, *b = &product->b->value;
  const Value *shorter = a->count < b->count ? a : b, *longer = shorter == a ? b : a;
  for (size_t k = 0; k < shorter->count; k++) {
    const double gain = product->gain * shorter->taps[k];
    for (size_t i = 0; i < longer->count; i++)
      out[k + i] += gain * longer->taps[i];
  }
}

static uint64_t bytes_of(const Value *value) {
  return (value->count + value->size) * sizeof(double);
}

static void drop_spectrum(Evaluator *evaluator, Value *value) {
  evaluator->held -= value->size * sizeof(double);
  free(value->spectrum);
  value->spectrum = NULL;
  value->size = 0;
}

/// Spectra are kept, so that the product of two matrices takes few more FFTs than they have paths.
static bool take_spectrum(Evaluator *evaluator, Value *value, size_t size) {
  if (value->size == size)
    return true;
  drop_spectrum(evaluator, value);
  value->spectrum = calloc(size, sizeof(double));
  if (!value->spectrum)
    return false;
  value->size = size;
  evaluator->held += size * sizeof(double);
  memcpy(value->spectrum, value->taps, value->count * sizeof(double));
  transform_forward(&evaluator->transform, value->spectrum, size);
  return true;
}

/// Adds those products that start where the first does, and says how many they were.
static PinfoldStatus add_transformed(Evaluator *evaluator, const Product *products, size_t *count,
                                     double *out, PinfoldError *why) {
  size_t taken = 0, length = 0;
  for (; taken < *count && !is_direct(&products[taken]) &&
         offset_of(&products[taken]) == offset_of(products);
       taken++)
    length = MAX(length, count_of(&products[taken]));
  *count = taken;
  const size_t size = power_of_two_from((uint32_t)length);
  double *sum = transform_reserve(&evaluator->transform, size) ? calloc(size, sizeof *sum) : NULL;
  bool made = sum != NULL;
  for (size_t p = 0; made && p < taken; p++) {
    Value *a = &products[p].a->value, *b = &products[p].b->value;
    made = take_spectrum(evaluator, a, size) && take_spectrum(evaluator, b, size);
    if (made)
      transform_multiply_add(sum, a->spectrum, b->spectrum, products[p].gain, size);
    if (evaluator->held > evaluator->memory) {
      drop_spectrum(evaluator, a);
      drop_spectrum(evaluator, b);
    }
  }
  if (made) {
    transform_back(&evaluator->transform, sum, size);
    double peak = 0;
    for (size_t i = 0; i < length; i++)
      peak = fabs(sum[i]) > peak ? fabs(sum[i]) : peak;
    for (size_t i = 0; i < length; i++)
      out[i] += fabs(sum[i]) < TRANSFORM_FLOOR * peak ? 0 : sum[i];
  }
  free(sum);
  return made ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

static PinfoldStatus make_sum(Evaluator *evaluator, Formula *formula, PinfoldError *why) {
  const Product *products = formula->products;
  uint64_t first = UINT64_MAX, end = 0;
  for (size_t p = 0; p < formula->product_count; p++) {
    first = MIN(first, offset_of(&products[p]));
    end = MAX(end, offset_of(&products[p]) + count_of(&products[p]));
  }
  PinfoldStatus status = allocate(&formula->value, first, end - first, why);
  for (size_t p = 0, count; !status && p < formula->product_count; p += count) {
    double *out = formula->value.taps + (offset_of(&products[p]) - first);
    count = is_direct(&products[p]) ? 1 : formula->product_count - p;
    if (is_direct(&products[p]))
      add_direct(&products[p], out);
    else
      status = add_transformed(evaluator, &products[p], &count, out, why);
  }
  return status;
}

static PinfoldStatus make(Evaluator *evaluator, Formula *formula, PinfoldError *why) {
  Value *value = &formula->value;
  PinfoldStatus status;
  switch (formula->kind) {
  case FORMULA_DELAY:
    status = allocate(value, formula->length - 1, 1, why);
    if (!status)
      value->taps[0] = 1;
    return status;
  case FORMULA_TAPS:
    status = allocate(value, 0, formula->numerator_count, why);
    if (!status)
      memcpy(value->taps, formula->numbers, value->count * sizeof(double));
    return status;
  case FORMULA_RECURSIVE:
    return make_recursive(formula, why);
  case FORMULA_SUM:
    return make_sum(evaluator, formula, why);
  default:
    return make_narrow(formula, why);
  }
}

static Formula *part_of(const Formula *formula, size_t index) {
  return index % 2 ? formula->products[index / 2].b : formula->products[index / 2].a;
}

void evaluator_begin(Evaluator *evaluator) {
  for (size_t f = evaluator->formulas->count; f-- > 0;) {
    const Formula *formula = evaluator->formulas->all[f];
    for (size_t p = 0; formula->uses && p < 2 * formula->product_count; p++)
      part_of(formula, p)->uses++;
  }
}

static void drop(Evaluator *evaluator, Value *value) {
  evaluator->held -= bytes_of(value);
  free(value->taps);
  free(value->spectrum);
  *value = (Value){0};
}

void evaluator_release(Evaluator *evaluator, Formula *formula) {
  formula->uses--;
  if (!--formula->awaited && (formula->uses <= 0 || evaluator->held > evaluator->memory))
    drop(evaluator, &formula->value);
}

static int compare_serials(const void *a, const void *b) {
  const Formula *first = *(Formula *const *)a, *second = *(Formula *const *)b;
  return (first->serial > second->serial) - (first->serial < second->serial);
}

typedef struct {
  Formula **formulas;
  size_t count;
} Agenda;

static bool await(Agenda *agenda, Formula *formula) {
  if (formula->awaited++ || formula->value.taps)
    return true;
  Formula **formulas = list_grow(agenda->formulas, agenda->count, sizeof(Formula *));
  if (!formulas)
    return false;
  agenda->formulas = formulas;
  formulas[agenda->count++] = formula;
  return true;
}

PinfoldStatus evaluator_run(Evaluator *evaluator, Formula *formula, PinfoldError *why) {
  // With no recursion, as thousands of filters may stand in series.
  Agenda agenda = {0};
  bool listed = await(&agenda, formula);
  for (size_t f = 0; listed && f < agenda.count; f++)
    for (size_t p = 0; listed && p < 2 * agenda.formulas[f]->product_count; p++)
      listed = await(&agenda, part_of(agenda.formulas[f], p));
  PinfoldStatus status = listed ? PINFOLD_OK : FAIL_NO_MEMORY(why);
  if (agenda.count)
    qsort(agenda.formulas, agenda.count, sizeof(Formula *), compare_serials);
  for (size_t f = 0; !status && f < agenda.count; f++) {
    Formula *next = agenda.formulas[f];
    status = make(evaluator, next, why);
    evaluator->held += bytes_of(&next->value);
    for (size_t p = 0; p < 2 * next->product_count; p++)
      evaluator_release(evaluator, part_of(next, p));
  }
  free(agenda.formulas);
  for (size_t f = 0; status && f < evaluator->formulas->count; f++) {
    evaluator->formulas->all[f]->awaited = 0;
    drop(evaluator, &evaluator->formulas->all[f]->value);
  }
  return status;
}
