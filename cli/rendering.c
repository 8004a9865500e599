// SPDX-License-Identifier: ISC
#include "rendering.h"

#include "common/console.h"
#include "pipeline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { PIPELINED_BLOCK = 4096 };

struct Rendering {
  const RenderFlags *flags;
  RenderFiles files;
  Input input;
  PinfoldEngine *engine;
  // The filter, and what it was loaded for.
  Options options;
  const char *filter_path;
  uint32_t speakers;
  Loaded loaded;
  bool widens, misplaces_speakers, has_warned;
};

/// Whether its inputs are the loudspeakers of stereo, 5.1, 7.1 or 7.1.4.
static bool takes_speakers(const PinfoldIr *ir) {
  return ir && (ir->layout == PINFOLD_LAYOUT_HESUVI || ir->layout == PINFOLD_LAYOUT_BINAURAL ||
                (ir->bank && ir->bank->takes_speakers));
}

/// For an input whose channel mask is not one of those: tries 7.1 in place of what its channels
/// alone gave.
static void load_for_7_1(Rendering *render) {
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
  render->widens = true;
}

static bool keeps_filter(const Rendering *render) {
  const Sound *sound = &render->input.sound;
  const char *path = render->files.filter;
  return render->loaded.ir && (!path || strcmp(path, render->filter_path) == 0) &&
         render->options.ir.inputs == sound->channels && render->options.ir.rate == sound->rate &&
         render->speakers == sound->speakers.mask;
}

static void make_options(Rendering *render) {
  const Sound *sound = &render->input.sound;
  render->options = render->flags->options;
  PinfoldIrOptions *options = &render->options.ir;
  options->motion = &render->options.motion;
  options->inputs = sound->channels;
  options->rate = sound->rate;
  render->speakers = sound->speakers.mask;
  if ((render->filter_path = render->files.filter)) {
    options->files = &render->filter_path;
    options->file_count = 1;
  }
  if (render->flags->motion_path) {
    render->options.motion.moves = true;
    trajectory_start(&render->flags->trajectory, sound->channels, &render->options.motion);
  }
}

static bool read_filter(Rendering *render) {
  const Sound *sound = &render->input.sound;
  loaded_clear(&render->loaded);
  render->widens = render->misplaces_speakers = render->has_warned = false;
  make_options(render);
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

static bool load_filter(Rendering *render) {
  const Sound *sound = &render->input.sound;
  const uint32_t inputs = render->flags->options.ir.inputs;
  if (inputs && inputs != sound->channels)
    return FAILED("%s: has %u channels, but --inputs says %u", sound->name, sound->channels,
                  inputs);
  const Trajectory *trajectory = &render->flags->trajectory;
  if (trajectory->last_input > sound->channels)
    return FAILED("%s: moves input %u, but %s has only %u", trajectory->name,
                  trajectory->last_input, sound->name, sound->channels);
  if (!keeps_filter(render) && !read_filter(render))
    return false;
  if (render->widens)
    input_widen_to_7_1(&render->input);
  return true;
}

static bool fits_motion(const Rendering *render) {
  const Trajectory *trajectory = &render->flags->trajectory;
  const char *name = render->options.ir.files[0];
  const PinfoldBankInfo *bank = render->loaded.ir->bank;
  if (render->flags->motion_path && !pinfold_filter_sets(render->loaded.filter))
    return FAILED("%s: is no bank of several sets, so --motion has nothing to move", name);
  if (bank && trajectory->last_input && !bank->directions)
    return FAILED("%s: gives directions, which the inputs of %s do not have", trajectory->name,
                  name);
  if (bank && trajectory->last_set > bank->sets)
    return FAILED("%s: names set %u, but %s has only %u", trajectory->name, trajectory->last_set,
                  name, bank->sets);
  return true;
}

static bool start_engine(Rendering *render) {
  PinfoldFilter *filter = render->loaded.filter;
  PinfoldSettings *settings = &render->options.settings;
  settings->offline = true;
  // The library would keep the block small for its latency, which is taken off here.
  if (!settings->block && settings->timing == PINFOLD_TIMING_PIPELINED &&
      !render->flags->motion_path)
    settings->block = PIPELINED_BLOCK;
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
static bool check_exact(const Rendering *render) {
  PinfoldStats stats;
  pinfold_stats(render->engine, &stats);
  PinfoldPlan plan;
  pinfold_current_plan(render->engine, &plan);
  const bool may_miss = render->options.settings.late == PINFOLD_LATE_DROP;
  if (stats.health > PINFOLD_HEALTH_FALLBACK || (stats.misses && !may_miss))
    return FAILED("%s: not written, as part of the convolution was lost: %s", render->files.output,
                  plan.reason);
  return true;
}

static void warn(const Rendering *render) {
  if (!render->has_warned)
    loaded_warn(&render->loaded);
  const Trajectory *trajectory = &render->flags->trajectory;
  const double first_change = trajectory_first_change(trajectory);
  if (first_change * render->input.sound.rate > (double)render->input.sound.frames_read)
    console_say("warning: %s: its second row, at %g s, comes after the end of %s", trajectory->name,
                first_change, render->input.sound.name);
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

static bool replaces_input(const Rendering *render) {
  struct stat in, out;
  return fstat(render->input.sound.bytes.descriptor, &in) == 0 &&
         stat(render->files.output, &out) == 0 && in.st_dev == out.st_dev &&
         in.st_ino == out.st_ino;
}

/// Whether there is an output for each channel of the input, which then keeps its meaning.
static bool keeps_channels(const Rendering *render) {
  return render->loaded.ir->all_outputs == render->input.sound.channels;
}

static uint32_t output_speakers(const Rendering *render) {
  const PinfoldIrOptions *options = &render->options.ir;
  const uint32_t mask = keeps_channels(render) ? render->input.sound.speakers.mask : 0;
  uint32_t sliced = 0;
  for (uint32_t c = 0; c < options->slice_count; c++)
    sliced |= speaker_at(mask, options->slice_first + c);
  return options->slice_count ? sliced : mask;
}

static OutputType output_type(const Rendering *render) {
  const OutputType type = (OutputType)render->flags->type;
  return type == TYPE_AUTO ? output_type_of(render->files.output) : type;
}

/// With what the loader has filled in.
static PinfoldMotion start_of(const Rendering *render) {
  PinfoldMotion start = render->options.motion;
  const PinfoldBankInfo *bank = render->loaded.ir->bank;
  if (bank)
    start.position = bank->position;
  if (bank && bank->directions)
    memcpy(start.directions, bank->directions, render->input.channels * sizeof *bank->directions);
  return start;
}

static bool convolve(Rendering *render) {
  const PinfoldFilter *filter = render->loaded.filter;
  // The filter's own delay comes off the start, so that much less follows the input's end.
  const uint64_t delay = pinfold_filter_latency(filter);
  const uint64_t tail =
      render->flags->no_tail ? 0 : MAX(pinfold_filter_length(filter), delay + 1) - delay - 1;
  const uint64_t frames = render->input.sound.frames;
  const OutputSpec spec = {.type = output_type(render),
                           .format = (SampleFormat)render->flags->format,
                           .channels = pinfold_filter_outputs(filter),
                           .rate = render->input.sound.rate,
                           .frames = frames == UNKNOWN_FRAMES ? frames : frames + tail,
                           .speakers = output_speakers(render),
                           .ambisonic = render->input.sound.container.ambisonic &&
                                        keeps_channels(render) && !render->options.ir.slice_count,
                           .durable = replaces_input(render)};
  Output output;
  if (!output_open(&output, render->files.output, &spec, &render->input.sound))
    return false;
  PinfoldStats stats;
  pinfold_stats(render->engine, &stats);
  PinfoldPlan plan;
  pinfold_current_plan(render->engine, &plan);
  Playhead playhead = {&render->flags->trajectory, render->engine, spec.rate, delay,
                       .now = start_of(render)};
  const PipelineJob job = {.input = &render->input,
                           .output = &output,
                           .engine = render->engine,
                           .block = plan.block,
                           .latency = stats.latency,
                           .tail = tail,
                           .playhead = &playhead,
                           .has_threads = !render->flags->is_batch,
                           .progress = !render->flags->quiet && !render->flags->is_batch};
  return output_close(&output, pipeline_run(&job) && check_exact(render));
}

Rendering *rendering_new(const RenderFlags *flags) {
  Rendering *render = calloc(1, sizeof *render);
  if (render)
    render->flags = flags;
  else
    console_fail("out of memory");
  return render;
}

static bool spares_others(const Rendering *render) {
  const char *output = render->files.output, *motion = render->flags->motion_path;
  if (motion && target_replaces(output, motion))
    return FAILED("%s: the output would replace the motion file", output);
  return loaded_is_spared(&render->loaded, output, "output");
}

bool rendering_run(Rendering *render, const RenderFiles *files) {
  render->files = *files;
  if (output_type(render) == TYPE_AUTO)
    return FAILED(UNKNOWN_TYPE, files->output);
  if (!input_open(&render->input, files->input, &render->flags->raw))
    return false;
  const bool good = load_filter(render) && fits_motion(render) && spares_others(render) &&
                    start_engine(render) && convolve(render);
  if (good) // A failure is one line.
    warn(render);
  render->has_warned |= good;
  pinfold_engine_free(render->engine);
  render->engine = NULL;
  input_close(&render->input);
  return good;
}

const Loaded *rendering_load(Rendering *render, const RenderFiles *files) {
  render->files = *files;
  struct stat status;
  if (stat(files->input, &status) != 0 || !S_ISREG(status.st_mode) ||
      !input_open(&render->input, files->input, &render->flags->raw))
    return NULL;
  const bool good = load_filter(render);
  input_close(&render->input);
  return good ? &render->loaded : NULL;
}

void rendering_free(Rendering *render) {
  if (render)
    loaded_clear(&render->loaded);
  free(render);
}
