// SPDX-License-Identifier: ISC
#include "ir/configs/circuit.h"

#include "base/numbers.h"
#include "ir/shaping/lag.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/// In which a recursive filter must fall by 120 dB.
#define LONGEST_RING_SECONDS 60

void circuit_adopt(Circuit *circuit, PinfoldStatus status, const PinfoldError *cause) {
  if (status && !circuit->status && circuit->line)
    circuit->status =
        FAIL(circuit->why, status, "%s:%u: %s", circuit->path, circuit->line, cause->message);
  else if (status && !circuit->status)
    circuit->status = FAIL(circuit->why, status, "%s: %s", circuit->path, cause->message);
}

bool circuit_ok(Circuit *circuit) {
  circuit_adopt(circuit, circuit->formulas->status, &circuit->formulas->error);
  return !circuit->status;
}

void circuit_fail(Circuit *circuit, const char *format, ...) {
  PinfoldError cause;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause.message, sizeof cause.message, format, arguments);
  va_end(arguments);
  circuit_adopt(circuit, PINFOLD_BAD_FILE, &cause);
}

void circuit_warn(Circuit *circuit, const char *format, ...) {
  PinfoldError words;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(words.message, sizeof words.message, format, arguments);
  va_end(arguments);
  if (!circuit->surveying && circuit->line)
    report_warn(circuit->load->report, "%s:%u: %s", circuit->path, circuit->line, words.message);
  else if (!circuit->surveying)
    report_warn(circuit->load->report, "%s: %s", circuit->path, words.message);
}

void *circuit_allocate(Circuit *circuit, size_t count, size_t size) {
  void *made = circuit_ok(circuit) ? calloc(MAX(count, 1), size) : NULL;
  if (!made)
    circuit_adopt(circuit, PINFOLD_NO_MEMORY, &(PinfoldError){"out of memory"});
  return made;
}

uint32_t circuit_stream_rate(const Circuit *circuit) {
  const PinfoldIrOptions *options = circuit->load->options;
  return options->rate       ? options->rate
         : circuit->own_rate ? circuit->own_rate
                             : file_assumed_rate(options);
}

uint32_t circuit_unsaid_rate(const Circuit *circuit) {
  return circuit->own_rate ? circuit->own_rate : circuit->load->options->ir_rate;
}

static bool is_building(Circuit *circuit) {
  return circuit_ok(circuit) && !circuit->surveying;
}

void circuit_input(Circuit *circuit, Signal *signal, uint32_t input) {
  signal->from[input] = circuit->formulas->unit;
}

void circuit_filter(Circuit *circuit, Selected selected, Formula *formula) {
  for (size_t s = 0; s < selected.count && is_building(circuit); s++)
    for (Formula **from = selected.signals[s]->from, **end = from + circuit->inputs; from < end;
         from++)
      if (*from)
        *from = formula_series(circuit->formulas, *from, formula);
  circuit_ok(circuit);
}

void circuit_allpass(Circuit *circuit, Selected selected, const Allpass *allpass) {
  double a[MAX_ALLPASS_ORDER + 1], b[MAX_ALLPASS_ORDER + 1];
  const uint32_t order = allpass->order;
  for (uint32_t k = 0; k <= order; k++)
    b[order - k] = a[k] = k ? allpass->a[k - 1] : 1;
  circuit_delay(circuit, selected, allpass->delay);
  if (order)
    circuit_recursive(circuit, selected, b, order + 1, a, order + 1);
}

/// Gives a signal the lags that it lacks, so that it keeps its phase to those that were resampled.
static void catch_up(Circuit *circuit, Signal *signal, uint32_t lags) {
  for (; signal->lags < lags && circuit_ok(circuit); signal->lags++)
    circuit_allpass(circuit, ONLY(signal), &circuit->load->recipe->dry.lag);
}

void circuit_mix(Circuit *circuit, Signal *signal, const Signal *from, double gain) {
  if (!isfinite(gain))
    circuit_fail(circuit, "the gain is too large");
  if (!is_building(circuit))
    return;
  Formulas *formulas = circuit->formulas;
  Signal added = *from;
  catch_up(circuit, signal, added.lags);
  catch_up(circuit, &added, signal->lags);
  for (uint32_t i = 0; i < circuit->inputs; i++) {
    Product products[] = {{1, signal->from[i], formulas->unit},
                          {gain, added.from[i], formulas->unit}};
    signal->from[i] = formula_sum(formulas, products, COUNT_OF(products));
  }
  circuit_ok(circuit);
}

void circuit_gain(Circuit *circuit, Selected selected, double gain) {
  if (!(fabs(gain) <= LARGEST_TAP))
    circuit_fail(circuit, "the gain is more than +240 dB");
  circuit_filter(circuit, selected, formula_gain(circuit->formulas, gain));
}

void circuit_delay(Circuit *circuit, Selected selected, double frames) {
  if (frames < 0)
    circuit_fail(circuit, "a delay cannot be negative");
  else if (!(frames < PINFOLD_MAX_TAPS))
    circuit_fail(circuit, "a delay of %g frames: the limit is %u", frames, PINFOLD_MAX_TAPS);
  else
    circuit_filter(circuit, selected, formula_delay(circuit->formulas, (uint64_t)round(frames)));
}

void circuit_section(Circuit *circuit, Selected selected, const Section *section) {
  const bool has_two = section->kind == SECTION_MOVED_NOTCH || section->kind == SECTION_LINKWITZ;
  const double highest = fmax(section->hz, section->other_hz);
  circuit->highest_hz = fmax(circuit->highest_hz, highest);
  if (!(section->hz > 0) || (has_two && !(section->other_hz > 0)))
    circuit_fail(circuit, "a frequency must be above 0");
  if ((!section->first_order && !(section->q + section->octaves + section->slope > 0)) ||
      (section->kind == SECTION_LINKWITZ && !(section->other_q > 0)))
    circuit_fail(circuit, "a Q, a bandwidth or a slope must be above 0");
  if (!is_building(circuit))
    return;
  if (2 * highest >= circuit->rate)
    circuit_fail(circuit, "%g Hz is not below half the rate of %u Hz", highest, circuit->rate);
  double b[3], a[3];
  section_design(section, circuit->rate, b, a);
  if (b[0] != 1 || b[1] != a[1] || b[2] != a[2]) // As is a band at 0 dB.
    circuit_recursive(circuit, selected, b, 3, a, 3);
}

void circuit_recursive(Circuit *circuit, Selected selected, const double *b, size_t b_count,
                       const double *a, size_t a_count) {
  enum { LONG_NUMERATOR = 64 };
  if (!is_building(circuit))
    return;
  for (size_t k = 0; k < b_count; k++)
    if (!(fabs(b[k]) <= LARGEST_TAP))
      circuit_fail(circuit, "these values make no filter, or one of more than +240 dB");
  if (a_count > MAX_RECURSIVE_ORDER + 1)
    circuit_fail(circuit, "a recursive filter of order %zu: the limit is %u", a_count - 1,
                 MAX_RECURSIVE_ORDER);
  else if (!poles_lie_within(a, a_count, 1))
    circuit_fail(circuit, "the filter is unstable");
  else if (!poles_lie_within(a, a_count, pow(1e-6, 1.0 / LONGEST_RING_SECONDS / circuit->rate)))
    circuit_fail(circuit, "the filter is nearly unstable: it rings for more than %d s",
                 LONGEST_RING_SECONDS);
  if (b_count > LONG_NUMERATOR) {
    circuit_filter(circuit, selected, formula_taps(circuit->formulas, b, b_count, false));
    b = a;
    b_count = 1;
  }
  circuit_filter(circuit, selected, formula_recursive(circuit->formulas, b, b_count, a, a_count));
}

void circuit_convolve(Circuit *circuit, Selected selected, const Term *term) {
  if (!circuit_ok(circuit))
    return;
  Recipe *recipe = circuit->load->recipe;
  Term own = *term;
  own.rate = term->clip->rate ? term->clip->rate : circuit_unsaid_rate(circuit);
  own.rate = own.rate ? own.rate : circuit->rate;
  // A sum that is no path of the recipe.
  PinfoldError cause;
  recipe->paths[0][0] = 0;
  circuit_adopt(circuit, recipe_add(recipe, 0, 0, &own, &cause), &cause);
  if (!is_building(circuit))
    return;
  circuit_filter(circuit, selected,
                 formula_of_recipe(circuit->formulas, recipe, recipe->sum_count));
  for (size_t s = 0; s < selected.count; s++)
    selected.signals[s]->lags += recipe->foreign_count > 0;
}

void circuit_finish(Circuit *circuit, Signal *outputs, uint32_t count) {
  Matrix *matrix = circuit->matrix;
  if (!is_building(circuit) || !matrix_init(circuit->formulas, matrix, circuit->inputs, count))
    return;
  matrix->rate = circuit->rate;
  uint32_t lags = 0;
  for (uint32_t o = 0; o < count; o++)
    lags = MAX(lags, outputs[o].lags);
  for (uint32_t o = 0; o < count; o++) {
    catch_up(circuit, &outputs[o], lags);
    for (uint32_t i = 0; i < circuit->inputs; i++)
      *matrix_at(matrix, i, o) = outputs[o].from[i];
  }
  PinfoldError cause;
  for (uint32_t lag = 0; lag < lags && circuit_ok(circuit); lag++)
    circuit_adopt(circuit, lag_add(&matrix->dry, &circuit->load->recipe->dry, &cause), &cause);
}
