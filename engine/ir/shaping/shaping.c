// SPDX-License-Identifier: ISC
// Applies a PinfoldShaping. Times count on the whole matrix, so its paths stay aligned.
#include "ir/shaping/shaping.h"

#include "base/error.h"
#include "base/samples.h"
#include "ir/analysis/levels.h"
#include "ir/analysis/visit.h"
#include "ir/shaping/cost.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/lag.h"
#include "ir/shaping/parameters.h"
#include "ir/shaping/reverb_time.h"
#include "lane/filter.h"
#include "stream/wet/biquad.h"

#include <pinfold/analysis.h>

#include <math.h>
#include <stdlib.h>

#define DIRECT_BELOW_PEAK 0.1F // ISO 3382's start of a response.
#define BEFORE_DIRECT_MS 1.0F

typedef struct {
  float peak, share;
  size_t onset;
} Onset;

static PinfoldStatus find_peak(void *context, const Visit *visit, PinfoldError *why) {
  (void)why;
  Onset *found = context;
  found->peak = fmaxf(found->peak, samples_peak(visit->taps, visit->length));
  return PINFOLD_OK;
}

static PinfoldStatus find_onset(void *context, const Visit *visit, PinfoldError *why) {
  (void)why;
  Onset *found = context;
  for (size_t i = 0; i < MIN(visit->length, found->onset); i++)
    if (fabsf(visit->taps[i]) > found->peak * found->share)
      found->onset = i;
  return PINFOLD_OK;
}

/// The first tap of any path that is above `share` of the peak.
static PinfoldStatus first_above(const PinfoldFilter *filter, float share, size_t *frames,
                                 PinfoldError *why) {
  Onset found = {0, share, SIZE_MAX};
  PinfoldStatus status = visit_paths(filter, PINFOLD_ALL, PINFOLD_ALL, find_peak, &found, why);
  if (!status)
    status = visit_paths(filter, PINFOLD_ALL, PINFOLD_ALL, find_onset, &found, why);
  *frames = found.onset == SIZE_MAX ? 0 : found.onset;
  return status;
}

PinfoldStatus pinfold_leading_silence(const PinfoldFilter *filter, size_t *frames,
                                      PinfoldError *why) {
  return first_above(filter, SILENCE_BELOW_PEAK, frames, why);
}

/// A PinfoldShaping in frames, for one filter.
typedef struct {
  PinfoldFilter *from;
  size_t silence; ///< The part of `skipped` that was found, and not asked for.
  size_t skipped, kept, fade_in, fade_out, predelay;
  double decay; ///< The envelope's factor from one frame to the next.
  bool reverse;
  Resampling stretch;
  Biquad low_cut, high_cut;
  float crossfeed; ///< The share of the other output in each of two.
} Edit;

static bool stretches(const Edit *edit) {
  return edit->stretch.from != edit->stretch.to;
}

/// The taps of a path that lie between start and length.
static size_t kept_length(const Edit *edit, uint32_t input, uint32_t output) {
  size_t length = pinfold_filter_path_length(edit->from, input, output);
  if (edit->crossfeed != 0)
    length = MAX(length, pinfold_filter_path_length(edit->from, input, 1 - output));
  if (length <= edit->skipped)
    return 0;
  return edit->reverse ? edit->kept : MIN(length - edit->skipped, edit->kept);
}

static GeneratedPath describe(const void *context, uint32_t input, uint32_t output) {
  const Edit *edit = context;
  uint64_t length = kept_length(edit, input, output);
  if (!length)
    return (GeneratedPath){0};
  if (stretches(edit))
    length = resample_length(&edit->stretch, length);
  return (GeneratedPath){
      edit->predelay + length + biquad_ringing(&edit->low_cut) + biquad_ringing(&edit->high_cut),
      edit->crossfeed != 0 ? 2 * input + output : filter_response_of(edit->from, input, output)};
}

static PinfoldStatus read_kept(const Edit *edit, uint32_t input, uint32_t output, float *taps,
                               size_t length, PinfoldError *why) {
  PinfoldStatus status =
      pinfold_filter_read(edit->from, input, output, edit->skipped, length, taps, why);
  if (status || edit->crossfeed == 0)
    return status;
  float *other = malloc(length * sizeof *other);
  if (!other)
    return FAIL_NO_MEMORY(why);
  status = pinfold_filter_read(edit->from, input, 1 - output, edit->skipped, length, other, why);
  for (size_t i = 0; !status && i < length; i++)
    taps[i] = (1 - edit->crossfeed) * taps[i] + edit->crossfeed * other[i];
  free(other);
  return status;
}

/// A raised cosine, `step` frames from its silent end.
static float fade(size_t step, size_t frames) {
  return (float)(0.5 - 0.5 * cos(M_PI * ((double)step + 0.5) / (double)frames));
}

static void apply_envelope(const Edit *edit, float *taps, size_t length) {
  double level = 1;
  for (size_t i = 0; edit->decay != 1 && i < length; i++) {
    taps[i] = (float)(taps[i] * level);
    level = level < 1e-15 ? 0 : level * edit->decay;
  }
  for (size_t i = 0; i < MIN(edit->fade_in, length); i++)
    taps[i] *= fade(i, edit->fade_in);
  for (size_t i = edit->kept - edit->fade_out; i < length; i++)
    taps[i] *= fade(edit->kept - 1 - i, edit->fade_out);
  for (size_t i = 0; edit->reverse && i < length / 2; i++) {
    const float early = taps[i];
    taps[i] = taps[length - 1 - i];
    taps[length - 1 - i] = early;
  }
}

static PinfoldStatus produce(void *context, uint32_t input, uint32_t output, float *taps,
                             size_t length, PinfoldError *why) {
  const Edit *edit = context;
  const size_t kept = kept_length(edit, input, output);
  if (!kept)
    return PINFOLD_OK;
  float *delayed = taps + edit->predelay;
  float *apart = stretches(edit) ? malloc(kept * sizeof *apart) : NULL;
  if (stretches(edit) && !apart)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = read_kept(edit, input, output, apart ? apart : delayed, kept, why);
  if (!status)
    apply_envelope(edit, apart ? apart : delayed, kept);
  if (!status && apart)
    status = resample_add(&edit->stretch, apart, kept, delayed, why);
  free(apart);
  biquad_apply(&edit->low_cut, delayed, length - edit->predelay);
  biquad_apply(&edit->high_cut, delayed, length - edit->predelay);
  return status;
}

static void release(void *context) {
  pinfold_filter_unref(((Edit *)context)->from);
  free(context);
}

static size_t frames_of(float ms, uint32_t rate) {
  return (size_t)llround((double)ms * rate / 1000);
}

/// The frames that `trim` or `onset` cut.
static PinfoldStatus find_start(const PinfoldFilter *filter, const PinfoldShaping *shaping,
                                size_t *frames, PinfoldError *why) {
  size_t silence = 0, direct = 0;
  PinfoldStatus status =
      shaping->trim || shaping->onset ? pinfold_leading_silence(filter, &silence, why) : PINFOLD_OK;
  if (!status && shaping->onset)
    status = first_above(filter, DIRECT_BELOW_PEAK, &direct, why);
  *frames = MAX(silence, direct - MIN(direct, frames_of(BEFORE_DIRECT_MS, filter->rate)));
  return status;
}

static PinfoldStatus plan_edit(PinfoldFilter *filter, const PinfoldShaping *shaping, Edit *edit,
                               PinfoldError *why) {
  const uint32_t rate = filter->rate;
  const size_t length = pinfold_filter_length(filter);
  size_t silence;
  const PinfoldStatus status = find_start(filter, shaping, &silence, why);
  if (status)
    return status;
  const size_t skipped = silence + frames_of(shaping->start_ms, rate);
  if (skipped && skipped >= length)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a start of %g ms leaves nothing of an IR of %.1f ms",
                shaping->start_ms, (double)(length - silence) * 1000 / rate);
  size_t kept = length - skipped;
  if (shaping->length_ms > 0)
    kept = MIN(kept, MAX(frames_of(shaping->length_ms, rate), 1));
  const double stretched = rate * (1 + shaping->stretch_percent / 100.0);
  *edit = (Edit){
      .silence = silence,
      .skipped = skipped,
      .kept = kept,
      .fade_in = MIN(frames_of(shaping->fade_in_ms, rate), kept),
      .fade_out = MIN(frames_of(shaping->fade_out_ms, rate), kept),
      .predelay = frames_of(shaping->predelay_ms, rate),
      .decay = shaping->decay_ms > 0 ? pow(1e-3, 1000 / ((double)shaping->decay_ms * rate)) : 1,
      .reverse = shaping->reverse,
      .stretch = {rate, stretched, (uint32_t)ceil(RESAMPLE_FULL_LEAD * fmax(stretched / rate, 1))},
      .low_cut = biquad_cut(shaping->low_cut_hz, rate, true),
      .high_cut = biquad_cut(shaping->high_cut_hz, rate, false),
      .crossfeed = filter->outputs == 2 ? -shaping->width_percent / 200 : 0,
  };
  return PINFOLD_OK;
}

/// The dry signal follows what resampling does to the time, and not what was asked for.
static PinfoldStatus match_dry(const Edit *edit, DryMatch *dry, PinfoldError *why) {
  if (edit->reverse)
    *dry = (DryMatch){.first_output = dry->first_output,
                      .all_outputs = dry->all_outputs,
                      .latency = dry->latency};
  const size_t latency = dry->latency - MIN(dry->latency, edit->skipped);
  dry->latency = (uint32_t)fmin(round((double)latency * edit->stretch.to / edit->stretch.from),
                                PINFOLD_MAX_TAPS);
  const PinfoldStatus status = lag_trim(dry, edit->silence, why);
  return !status && stretches(edit) ? lag_resample(dry, &edit->stretch, why) : status;
}

static PinfoldStatus edit_filter(PinfoldFilter *filter, const PinfoldShaping *shaping,
                                 uint64_t memory, PinfoldFilter **edited, PinfoldError *why) {
  bool edits = false;
  for (PinfoldShapeId id = PINFOLD_SHAPE_PREDELAY; id <= PINFOLD_SHAPE_ONSET; id++)
    edits = edits || pinfold_shaping_get(shaping, id) != 0;
  if (!edits) {
    *edited = pinfold_filter_ref(filter);
    return PINFOLD_OK;
  }
  Edit *edit = malloc(sizeof *edit);
  if (!edit)
    return FAIL_NO_MEMORY(why);
  DryMatch dry = filter->dry;
  // All the sets of a bank count, or a trim would cut into those whose sound comes first.
  PinfoldFilter *stored = filter_stored(filter);
  PinfoldStatus status = plan_edit(stored, shaping, edit, why);
  if (!status)
    status = match_dry(edit, &dry, why);
  if (status) {
    free(edit);
    return status;
  }
  edit->from = pinfold_filter_ref(stored);
  const Generator generator = {.inputs = stored->inputs,
                               .outputs = filter->outputs,
                               .rate = filter->rate,
                               .key_count = MAX(stored->response_count, 2 * stored->inputs),
                               .dry = dry,
                               .map = filter->map,
                               .describe = describe,
                               .produce = produce,
                               .release = release,
                               .context = edit};
  return generator_build(&generator, memory, edited, why);
}

static PinfoldStatus time_filter(PinfoldFilter *filter, const PinfoldShaping *shaping,
                                 uint64_t memory, PinfoldFilter **timed, PinfoldError *why) {
  if (!reverb_time_is_set(shaping)) {
    *timed = pinfold_filter_ref(filter);
    return PINFOLD_OK;
  }
  size_t direct;
  const PinfoldStatus status = first_above(filter, DIRECT_BELOW_PEAK, &direct, why);
  return status ? status : reverb_time_apply(filter, shaping, direct, memory, timed, why);
}

PinfoldStatus shaping_measure(const PinfoldFilter *filter, PinfoldNormalise by, float *level_db,
                              PinfoldError *why) {
  if (by == PINFOLD_NORMALISE_LOUDNESS)
    return pinfold_loudness(filter, level_db, why);
  if (by == PINFOLD_NORMALISE_OUTPUT)
    return highest_output_gain(filter, level_db, why);
  PinfoldAnalysis analysis = {0};
  const PinfoldStatus status = pinfold_analyse(filter, PINFOLD_ALL, PINFOLD_ALL, &analysis, why);
  *level_db = by == PINFOLD_NORMALISE_PEAK ? analysis.peak_gain_db : analysis.level_db;
  return status;
}

PinfoldStatus shape_filter(PinfoldFilter *filter, const PinfoldShaping *shaping, uint64_t memory,
                           PinfoldFilter **shaped, PinfoldError *why) {
  *shaped = NULL;
  PinfoldShaping before = *shaping, after = {0};
  if (shaping->normalise == PINFOLD_NORMALISE_LOUDNESS) {
    after = (PinfoldShaping){.low_cut_hz = shaping->low_cut_hz,
                             .high_cut_hz = shaping->high_cut_hz,
                             .width_percent = shaping->width_percent,
                             .predelay_ms = shaping->predelay_ms};
    before.low_cut_hz = before.high_cut_hz = before.width_percent = before.predelay_ms = 0;
  }
  PinfoldFilter *timed = NULL, *measured = NULL, *edited = NULL;
  float level_db = 0;
  PinfoldStatus status = time_filter(filter, shaping, memory, &timed, why);
  if (!status)
    status = edit_filter(timed, &before, memory, &measured, why);
  pinfold_filter_unref(timed);
  if (!status && shaping->normalise)
    status = shaping_measure(measured, shaping->normalise, &level_db, why);
  if (!status)
    status = edit_filter(measured, &after, memory, &edited, why);
  pinfold_filter_unref(measured);
  const double gain_db = (double)shaping->gain_db - (level_db > PINFOLD_SILENCE_DB ? level_db : 0);
  if (!status && gain_db != 0)
    status =
        generator_select(edited, 0, filter->outputs, pow(10, gain_db / 20), memory, shaped, why);
  else if (!status)
    *shaped = pinfold_filter_ref(edited);
  pinfold_filter_unref(edited);
  return status;
}

PinfoldStatus pinfold_shape(PinfoldFilter *filter, const PinfoldShaping *shaping,
                            PinfoldFilter **shaped, PinfoldError *why) {
  *shaped = NULL;
  PinfoldStatus status = shaping_check(shaping, why);
  if (!status)
    status = shaping_check_cost(filter, shaping, 0, 0, why);
  return status ? status : shape_filter(filter, shaping, generator_default_memory(), shaped, why);
}
