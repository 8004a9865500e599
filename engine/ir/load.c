// SPDX-License-Identifier: ISC
// The loader from end to end: files, a recipe or a chain, a filter at the stream's rate, shaping, a
// slice.
#include <pinfold/ir.h>

#include "base/error.h"
#include "base/numbers.h"
#include "ir/chain.h"
#include "ir/chains/latency.h"
#include "ir/motion/still.h"
#include "ir/shaping/cost.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/parameters.h"
#include "ir/shaping/shaping.h"
#include "ir/stage.h"
#include "lane/filter.h"

#include <stdlib.h>

static PinfoldStatus check_options(const PinfoldIrOptions *options, PinfoldError *why) {
  if (options->file_count > PINFOLD_MAX_CHANNELS * PINFOLD_MAX_CHANNELS)
    return FAIL(why, PINFOLD_TOO_LARGE, "more files than a matrix has paths");
  const PinfoldLayoutInfo *layout = pinfold_layout_info(options->layout);
  if (!layout || !layout->selectable || (unsigned)options->ir_format > PINFOLD_RAW_S24LE)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no such layout or sample format");
  PinfoldStatus status = filter_check_dimensions(MAX(options->inputs, 1), MAX(options->outputs, 1),
                                                 file_assumed_rate(options), why);
  if (!status && options->rate)
    status = filter_check_dimensions(1, 1, options->rate, why);
  return status ? status : shaping_check(&options->shaping, why);
}

/// Before the shaping, which a player applies later. A filter that stays in its files is read
/// through only where that is asked for.
static PinfoldStatus set_latency(const Load *load, PinfoldFilter *plain, PinfoldError *why) {
  const uint32_t asked = load->options->latency;
  const PinfoldIr *ir = &load->report->ir;
  size_t designed = 1;
  for (size_t s = 0; s < ir->stage_count; s++)
    designed += MAX(ir->stages[s].frames, 1) - 1;
  OwnDelay delay = {0};
  const PinfoldStatus status = asked == PINFOLD_LATENCY_PEAK || !plain->source.read
                                   ? latency_measure(plain, designed, &delay, why)
                                   : PINFOLD_OK;
  load->report->ir.suggested_latency = delay.centre;
  return status ? status
                : pinfold_filter_set_latency(
                      plain, asked == PINFOLD_LATENCY_PEAK ? delay.peak : asked, why);
}

/// Takes over `plain`.
static PinfoldStatus shape_and_slice(const Load *load, PinfoldFilter *plain, uint64_t whole_memory,
                                     PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  PinfoldIr *ir = &load->report->ir;
  PinfoldFilter *shaped = NULL;
  PinfoldStatus status = set_latency(load, plain, why);
  if (!status)
    status = shaping_check_cost(plain, &options->shaping, options->slice_first,
                                options->slice_count, why);
  if (!status)
    status = shape_filter(plain, &options->shaping, whole_memory, &shaped, why);
  load->report->holds_paths = shaped == plain && !options->slice_count && !plain->map;
  pinfold_filter_unref(plain);
  if (status || !options->slice_count) {
    ir->filter = shaped;
    return status;
  }
  status = generator_select(shaped, options->slice_first, options->slice_count, 1, load->memory,
                            &ir->filter, why);
  pinfold_filter_unref(shaped);
  ir->output_ports += options->slice_first;
  return status;
}

/// Files that need no folding go straight from their recipe to their taps.
static PinfoldStatus make_alone(const Load *whole, uint64_t memory, PinfoldFilter **plain,
                                PinfoldError *why) {
  Load load = *whole;
  load.recipe = recipe_new();
  if (!load.recipe)
    return stage_blame(&load, FAIL_NO_MEMORY(why), why);
  const PinfoldStatus status = stage_write_recipe(&load, true, why);
  if (!status)
    return stage_blame(&load, recipe_build(load.recipe, memory, load.report, plain, why), why);
  recipe_free(load.recipe);
  return status;
}

static PinfoldStatus make_plain(const Load *load, uint64_t memory, ChainGuess *guess,
                                PinfoldFilter **plain, PinfoldError *why) {
  Report *report = load->report;
  const size_t count = load->options->then_count + 1;
  PinfoldIrStage *stages = report_take(report, count * sizeof *stages);
  if (!stages)
    return stage_blame(load, FAIL_NO_MEMORY(why), why);
  report->ir.stages = stages;
  report->ir.stage_count = count;
  const Dialect *dialect;
  PinfoldStatus status = dialect_of_file(load->path, load->options->ir_format, &dialect, why);
  if (!status)
    status = dialect || count > 1 ? chain_make(load, dialect, memory, guess, stages, plain, why)
                                  : make_alone(load, memory, plain, why);
  if (!status && count == 1)
    stages[0] = (PinfoldIrStage){report_text(report, "%s", load->name), report->ir.format,
                                 report->ir.own_inputs, report->ir.own_outputs,
                                 pinfold_filter_length(*plain)};
  return status;
}

static bool is_silent(const PinfoldFilter *filter) {
  for (uint32_t r = 0; r < filter->response_count; r++)
    if (!filter_response_is_silent(filter, r, 0, filter->responses[r].length))
      return false;
  return true;
}

static PinfoldStatus run(const Load *load, ChainGuess *guess, PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  // Under a slice the whole matrix is only looked at, so it is never held.
  const uint64_t whole_memory = options->slice_count ? 0 : load->memory;
  PinfoldFilter *plain = NULL;
  PinfoldStatus status = stage_blame(load, check_options(options, why), why);
  if (!status)
    status = make_plain(load, whole_memory, guess, &plain, why);
  if (!status)
    status = stage_blame(load, shape_and_slice(load, plain, whole_memory, why), why);
  if (status)
    return status;
  PinfoldIr *ir = &load->report->ir;
  ir->in_memory = !filter_stored(ir->filter)->source.read;
  ir->latency = pinfold_filter_latency(ir->filter);
  if (!ir->bank)
    still_warn_without_bank(load);
  if (is_silent(ir->filter))
    report_warn(load->report, "%s: every tap is zero, so the result is silence", load->path);
  if (options->shaping.width_percent != 0 && ir->all_outputs != 2)
    report_warn(load->report, "%s: width needs two outputs, so it is not applied", load->path);
  return load->report->incomplete ? stage_blame(load, FAIL_NO_MEMORY(why), why) : PINFOLD_OK;
}

static bool are_named(const char *const *files, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!files[i] || !files[i][0])
      return false;
  return true;
}

PinfoldStatus pinfold_ir_load(const PinfoldIrOptions *options, PinfoldIr **ir, PinfoldError *why) {
  *ir = NULL;
  if (!options->file_count || !are_named(options->files, options->file_count))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no IR file is named");
  if (!are_named(options->then, options->then_count))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a stage names no file");
  Named first;
  stage_find_named(options, 0, &first);
  Load load = {options, first.name.text, first.path,
               .memory =
                   options->memory_limit ? options->memory_limit : generator_default_memory()};
  PinfoldError cause;
  PinfoldStatus status;
  ChainGuess guess = {0};
  do {
    guess.is_new = false;
    pinfold_ir_free((PinfoldIr *)load.report);
    load.report = report_new();
    if (!load.report)
      return FAIL(why, PINFOLD_NO_MEMORY, "%s: out of memory", load.path);
    load.report->earlier = (const Report *)options->earlier;
    status = run(&load, &guess, &cause);
  } while (guess.is_new);
  if (status) {
    error_format(why, "%s", cause.message);
    pinfold_ir_free((PinfoldIr *)load.report);
    return status;
  }
  load.report->earlier = NULL;
  *ir = &load.report->ir;
  return PINFOLD_OK;
}
