// SPDX-License-Identifier: ISC
// pinfold render: a file, through the same engine as live audio.
#include "commands.h"
#include "common/console.h"
#include "options.h"
#include "pipeline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

typedef struct {
  Options options;
  unsigned type, format;
  bool no_tail, quiet;
  const char *output_path;
  Input input;
  PinfoldIr *ir;
  PinfoldEngine *engine;
} Render;

/// Long blocks mean few partitions, up to where their transforms outgrow the cache.
static uint32_t default_block(const PinfoldFilter *filter) {
  enum { SHORTEST = 4096, LONGEST = 262144, MOST_SAMPLES = 1 << 21 };
  const uint32_t channels = MAX(pinfold_filter_inputs(filter), pinfold_filter_outputs(filter));
  uint32_t block = SHORTEST;
  while (block < LONGEST && block < pinfold_filter_length(filter) &&
         2 * block * channels <= MOST_SAMPLES)
    block *= 2;
  return block;
}

static bool load_filter(Render *render) {
  PinfoldIrOptions *options = &render->options.ir;
  const Input *input = &render->input;
  if (options->inputs && options->inputs != input->channels)
    return FAILED("%s: has %u channels, but --inputs says %u", input->name, input->channels,
                  options->inputs);
  options->inputs = input->channels;
  options->rate = input->rate;
  render->ir = options_load(&render->options);
  if (render->ir && pinfold_filter_inputs(render->ir->filter) != input->channels)
    return FAILED("%s: has %u channels, but %s takes %u", input->name, input->channels,
                  options->files[0], pinfold_filter_inputs(render->ir->filter));
  return render->ir;
}

static bool start_engine(Render *render) {
  PinfoldFilter *filter = render->ir->filter;
  PinfoldSettings *settings = &render->options.settings;
  settings->offline = true;
  if (!settings->block)
    settings->block = default_block(filter);
  PinfoldError why;
  if (pinfold_engine_new(render->input.channels, pinfold_filter_outputs(filter), render->input.rate,
                         &render->engine, &why) ||
      pinfold_load(render->engine, filter, settings, &why)) {
    options_blame(&render->options, &why);
    return false;
  }
  if (settings->late != PINFOLD_LATE_DROP)
    pinfold_set_pace(render->engine, PINFOLD_PACE_FREEWHEEL);
  pinfold_set_mix(render->engine, render->options.dry, render->options.wet);
  return true;
}

/// A live stream plays on through trouble; a file with a part missing is no result.
static bool check_exact(const Render *render) {
  PinfoldStats stats;
  pinfold_stats(render->engine, &stats);
  PinfoldPlan plan;
  pinfold_current_plan(render->engine, &plan);
  const bool may_miss = render->options.settings.late == PINFOLD_LATE_DROP;
  if (stats.health > PINFOLD_HEALTH_FALLBACK || (stats.misses && !may_miss))
    return FAILED("%s: not written, as part of the convolution was lost: %s", render->output_path,
                  plan.reason);
  return true;
}

static void warn(const Render *render) {
  for (size_t i = 0; i < render->ir->warning_count; i++)
    console_say("warning: %s", render->ir->warnings[i]);
  PinfoldStats stats;
  pinfold_stats(render->engine, &stats);
  PinfoldPlan plan;
  pinfold_current_plan(render->engine, &plan);
  if (stats.health != PINFOLD_HEALTH_OK)
    console_say("warning: %s", plan.reason);
  if (stats.misses)
    console_say("warning: %" PRIu64 " blocks lack a part that came late", stats.misses);
  if (stats.bad_samples)
    console_say("warning: %s: %" PRIu64 " samples were NaN or infinite, and counted as silence",
                render->input.name, stats.bad_samples);
}

static bool replaces_input(const Render *render) {
  struct stat in, out;
  return fstat(render->input.descriptor, &in) == 0 && stat(render->output_path, &out) == 0 &&
         in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

static bool convolve(Render *render) {
  const PinfoldFilter *filter = render->ir->filter;
  const uint64_t tail = render->no_tail ? 0 : MAX(pinfold_filter_length(filter), 1) - 1;
  const uint64_t frames = render->input.frames;
  const OutputShape shape = {.type = (OutputType)render->type,
                             .format = (OutputFormat)render->format,
                             .channels = pinfold_filter_outputs(filter),
                             .rate = render->input.rate,
                             .frames = frames == UNKNOWN_FRAMES ? frames : frames + tail,
                             .durable = replaces_input(render)};
  Output output;
  if (!output_open(&output, render->output_path, &shape))
    return false;
  PinfoldStats stats;
  pinfold_stats(render->engine, &stats);
  const PipelineJob job = {.input = &render->input,
                           .output = &output,
                           .engine = render->engine,
                           .block = render->options.settings.block,
                           .latency = stats.latency,
                           .tail = tail,
                           .progress = !render->quiet};
  return output_close(&output, pipeline_run(&job) && check_exact(render));
}

static const char *parse(Render *render, int argc, char **argv) {
  CommandLine line = {.name = "render",
                      .synopsis = "--ir FILE [OPTIONS] IN OUT",
                      .summary = "Convolves the audio file IN and writes OUT. Either may be - for "
                                 "a pipe.",
                      .operand_names = "an input and an output file",
                      .operand_count = 2};
  const Flag flags[] = {
      {"type", OUTPUT_TYPES, "the kind of file; auto goes by OUT's extension", flag_choice,
       .target = &render->type},
      {"format", OUTPUT_FORMATS, "its samples; auto is f32, or s24 for FLAC", flag_choice,
       .target = &render->format},
      {"no-tail", NULL, "end where the input ends", flag_switch, .target = &render->no_tail,
       .letter = 'T'},
      {"quiet", NULL, "show no progress", flag_switch, .target = &render->quiet, .letter = 'q'},
      {0}};
  flags_add(&line, "Output", flags);
  options_parse(&render->options, &line, argc, argv);
  render->output_path = line.operands[1];
  if (render->type == TYPE_AUTO)
    render->type = output_type_of(render->output_path);
  if (render->type == TYPE_AUTO)
    flags_refuse(&line, "%s: name it .wav, .flac, .aiff, .rf64 or .raw, or give --type",
                 render->output_path);
  return line.operands[0];
}

int render_main(int argc, char **argv) {
  Render render = {0};
  bool good = input_open(&render.input, parse(&render, argc, argv));
  if (good) {
    good = load_filter(&render) && start_engine(&render) && convolve(&render);
    if (good) // A failure is one line.
      warn(&render);
    pinfold_engine_free(render.engine);
    pinfold_ir_free(render.ir);
    input_close(&render.input);
  }
  options_free(&render.options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
