// SPDX-License-Identifier: ISC
#include "ir/layouts/routing.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/text.h"
#include "ir/layouts/b_format.h"
#include "lane/filter.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  Clip *const *clips;
  size_t clip_count;
  uint32_t count;
  int tag;          ///< As Clip.packed_inputs, if it can be true.
  bool is_hrir;     ///< Impulcifer's file: both ears for each loudspeaker of 7.1.
  uint32_t skipped; ///< Before the one that was chosen.
} Channels;

typedef struct {
  PinfoldLayout layout;
  uint32_t inputs;
  uint32_t outputs; ///< 0: the channels do not fit.
} Routing;

static bool is_hesuvi(uint32_t channels) {
  return channels == 7 || channels == 14;
}

static bool divides_each(const Channels *channels, uint32_t inputs) {
  for (size_t i = 0; i < channels->clip_count; i++)
    if (channels->clips[i]->frames % inputs)
      return false;
  return true;
}

static uint32_t outputs_of(PinfoldLayout layout, uint32_t inputs, const Channels *channels) {
  const uint32_t count = channels->count;
  switch (layout) {
  case PINFOLD_LAYOUT_PARALLEL:
    return count == inputs || count == 1 ? inputs : 0;
  case PINFOLD_LAYOUT_SPREAD:
    return inputs == 1 ? count : 0;
  case PINFOLD_LAYOUT_TRUE_STEREO:
    return inputs == 2 && count == 4 ? 2 : 0;
  case PINFOLD_LAYOUT_MATRIX:
  case PINFOLD_LAYOUT_BY_OUTPUT:
    return count % inputs == 0 ? count / inputs : 0;
  case PINFOLD_LAYOUT_HESUVI:
    return is_hesuvi(count) && is_speaker_count(inputs) ? 2 : 0;
  case PINFOLD_LAYOUT_BINAURAL:
    return count % 2 == 0 && count >= 2 * inputs ? 2 : 0;
  case PINFOLD_LAYOUT_PACKED:
    return divides_each(channels, inputs) ? count : 0;
  default:
    return 0;
  }
}

/// Whether each file has a channel for every input, and the files cannot be shared out among them.
static bool has_file_per_output(const Channels *channels, uint32_t inputs) {
  for (size_t i = 0; i < channels->clip_count; i++)
    if (channels->clips[i]->channels != inputs)
      return false;
  return channels->clip_count > 1 && channels->clip_count % inputs != 0;
}

static Routing routing_for(PinfoldLayout layout, uint32_t inputs, const Channels *channels) {
  if (!inputs)
    return (Routing){layout, 0, 0};
  if (layout != PINFOLD_LAYOUT_AUTO)
    return (Routing){layout, inputs, outputs_of(layout, inputs, channels)};
  if (channels->tag > 1 && (uint32_t)channels->tag == inputs)
    return (Routing){PINFOLD_LAYOUT_PACKED, inputs, channels->count};
  if (channels->is_hrir && is_speaker_count(inputs))
    return (Routing){PINFOLD_LAYOUT_BINAURAL, inputs, 2};
  if (has_file_per_output(channels, inputs))
    return (Routing){PINFOLD_LAYOUT_BY_OUTPUT, inputs, (uint32_t)channels->clip_count};
  static const PinfoldLayout order[] = {PINFOLD_LAYOUT_HESUVI, PINFOLD_LAYOUT_PARALLEL,
                                        PINFOLD_LAYOUT_SPREAD, PINFOLD_LAYOUT_TRUE_STEREO,
                                        PINFOLD_LAYOUT_MATRIX};
  for (size_t i = 0; i < COUNT_OF(order); i++)
    if (outputs_of(order[i], inputs, channels))
      return (Routing){order[i], inputs, outputs_of(order[i], inputs, channels)};
  return (Routing){layout, inputs, 0};
}

/// 0 if `count` is no square.
static uint32_t side_of_square(uint32_t count) {
  const uint32_t side = (uint32_t)lround(sqrt(count));
  return side * side == count ? side : 0;
}

/// The inputs that the files suggest; 0 if they do not.
static uint32_t suggested_inputs(PinfoldLayout layout, const Channels *channels) {
  const uint32_t count = channels->count;
  const uint32_t tagged = channels->tag < 0 ? count : (uint32_t)channels->tag;
  switch (layout) {
  case PINFOLD_LAYOUT_PARALLEL:
    return count;
  case PINFOLD_LAYOUT_SPREAD:
    return 1;
  case PINFOLD_LAYOUT_TRUE_STEREO:
    return 2;
  case PINFOLD_LAYOUT_MATRIX:
    return side_of_square(count);
  case PINFOLD_LAYOUT_BY_OUTPUT:
    return channels->clip_count > 1 ? channels->clips[0]->channels : side_of_square(count);
  case PINFOLD_LAYOUT_BINAURAL:
    return (count + 1) / 2;
  case PINFOLD_LAYOUT_HESUVI:
    return 8;
  case PINFOLD_LAYOUT_PACKED:
    return tagged;
  default:
    if (tagged)
      return tagged;
    if (count > PINFOLD_MAX_CHANNELS)
      return side_of_square(count);
    return is_hesuvi(count) || channels->is_hrir ? 8 : count == 4 ? 2 : count;
  }
}

/// For a plugin: the stream's own inputs if that works, and else the routing that loses least.
static Routing routing_within(PinfoldLayout layout, uint32_t inputs, uint32_t outputs,
                              const Channels *channels) {
  const uint32_t count = channels->count, side = side_of_square(count);
  const bool any = layout == PINFOLD_LAYOUT_AUTO;
  const Routing suggested = routing_for(layout, suggested_inputs(layout, channels), channels);
  const Routing direct = routing_for(layout, inputs, channels);
  const bool fills = layout == PINFOLD_LAYOUT_PARALLEL && inputs == outputs;
  if (suggested.outputs && (channels->tag || (count == 1 && !fills)))
    return suggested;
  if (direct.outputs && direct.outputs <= outputs)
    return direct;
  if (suggested.layout == PINFOLD_LAYOUT_HESUVI)
    return routing_for(PINFOLD_LAYOUT_HESUVI, 2, channels);
  const uint32_t each = channels->clips[0]->channels;
  if (any && outputs == 2 && channels->clip_count == 2 && each <= inputs &&
      has_file_per_output(channels, each))
    return routing_for(layout, each, channels);
  if (any && count > MAX(inputs, 4) && side && side <= MIN(inputs, outputs))
    return routing_for(PINFOLD_LAYOUT_MATRIX, side, channels);
  if (any && outputs == 2 && count > 4 && count % 2 == 0 && count / 2 <= inputs)
    return routing_for(PINFOLD_LAYOUT_MATRIX, count / 2, channels);
  if (layout == PINFOLD_LAYOUT_PACKED && !direct.outputs)
    return routing_for(layout, count, channels);
  return suggested.outputs ? suggested : direct;
}

static const char *plural(uint32_t count) {
  return count == 1 ? "" : "s";
}

static PinfoldStatus explain(const Load *load, Routing routing, const Channels *channels,
                             PinfoldError *why) {
  const uint32_t count = channels->count, inputs = routing.inputs;
  if (!inputs)
    return FAIL(why, PINFOLD_BAD_LAYOUT,
                "%s: does not say how many inputs its matrix has: give --inputs", load->path);
  if (load->stage) // No layout can be chosen for it.
    return FAIL(why, PINFOLD_BAD_LAYOUT,
                "%s: has %u channels, but needs 1, %u or a multiple of that", load->path, count,
                inputs);
  if (routing.layout == PINFOLD_LAYOUT_AUTO)
    return FAIL(
        why, PINFOLD_BAD_LAYOUT,
        "%s: no layout fits %u channels to %u inputs by itself: 1 or %u channels would (parallel), "
        "or a multiple of %u (matrix); these fit 1 input (spread) or %u (parallel); %s%s",
        load->path, count, inputs, inputs, inputs, count,
        outputs_of(PINFOLD_LAYOUT_BINAURAL, inputs, channels)
            ? "for pairs of ears, give --layout binaural; "
            : "",
        divides_each(channels, inputs)
            ? "if each channel holds its paths end to end, give --layout packed"
            : "packed needs a length that the inputs divide");
  return FAIL(why, PINFOLD_BAD_LAYOUT,
              "%s: the %s layout needs %s, but here are %u channel%s of %llu frames and %u input%s",
              load->path, pinfold_layout_name(routing.layout),
              pinfold_layout_info(routing.layout)->needs, count, plural(count),
              (unsigned long long)channels->clips[0]->frames, inputs, plural(inputs));
}

#define NO_CHANNEL UINT32_MAX

static uint32_t channel_of(Routing routing, uint32_t count, uint32_t input, uint32_t output) {
  // By input, in the order FL FR FC LFE BL BR SL SR, and then by ear.
  static const uint8_t hesuvi[8][2] = {{0, 1}, {8, 7},   {6, 13}, {6, 13},
                                       {4, 5}, {12, 11}, {2, 3},  {10, 9}};
  switch (routing.layout) {
  case PINFOLD_LAYOUT_PARALLEL:
    return input == output ? input % count : NO_CHANNEL;
  case PINFOLD_LAYOUT_HESUVI:
    return hesuvi[input][output] % count;
  case PINFOLD_LAYOUT_PACKED:
    return output;
  case PINFOLD_LAYOUT_BY_OUTPUT:
    return output * routing.inputs + input;
  default:
    return input * routing.outputs + output;
  }
}

static PinfoldStatus add_paths(Recipe *recipe, Routing routing, const Channels *channels,
                               PinfoldError *why) {
  struct {
    Term term;
    uint32_t sum; ///< Once a path has this channel.
  } *table = calloc(channels->count, sizeof *table);
  if (!table)
    return FAIL_NO_MEMORY(why);
  for (size_t clip = 0, at = 0; clip < channels->clip_count; clip++)
    for (uint32_t c = 0; c < channels->clips[clip]->channels; c++, at++)
      if (at >= channels->skipped && at - channels->skipped < channels->count)
        table[at - channels->skipped].term = term_of_channel(channels->clips[clip], c);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t i = 0; i < routing.inputs; i++) {
    for (uint32_t o = 0; !status && o < routing.outputs; o++) {
      const uint32_t channel = channel_of(routing, channels->count, i, o);
      if (channel == NO_CHANNEL)
        continue;
      Term term = table[channel].term;
      if (routing.layout == PINFOLD_LAYOUT_PACKED) {
        term.length /= routing.inputs;
        term.offset = i * term.length;
      } else {
        recipe->paths[i][o] = table[channel].sum;
      }
      if (!recipe->paths[i][o])
        status = recipe_add(recipe, i, o, &term, why);
      table[channel].sum = recipe->paths[i][o];
    }
  }
  free(table);
  return status;
}

/// A bit for each channel that is not silent.
static PinfoldStatus find_sounding(const Load *load, const Clip *clip, uint32_t *sounding,
                                   PinfoldError *why) {
  const uint64_t frames = MIN(clip->frames, 1u << 16);
  for (uint32_t c = 0; c < clip->channels; c++) {
    const float *samples;
    const PinfoldStatus status =
        clip_cache_samples(&load->recipe->clips, clip, c, 0, frames, &samples, why);
    if (status)
      return status;
    for (uint64_t i = 0; i < frames; i++)
      *sounding |= (uint32_t)(samples[i] != 0) << c;
  }
  return PINFOLD_OK;
}

/// Sixteen channels are also a matrix of 2 by 8, and much else. Impulcifer's are known by their
/// name, by fitting 5.1 in no other way, or by the silence where the LFE's pair would be.
static PinfoldStatus recognise_hrir(const Load *load, Channels *channels, PinfoldError *why) {
  enum { FRONT = 0xf, LFE = 0xc0, CENTRE_OR_BACK = 0xf30, SIDES = 0xf000 };
  const PinfoldIrOptions *options = load->options;
  const uint32_t inputs = options->inputs;
  if (options->layout || channels->tag || channels->clip_count != 1 || channels->count != 16 ||
      (inputs && !is_speaker_count(inputs)) || options->outputs > 2)
    return PINFOLD_OK;
  const char *name = path_base(load->name);
  channels->is_hrir = inputs == 6 || text_holds(name, "hrir") || text_holds(name, "brir") ||
                      text_holds(name, "impulcifer");
  if (channels->is_hrir || !inputs)
    return PINFOLD_OK;
  uint32_t sounding = 0;
  const PinfoldStatus status = find_sounding(load, channels->clips[0], &sounding, why);
  // A crossover of four ways fills just the first four channels and the last.
  channels->is_hrir =
      (sounding & (FRONT | LFE)) == FRONT && (sounding & CENTRE_OR_BACK || !(sounding & SIDES));
  return status;
}

/// Tells where `auto` had a choice that matters.
static void warn_of_choice(const Load *load, Routing routing, const Channels *channels) {
  if (channels->tag > 1 && routing.inputs != (uint32_t)channels->tag)
    report_warn(load->report, "%s: is tagged as a packed matrix of %d inputs, but is used with %u",
                load->path, channels->tag, routing.inputs);
  if (load->options->layout)
    return;
  if (routing.layout == PINFOLD_LAYOUT_BY_OUTPUT)
    report_warn(load->report,
                "%s: each file is taken for one output, with a channel for every input; if they "
                "are ordered by input, use the matrix layout",
                load->path);
  if (channels->count == 16 && channels->clip_count == 1 && load->options->inputs == 2 &&
      !channels->is_hrir && !channels->tag)
    report_warn(load->report,
                "%s: if its 16 channels are both ears for each loudspeaker of 7.1, use the "
                "binaural layout, or put hrir in its name",
                load->path);
}

PinfoldStatus routing_read(const Load *load, Clip *const *clips, size_t count, PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  Channels channels = {clips, count, 0, count == 1 ? clips[0]->packed_inputs : 0, false, 0};
  for (size_t i = 0; i < count; i++)
    channels.count += clips[i]->channels;
  if (options->channel > channels.count)
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: has %u channel%s, so there is no channel %u",
                load->path, channels.count, plural(channels.count), options->channel);
  if (options->channel)
    channels = (Channels){clips, count, .count = 1, .skipped = options->channel - 1};
  if (channels.tag > 0 && !divides_each(&channels, (uint32_t)channels.tag))
    channels.tag = 0;
  PinfoldStatus status = recognise_hrir(load, &channels, why);
  if (status)
    return status;
  PinfoldLayout layout = options->channel ? PINFOLD_LAYOUT_AUTO : options->layout;
  if (layout == PINFOLD_LAYOUT_PACKED && channels.tag < 0)
    layout = PINFOLD_LAYOUT_PARALLEL;
  const uint32_t inputs = options->inputs ? options->inputs : suggested_inputs(layout, &channels);
  const Routing routing = options->outputs && inputs
                              ? routing_within(layout, inputs, options->outputs, &channels)
                              : routing_for(layout, inputs, &channels);
  if (!routing.outputs || !channels.count)
    return explain(load, routing, &channels, why);
  status = filter_check_dimensions(routing.inputs, routing.outputs, PINFOLD_MIN_RATE, why);
  if (status)
    return FAIL(why, status, "%s: %s", load->path, why->message);
  warn_of_choice(load, routing, &channels);
  load->report->ir.layout = routing.layout;
  load->recipe->inputs = routing.inputs;
  load->recipe->outputs = routing.outputs;
  return add_paths(load->recipe, routing, &channels, why);
}

void routing_check_b_format(const Load *load, Clip *const *clips, size_t count) {
  if (load->report->ir.layout != PINFOLD_LAYOUT_TRUE_STEREO)
    return;
  const float *channels[4] = {0};
  uint64_t frames = UINT64_MAX;
  for (size_t clip = 0, at = 0; clip < count; clip++) {
    const float *first;
    if (clips[clip]->put_off && load->options->layout == PINFOLD_LAYOUT_AUTO)
      (void)clip_cache_samples(&load->recipe->clips, clips[clip], 0, 0, 1, &first, NULL);
    frames = clips[clip]->samples ? MIN(frames, clips[clip]->frames) : 0;
    for (uint32_t c = 0; frames && c < clips[clip]->channels; c++)
      channels[at++] = clips[clip]->samples + c * clips[clip]->frames;
  }
  const uint32_t rate = clips[0]->rate ? clips[0]->rate : load->recipe->rate;
  const bool guesses = frames && load->options->layout == PINFOLD_LAYOUT_AUTO;
  if (clips[0]->ambisonic || (guesses && looks_like_b_format(channels, frames, rate)))
    report_warn(load->report,
                "%s: its four channels %s B-format (W X Y Z), but are used as true stereo; for "
                "B-format, use the spread layout on one input",
                load->path, clips[0]->ambisonic ? "are marked as" : "look like");
}
