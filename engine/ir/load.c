// SPDX-License-Identifier: ISC
// The loader from end to end: files, a recipe, a filter at the stream's rate, shaping, a slice.
#include <pinfold/ir.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/numbers.h"
#include "ir/chains/latency.h"
#include "ir/configs/conf.h"
#include "ir/layouts/fit.h"
#include "ir/layouts/routing.h"
#include "ir/motion/still.h"
#include "ir/shaping/cost.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/parameters.h"
#include "ir/shaping/shaping.h"
#include "lane/filter.h"

#include <stdlib.h>
#include <string.h>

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

/// One of the caller's files.
typedef struct {
  Path name;
  const char *path;
  bool at_stream_rate; ///< $samplerate$ picked it.
} Named;

static void find_named(const PinfoldIrOptions *options, size_t index, Named *named) {
  named->at_stream_rate = file_expand_name(&named->name, options->files[index], options);
  named->path = file_moved_to(options, named->name.text);
  if (!named->path)
    named->path = named->name.text[0] ? named->name.text : options->files[index];
}

/// For a step whose errors name no file of the options.
static PinfoldStatus blame(const Load *load, PinfoldStatus status, PinfoldError *why) {
  return status ? FAIL(why, status, "%s: %s", load->path, why->message) : PINFOLD_OK;
}

/// mcfx takes that in place of the file. Here a name always means its own file.
static void note_conf_beside(const Load *load) {
  const char *extension = path_extension(load->path);
  Path conf;
  path_format(&conf, "%.*s.conf", (int)(extension - load->path), load->path);
  if (ascii_equal(extension, ".wav") && path_is_file(conf.text))
    report_warn(load->report, "%s: is used as it is; to use %s beside it, as mcfx would, name that",
                load->path, path_base(conf.text));
}

static PinfoldStatus read_side_by_side(const Load *load, Clip **clips, PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  for (size_t i = 0; i < options->file_count; i++) {
    Named named;
    find_named(options, i, &named);
    const PinfoldStatus status = clip_cache_open(&load->recipe->clips, named.name.text, named.path,
                                                 options->ir_format, load->report, &clips[i], why);
    if (status)
      return status;
    if (named.at_stream_rate && !clips[i]->rate)
      clips[i]->rate = options->rate;
  }
  if (options->file_count == 1)
    note_conf_beside(load);
  return routing_read(load, clips, options->file_count, why);
}

static PinfoldStatus read_conf(const Load *load, PinfoldError *why) {
  report_file(load->report, load->name, load->path);
  char *text;
  PinfoldStatus status = file_read_text(load->path, &text, why);
  if (!status)
    status = conf_read(load, text, why);
  free(text);
  return status;
}

/// `clips` has room for one for each file.
static PinfoldStatus read_files(const Load *load, Clip **clips, PinfoldError *why) {
  if (pattern_is_named(load->options))
    return still_read(load, pattern_open, why);
  FileFacts facts;
  const PinfoldStatus status = file_examine(load->path, load->options->ir_format, &facts, why);
  if (status)
    return status;
  if (load->options->file_count > 1 || (facts.kind != FILE_CONF && facts.kind != FILE_SOFA))
    return ring_is_named(load->options) ? still_read(load, ring_open, why)
                                        : read_side_by_side(load, clips, why);
  if (load->options->channel)
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: has its own routing, so no channel can be chosen",
                load->path);
  if (load->options->layout != PINFOLD_LAYOUT_AUTO)
    report_warn(load->report, "%s: has its own routing, so the %s layout is not used", load->path,
                pinfold_layout_name(load->options->layout));
  load->report->ir.layout = facts.kind == FILE_CONF ? PINFOLD_LAYOUT_CONF : PINFOLD_LAYOUT_SOFA;
  return facts.kind == FILE_CONF ? read_conf(load, why) : still_read(load, sofa_open, why);
}

static PinfoldStatus match_stream(const Load *load, PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  Recipe *recipe = load->recipe;
  const uint32_t inputs = options->inputs ? options->inputs : recipe->inputs;
  load->report->ir.own_inputs = recipe->inputs;
  load->report->ir.own_outputs = recipe->outputs;
  PinfoldStatus status = PINFOLD_OK;
  if (options->outputs)
    status = blame(
        load, recipe_fit(recipe, inputs, options->outputs, load->path, load->report, why), why);
  else if (inputs != recipe->inputs)
    status = FAIL(why, PINFOLD_BAD_LAYOUT, "%s: is for %u input%s, but the stream has %u",
                  load->path, recipe->inputs, recipe->inputs == 1 ? "" : "s", inputs);
  const uint64_t slice_end = (uint64_t)options->slice_first + options->slice_count;
  if (!status && options->slice_count && slice_end > recipe->outputs)
    status = FAIL(why, PINFOLD_BAD_LAYOUT, "%s: has %u outputs, so there are no outputs %llu-%llu",
                  load->path, recipe->outputs, options->slice_first + 1ULL,
                  (unsigned long long)slice_end);
  return status;
}

static void report_clips(const Load *load) {
  const ClipCache *cache = &load->recipe->clips;
  PinfoldIr *ir = &load->report->ir;
  for (size_t i = 0; i < cache->count; i++) {
    ir->channels += cache->clips[i]->channels;
    ir->file_frames = MAX(ir->file_frames, cache->clips[i]->frames);
  }
  ir->all_outputs = load->recipe->outputs;
  ir->format = ir->layout == PINFOLD_LAYOUT_CONF
                   ? "jconvolver configuration"
                   : report_text(load->report, "%s", cache->clips[0]->format);
}

static PinfoldStatus write_recipe(const Load *load, PinfoldError *why) {
  Clip **clips = calloc(load->options->file_count, sizeof(Clip *));
  if (!clips)
    return blame(load, FAIL_NO_MEMORY(why), why);
  PinfoldStatus status = read_files(load, clips, why);
  if (status == PINFOLD_NO_MEMORY)
    status = FAIL(why, status, "%s: out of memory", load->path);
  if (!status)
    status =
        blame(load, recipe_settle(load->recipe, load->options, load->path, load->report, why), why);
  if (!status)
    status = match_stream(load, why);
  if (!status) {
    status = clip_cache_load(&load->recipe->clips, why);
    if (load->report->ir.layout == PINFOLD_LAYOUT_CONF)
      status = blame(load, status, why);
  }
  if (!status) {
    if (clips[0]) // A bank has none here.
      routing_check_b_format(load, clips, load->options->file_count);
    report_clips(load);
  }
  free(clips);
  return status;
}

/// Before the shaping, which a player applies later. A filter that stays in its files is read
/// through only where that is asked for.
static PinfoldStatus set_latency(const Load *load, PinfoldFilter *plain, PinfoldError *why) {
  const uint32_t asked = load->options->latency;
  OwnDelay delay = {0};
  const PinfoldStatus status = asked == PINFOLD_LATENCY_PEAK || !plain->source.read
                                   ? latency_measure(plain, &delay, why)
                                   : PINFOLD_OK;
  load->report->ir.suggested_latency = delay.centre;
  return status ? status
                : pinfold_filter_set_latency(
                      plain, asked == PINFOLD_LATENCY_PEAK ? delay.peak : asked, why);
}

/// Takes over the recipe.
static PinfoldStatus make_filter(const Load *load, uint64_t memory, PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  PinfoldIr *ir = &load->report->ir;
  // Under a slice the whole matrix is only looked at, so it is never held.
  const uint64_t whole_memory = options->slice_count ? 0 : memory;
  PinfoldFilter *plain, *shaped = NULL;
  PinfoldStatus status = recipe_build(load->recipe, whole_memory, load->report, &plain, why);
  if (!status)
    status = set_latency(load, plain, why);
  if (!status)
    status = shaping_check_cost(plain, &options->shaping, options->slice_first,
                                options->slice_count, why);
  if (!status)
    status = shape_filter(plain, &options->shaping, whole_memory, &shaped, why);
  load->report->holds_paths = shaped == plain && !options->slice_count;
  pinfold_filter_unref(plain);
  if (status || !options->slice_count) {
    ir->filter = shaped;
    return status;
  }
  status = generator_select(shaped, options->slice_first, options->slice_count, 1, memory,
                            &ir->filter, why);
  pinfold_filter_unref(shaped);
  ir->output_ports += options->slice_first;
  return status;
}

static bool is_silent(const PinfoldFilter *filter) {
  for (uint32_t r = 0; r < filter->response_count; r++)
    if (!filter_response_is_silent(filter, r, 0, filter->responses[r].length))
      return false;
  return true;
}

static PinfoldStatus run(const Load *load, PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  const uint64_t memory =
      options->memory_limit ? options->memory_limit : generator_default_memory();
  load->recipe->clips.memory = memory;
  PinfoldStatus status = blame(load, check_options(options, why), why);
  if (!status)
    status = write_recipe(load, why);
  if (status) {
    recipe_free(load->recipe);
    return status;
  }
  status = blame(load, make_filter(load, memory, why), why);
  if (status)
    return status;
  PinfoldIr *ir = &load->report->ir;
  ir->in_memory = !ir->filter->source.read;
  ir->latency = pinfold_filter_latency(ir->filter);
  if (!ir->bank)
    still_warn_without_bank(load);
  if (is_silent(ir->filter))
    report_warn(load->report, "%s: every tap is zero, so the result is silence", load->path);
  if (options->shaping.width_percent != 0 && ir->all_outputs != 2)
    report_warn(load->report, "%s: width needs two outputs, so it is not applied", load->path);
  return load->report->incomplete ? blame(load, FAIL_NO_MEMORY(why), why) : PINFOLD_OK;
}

PinfoldStatus pinfold_ir_load(const PinfoldIrOptions *options, PinfoldIr **ir, PinfoldError *why) {
  *ir = NULL;
  bool named = options->file_count > 0;
  for (size_t i = 0; i < options->file_count; i++)
    named = named && options->files[i] && options->files[i][0];
  if (!named)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no IR file is named");
  Named first;
  find_named(options, 0, &first);
  const Load load = {options, first.name.text, first.path, calloc(1, sizeof(Recipe)), report_new(),
                     0};
  PinfoldError cause;
  PinfoldStatus status;
  if (load.recipe && load.report) {
    load.report->earlier = (const Report *)options->earlier;
    status = run(&load, &cause);
    load.report->earlier = NULL;
  } else {
    recipe_free(load.recipe);
    status = blame(&load, FAIL_NO_MEMORY(&cause), &cause);
  }
  if (status) {
    error_format(why, "%s", cause.message);
    pinfold_ir_free((PinfoldIr *)load.report);
    return status;
  }
  *ir = &load.report->ir;
  return PINFOLD_OK;
}
