// SPDX-License-Identifier: ISC
#include "ir/stage.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "ir/configs/conf.h"
#include "ir/layouts/fit.h"
#include "ir/layouts/routing.h"
#include "ir/motion/still.h"

#include <stdlib.h>

void stage_find_named(const PinfoldIrOptions *options, size_t index, Named *named) {
  named->at_stream_rate = file_expand_name(&named->name, options->files[index], options);
  named->path = file_moved_to(options, named->name.text);
  if (!named->path)
    named->path = named->name.text[0] ? named->name.text : options->files[index];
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
    stage_find_named(options, i, &named);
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

PinfoldStatus stage_check_own_routing(const Load *load, PinfoldError *why) {
  if (load->options->channel)
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: has its own routing, so no channel can be chosen",
                load->path);
  if (load->options->layout != PINFOLD_LAYOUT_AUTO)
    report_warn(load->report, "%s: has its own routing, so the %s layout is not used", load->path,
                pinfold_layout_name(load->options->layout));
  return PINFOLD_OK;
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
  if (stage_check_own_routing(load, why))
    return PINFOLD_BAD_LAYOUT;
  load->report->ir.layout = facts.kind == FILE_CONF ? PINFOLD_LAYOUT_CONF : PINFOLD_LAYOUT_SOFA;
  return facts.kind == FILE_CONF ? read_conf(load, why) : still_read(load, sofa_open, why);
}

PinfoldStatus stage_check_shape(const Load *load, uint32_t inputs, uint32_t outputs,
                                PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  PinfoldIr *ir = &load->report->ir;
  ir->own_inputs = inputs = report_inputs(load->report, inputs);
  ir->own_outputs = outputs;
  ir->all_outputs = options->outputs ? options->outputs : outputs;
  if (!options->outputs && options->inputs && options->inputs != inputs)
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: is for %u input%s, but the stream has %u", load->path,
                inputs, inputs == 1 ? "" : "s", options->inputs);
  const uint64_t slice_end = (uint64_t)options->slice_first + options->slice_count;
  if (options->slice_count && slice_end > ir->all_outputs)
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: has %u outputs, so there are no outputs %llu-%llu",
                load->path, ir->all_outputs, options->slice_first + 1ULL,
                (unsigned long long)slice_end);
  return PINFOLD_OK;
}

static PinfoldStatus match_stream(const Load *load, PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  Recipe *recipe = load->recipe;
  const PinfoldStatus status = stage_check_shape(load, recipe->inputs, recipe->outputs, why);
  if (status || !options->outputs)
    return status;
  const uint32_t inputs = options->inputs ? options->inputs : load->report->ir.own_inputs;
  return stage_blame(
      load, recipe_fit(recipe, inputs, options->outputs, load->path, load->report, why), why);
}

void stage_count_clips(const Load *load) {
  const ClipCache *cache = &load->recipe->clips;
  PinfoldIr *ir = &load->report->ir;
  for (size_t i = 0; i < cache->count; i++) {
    ir->channels += cache->clips[i]->channels;
    ir->file_frames = MAX(ir->file_frames, cache->clips[i]->frames);
  }
}

PinfoldStatus stage_write_recipe(const Load *load, bool is_whole, PinfoldError *why) {
  load->recipe->clips.memory = load->memory;
  Clip **clips = calloc(load->options->file_count, sizeof(Clip *));
  if (!clips)
    return stage_blame(load, FAIL_NO_MEMORY(why), why);
  PinfoldStatus status = read_files(load, clips, why);
  if (status == PINFOLD_NO_MEMORY)
    status = FAIL(why, status, "%s: out of memory", load->path);
  if (!status)
    status = stage_blame(
        load, recipe_settle(load->recipe, load->options, load->path, load->report, why), why);
  if (!status && is_whole)
    status = match_stream(load, why);
  if (!status) {
    status = clip_cache_load(&load->recipe->clips, why);
    if (load->report->ir.layout == PINFOLD_LAYOUT_CONF)
      status = stage_blame(load, status, why);
  }
  if (!status) {
    if (clips[0]) // A bank has none here.
      routing_check_b_format(load, clips, load->options->file_count);
    stage_count_clips(load);
    PinfoldIr *ir = &load->report->ir;
    ir->format = ir->layout == PINFOLD_LAYOUT_CONF
                     ? "jconvolver configuration"
                     : report_text(load->report, "%s", load->recipe->clips.clips[0]->format);
  }
  free(clips);
  return status;
}
