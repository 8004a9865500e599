// SPDX-License-Identifier: ISC
#include "ir/chains/fold.h"

#include "base/numbers.h"
#include "ir/chains/evaluate.h"
#include "ir/shaping/generator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// What is cut from a path that rings adds up to less than this: -120 dB.
#define CUT_LEVEL 1e-6

/// One for each formula that is a whole path.
typedef struct {
  Formula *formula;
  size_t length;
  const float *earlier; ///< What an earlier load made of it.
  float *taps;          ///< Those that were made to find the length.
} Folded;

typedef struct {
  Evaluator evaluator;
  Matrix matrix;
  uint32_t compensation;
  Folded *folded;
  uint32_t count;
} Fold;

static void release(void *context) {
  Fold *fold = context;
  for (uint32_t f = 0; f < fold->count; f++)
    free(fold->folded[f].taps);
  free(fold->folded);
  free(fold->matrix.paths);
  transform_clear(&fold->evaluator.transform);
  formulas_free(fold->evaluator.formulas);
  free(fold);
}

/// No signal can then differ by more than CUT_LEVEL of full scale, or of what a quiet path can
/// give.
static uint64_t cut_length(const Formula *formula) {
  const Value *value = &formula->value;
  double all = 0, rest = 0;
  for (size_t i = 0; i < value->count; i++)
    all += fabs(value->taps[i]);
  const double allowed = CUT_LEVEL * fmin(all, 1);
  size_t count = value->count;
  while (count && (rest += fabs(value->taps[count - 1])) <= allowed)
    count--;
  return MAX(value->offset + count, formula->length);
}

static PinfoldStatus narrow(const Fold *fold, const Folded *folded, float *taps,
                            PinfoldError *why) {
  const Value *value = &folded->formula->value;
  const uint64_t end = MIN(value->offset + value->count, fold->compensation + folded->length);
  for (uint64_t at = MAX(value->offset, fold->compensation); at < end; at++) {
    const double tap = value->taps[at - value->offset];
    if (!(fabs(tap) <= LARGEST_TAP))
      return FAIL(why, PINFOLD_BAD_FILE, "its gains add up to more than +240 dB");
    taps[at - fold->compensation] = (float)tap;
  }
  return PINFOLD_OK;
}

static size_t compensated(const Fold *fold, uint64_t length) {
  return length - MIN(length, fold->compensation);
}

/// Finds the length, and keeps the taps that this took, if they fit in `room` bytes.
static PinfoldStatus measure(Fold *fold, Folded *folded, uint64_t room, PinfoldError *why) {
  PinfoldStatus status = evaluator_run(&fold->evaluator, folded->formula, why);
  if (status)
    return status;
  folded->length = compensated(fold, cut_length(folded->formula));
  if (folded->length && folded->length * sizeof(float) <= room) {
    folded->taps = calloc(folded->length, sizeof(float));
    if (!folded->taps)
      return FAIL_NO_MEMORY(why);
    status = narrow(fold, folded, folded->taps, why);
  }
  evaluator_release(&fold->evaluator, folded->formula);
  return status;
}

static GeneratedPath describe(const void *context, uint32_t input, uint32_t output) {
  const Fold *fold = context;
  const Formula *formula = *matrix_at(&fold->matrix, input, output);
  if (!formula)
    return (GeneratedPath){0};
  return (GeneratedPath){fold->folded[formula->number - 1].length, formula->number - 1};
}

static PinfoldStatus produce(void *context, uint32_t input, uint32_t output, float *taps,
                             size_t length, PinfoldError *why) {
  Fold *fold = context;
  Formula *formula = *matrix_at(&fold->matrix, input, output);
  Folded *folded = &fold->folded[formula->number - 1];
  if (folded->taps || folded->earlier) {
    memcpy(taps, folded->taps ? folded->taps : folded->earlier, length * sizeof *taps);
    free(folded->taps);
    folded->taps = NULL;
    return PINFOLD_OK;
  }
  PinfoldStatus status = evaluator_run(&fold->evaluator, formula, why);
  if (!status) {
    status = narrow(fold, folded, taps, why);
    evaluator_release(&fold->evaluator, formula);
  }
  return status;
}

static void list_paths(Fold *fold, Report *report) {
  const Matrix *matrix = &fold->matrix;
  for (uint32_t cell = 0; cell < matrix->inputs * matrix->outputs; cell++) {
    Formula *formula = matrix->paths[cell];
    if (!formula || formula->number)
      continue;
    Folded *folded = &fold->folded[fold->count++];
    *folded = (Folded){.formula = formula, .length = compensated(fold, formula->length)};
    formula->number = fold->count;
    Key key = formula->key;
    KEY_ADD(&key, fold->compensation);
    report_path(report, key, cell / matrix->outputs, cell % matrix->outputs);
    folded->earlier = report_earlier_path(report, key, &folded->length);
    formula->uses = !folded->earlier;
  }
}

PinfoldStatus fold_matrix(const Load *load, Formulas *formulas, const Matrix *matrix,
                          uint64_t memory, PinfoldFilter **filter, PinfoldError *why) {
  *filter = NULL;
  Fold *fold = calloc(1, sizeof *fold);
  if (!fold) {
    formulas_free(formulas);
    free(matrix->paths);
    return FAIL_NO_MEMORY(why);
  }
  *fold = (Fold){.evaluator = {.formulas = formulas, .memory = load->memory},
                 .matrix = *matrix,
                 .compensation = load->options->compensation,
                 .folded = calloc((size_t)matrix->inputs * matrix->outputs, sizeof(Folded))};
  PinfoldStatus status = fold->folded ? PINFOLD_OK : FAIL_NO_MEMORY(why);
  if (!status)
    list_paths(fold, load->report);
  evaluator_begin(&fold->evaluator);
  uint64_t bytes = 0;
  for (uint32_t f = 0; !status && f < fold->count; f++) {
    Folded *folded = &fold->folded[f];
    if (folded->formula->rings && !folded->earlier)
      status = measure(fold, folded, memory - MIN(bytes, memory), why);
    bytes += folded->length * sizeof(float);
  }
  if (status) {
    release(fold);
    return status;
  }
  // A filter that makes its paths when they are read outlives the earlier load.
  for (uint32_t f = 0; bytes > memory && f < fold->count; f++)
    fold->folded[f].earlier = NULL;
  const Generator generator = {.inputs = matrix->inputs,
                               .outputs = matrix->outputs,
                               .rate = matrix->rate,
                               .key_count = fold->count,
                               .dry = matrix->dry,
                               .map = matrix->map,
                               .describe = describe,
                               .produce = produce,
                               .release = release,
                               .context = fold};
  return generator_build(&generator, memory, filter, why);
}
