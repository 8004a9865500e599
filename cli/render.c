// SPDX-License-Identifier: ISC
// pinfold render: a file, through the same engine as live audio.
#include "commands.h"
#include "common/console.h"
#include "loaded.h"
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
  RawSamples raw;
  Input input;
  bool misplaces_speakers;
  Loaded loaded;
  PinfoldEngine *engine;
} Render;

static uint64_t mean_path_length(const PinfoldFilter *filter) {
  uint64_t taps = 0;
  for (uint32_t i = 0; i < pinfold_filter_inputs(filter); i++)
    for (uint32_t o = 0; o < pinfold_filter_outputs(filter); o++)
      taps += pinfold_filter_path_length(filter, i, o);
  return taps / MAX(pinfold_filter_paths(filter), 1);
}

/// Long blocks mean few partitions, up to where their transforms outgrow the cache. But every path
/// takes the memory of a block, so many short paths get short blocks.
static uint32_t default_block(const PinfoldFilter *filter) {
  enum {
    SHORTEST = 256,
    USUAL = 4096,
    LONGEST = 262144,
    MOST_SAMPLES = 1 << 21,
    MOST_TAPS = 1 << 22
  };
  const uint32_t channels = MAX(pinfold_filter_inputs(filter), pinfold_filter_outputs(filter));
  const uint64_t paths = pinfold_filter_paths(filter), mean = mean_path_length(filter);
  uint32_t block = USUAL;
  while (block < LONGEST && block < pinfold_filter_length(filter) &&
         2 * block * channels <= MOST_SAMPLES)
    block *= 2;
  while (block > SHORTEST && block / 2 >= mean && paths * block > MOST_TAPS)
    block /= 2;
  return block;
}

/// Whether its inputs are the loudspeakers of stereo, 5.1, 7.1 or 7.1.4.
static bool takes_speakers(const PinfoldIr *ir) {
  return ir && (ir->layout == PINFOLD_LAYOUT_HESUVI || ir->layout == PINFOLD_LAYOUT_BINAURAL ||
                (ir->bank && ir->bank->takes_speakers));
}

/// For an input whose channel mask is not one of those: tries 7.1 in place of what its channels
/// alone gave.
static void load_for_7_1(Render *render) {
  const PinfoldIr *first = render->loaded.ir;
  // A bank's loudspeakers for 5.1 stand between the sides and the back, and so serve both.
  const bool serves = first && first->bank && first->bank->takes_speakers &&
                      render->input.sound.speakers.mask == SPEAKERS_5_1_SIDE;
  if (serves || (first && !takes_speakers(first)) || !input_fits_7_1(&render->input))
    return;
  Options options = render->options;
  options.ir.inputs = 8;
  Loaded wide;
  if (loaded_read(&wide, &options, NULL) || !takes_speakers(wide.ir)) {
    loaded_clear(&wide);
    return;
  }
  loaded_clear(&render->loaded);
  render->loaded = wide;
  input_widen_to_7_1(&render->input);
}

static bool load_filter(Render *render) {
  PinfoldIrOptions *options = &render->options.ir;
  const Sound *sound = &render->input.sound;
  if (options->inputs && options->inputs != sound->channels)
    return FAILED("%s: has %u channels, but --inputs says %u", sound->name, sound->channels,
                  options->inputs);
  options->inputs = sound->channels;
  options->rate = sound->rate;
  PinfoldError why;
  const PinfoldStatus status = loaded_read(&render->loaded, &render->options, &why);
  const uint32_t mask = sound->speakers.mask;
  if (sound->channels > 2 && mask && mask != SPEAKERS_5_1 && mask != SPEAKERS_7_1 &&
      mask != SPEAKERS_7_1_4 && (!status || status == PINFOLD_BAD_LAYOUT)) {
    render->misplaces_speakers =
        takes_speakers(render->loaded.ir) && !input_fits_7_1(&render->input);
    load_for_7_1(render);
  }
  return render->loaded.ir || FAILED("%s", why.message);
}

static bool start_engine(Render *render) {
  PinfoldFilter *filter = render->loaded.filter;
  PinfoldSettings *settings = &render->options.settings;
  settings->offline = true;
  if (!settings->block)
    settings->block = default_block(filter);
  PinfoldError why;
  if (pinfold_engine_new(render->input.channels, pinfold_filter_outputs(filter),
                         render->input.sound.rate, &render->engine, &why) ||
      pinfold_load(render->engine, filter, settings, &why)) {
    options_blame(&render->options, &why);
    return false;
  }
  if (settings->late != PINFOLD_LATE_DROP)
    pinfold_set_pace(render->engine, PINFOLD_PACE_FREEWHEEL);
  pinfold_set_mix(render->engine, render->loaded.dry, render->loaded.wet);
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
  loaded_warn(&render->loaded);
  if (render->misplaces_speakers)
    console_say("warning: %s: its channel mask 0x%X has loudspeakers that 7.1 lacks, so its "
                "channels are taken in the order FL FR FC LFE BL BR SL SR",
                render->input.sound.name, render->input.sound.speakers.mask);
  PinfoldStats stats;
  pinfold_stats(render->engine, &stats);
  PinfoldPlan plan;
  pinfold_current_plan(render->engine, &plan);
  if (stats.health != PINFOLD_HEALTH_OK)
    console_say("warning: %s", plan.reason);
  if (stats.misses)
    console_say("warning: %" PRIu64 " blocks lack a part that came late", stats.misses);
  if (stats.bad_samples)
    console_say("warning: %s: %" PRIu64
                " samples were NaN, infinite or above +240 dB, and counted as silence",
                render->input.sound.name, stats.bad_samples);
}

static bool replaces_input(const Render *render) {
  struct stat in, out;
  return fstat(render->input.sound.bytes.descriptor, &in) == 0 &&
         stat(render->output_path, &out) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

/// Whether there is an output for each channel of the input, which then keeps its meaning.
static bool keeps_channels(const Render *render) {
  return render->loaded.ir->all_outputs == render->input.sound.channels;
}

static uint32_t output_speakers(const Render *render) {
  const PinfoldIrOptions *options = &render->options.ir;
  const uint32_t mask = keeps_channels(render) ? render->input.sound.speakers.mask : 0;
  uint32_t sliced = 0;
  for (uint32_t c = 0; c < options->slice_count; c++)
    sliced |= speaker_at(mask, options->slice_first + c);
  return options->slice_count ? sliced : mask;
}

static bool convolve(Render *render) {
  const PinfoldFilter *filter = render->loaded.filter;
  // The filter's own delay comes off the start, so that much less follows the input's end.
  const uint64_t delay = pinfold_filter_latency(filter);
  const uint64_t tail =
      render->no_tail ? 0 : MAX(pinfold_filter_length(filter), delay + 1) - delay - 1;
  const uint64_t frames = render->input.sound.frames;
  const OutputSpec spec = {.type = (OutputType)render->type,
                           .format = (SampleFormat)render->format,
                           .channels = pinfold_filter_outputs(filter),
                           .rate = render->input.sound.rate,
                           .frames = frames == UNKNOWN_FRAMES ? frames : frames + tail,
                           .speakers = output_speakers(render),
                           .ambisonic = render->input.sound.container.ambisonic &&
                                        keeps_channels(render) && !render->options.ir.slice_count,
                           .durable = replaces_input(render)};
  Output output;
  if (!output_open(&output, render->output_path, &spec, &render->input.sound))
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

static bool read_raw_format(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_raw_format_parse(text, flag->target, why);
}

static void check_raw_flags(Render *render, const CommandLine *line) {
  RawSamples *raw = &render->raw;
  raw->flag = "--input-format";
  raw->channels = render->options.ir.inputs;
  if (raw->format && (!raw->rate || !raw->channels))
    flags_refuse(line, "--input-format needs --rate HZ and --inputs N");
  if (raw->format == PINFOLD_RAW_S24LE)
    flags_refuse(line, "--input-format: S24LE may mean three bytes or four: give s24 or s24in32");
  if (raw->rate && !raw->format)
    flags_refuse(line, "--rate is for raw input, with --input-format: other audio keeps its rate");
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
      {"format", SAMPLE_FORMATS, "its samples; auto is f32, or s24 for FLAC", flag_choice,
       .target = &render->format},
      {"no-tail", NULL, "end where the input ends", flag_switch, .target = &render->no_tail,
       .letter = 'T'},
      {"quiet", NULL, "show no progress", flag_switch, .target = &render->quiet, .letter = 'q'},
      {0}};
  const Flag raw_flags[] = {{"input-format", "f32|f64|s16|s24|s24in32|s32",
                             "IN is such samples, with no header; give --rate and --inputs too",
                             read_raw_format, .target = &render->raw.format},
                            {"rate", "HZ", "their sample rate", flag_count,
                             .target = &render->raw.rate, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE},
                            {0}};
  flags_add(&line, "Input", raw_flags);
  flags_add(&line, "Output", flags);
  options_parse(&render->options, &line, true, argc, argv);
  check_raw_flags(render, &line);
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
  const char *input_path = parse(&render, argc, argv);
  bool good = input_open(&render.input, input_path, &render.raw);
  if (good) {
    good = load_filter(&render) && loaded_is_spared(&render.loaded, render.output_path, "output") &&
           start_engine(&render) && convolve(&render);
    if (good) // A failure is one line.
      warn(&render);
    pinfold_engine_free(render.engine);
    loaded_clear(&render.loaded);
    input_close(&render.input);
  }
  options_free(&render.options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
