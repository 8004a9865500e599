// SPDX-License-Identifier: ISC
// Each band gets the gain that makes it fall as it did, only faster or slower. A slower one would
// lift the noise floor and then run out of taps, so from the end of its clean part it goes on with
// grains of that part. All paths get the same gains and grains, which keeps their image.
#include "ir/shaping/reverb_time.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/analysis/decay.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/reverb_bands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FALL_OF_60_DB (6 * M_LN10) // As a level.
#define NEGLIGIBLE 1e-9            // The share of the energy that may be cut from the end.
#define SHORTEST_SECONDS 0.05

enum {
  LONGEST_HOP = 10,   ///< In steps. A grain is twice as long.
  MOST_STEPS = 75000, ///< Five minutes, for a tail that is made longer.
  ROUNDS = 6,
};

typedef struct {
  PinfoldFilter *from;
  Reverb reverb;
  double factors[REVERB_BANDS]; ///< Each band's new time over its old one.
  size_t steps;                 ///< Of the result.
} Timing;

static bool gets_grains(const Timing *timing, unsigned b) {
  return timing->factors[b] > 1 && timing->reverb.bands[b].clean;
}

/// The step from which grains are taken.
static size_t source_start(const ReverbBand *band) {
  return (band->first + band->clean) / 2;
}

/// Something about a band that changes with the time, as a level.
typedef double Envelope(const Timing *timing, unsigned b, double time);

static double new_level(const Timing *timing, unsigned b, double time) {
  const ReverbBand *band = &timing->reverb.bands[b];
  const double since = fmax(time - (double)band->origin, 0);
  return reverb_level(band, time - since + since / timing->factors[b]);
}

static double flattening(const Timing *timing, unsigned b, double time) {
  return -reverb_level(&timing->reverb.bands[b], time);
}

static double gain(const Timing *timing, unsigned b, double time) {
  const Reverb *reverb = &timing->reverb;
  if (reverb->bands[b].clean)
    return new_level(timing, b, time) + flattening(timing, b, time);
  // A band that shows no decay is mostly noise. It is never lifted, nor left to stop in a tail.
  if (timing->factors[b] <= 1)
    return FALL_OF_60_DB * (time - time / timing->factors[b]) / reverb->time;
  return -FALL_OF_60_DB * pow(time / (double)reverb->steps, 4);
}

/// Adds the energy that a band will have in each step.
static void predict_band(const Timing *timing, unsigned b, double *energy) {
  const ReverbBand *band = &timing->reverb.bands[b];
  const size_t own = gets_grains(timing, b) ? band->clean : timing->reverb.steps;
  for (size_t s = 0; s < own; s++)
    energy[s] += band->overlap * band->energy[s] * exp(gain(timing, b, (double)s + 0.5));
  if (!gets_grains(timing, b))
    return;
  double flat = 0;
  for (size_t s = source_start(band); s < own; s++)
    flat += band->energy[s] * exp(flattening(timing, b, (double)s));
  flat *= band->overlap / (double)(own - source_start(band));
  for (size_t s = own; s < timing->steps; s++)
    energy[s] += flat * exp(new_level(timing, b, (double)s));
}

/// Sets the length for the factors, and gives the time in steps that they will bring.
static PinfoldStatus predict(Timing *timing, double *time, PinfoldError *why) {
  timing->steps = timing->reverb.steps;
  for (unsigned b = 0; b < REVERB_BANDS; b++) {
    if (!gets_grains(timing, b))
      continue;
    const ReverbBand *band = &timing->reverb.bands[b];
    const double end =
        (double)band->origin + timing->factors[b] * 1.7 * FALL_OF_60_DB / band->slope;
    timing->steps = MAX(timing->steps, (size_t)fmin(end, MOST_STEPS));
  }
  double *energy = calloc(timing->steps, sizeof *energy);
  if (!energy)
    return FAIL_NO_MEMORY(why);
  for (unsigned b = 0; b < REVERB_BANDS; b++)
    predict_band(timing, b, energy);
  double spare = NEGLIGIBLE * mean_of(energy, 0, timing->steps) * (double)timing->steps;
  while (timing->steps > 1 && (spare -= energy[timing->steps - 1]) > 0)
    timing->steps--;
  *time = decay_in_parts(energy, timing->steps);
  free(energy);
  return PINFOLD_OK;
}

static PinfoldStatus choose_factors(Timing *timing, const PinfoldShaping *shaping,
                                    PinfoldError *why) {
  // The octaves next to the lows and the highs go half the way.
  static const double lows[REVERB_BANDS] = {1, 1, 0.5};
  static const double highs[REVERB_BANDS] = {[5] = 0.5, 1, 1, 1};
  const double seconds = shaping->reverb_time_ms / (1000 + 10.0 * shaping->stretch_percent);
  const double wanted =
      fmax(seconds, SHORTEST_SECONDS) * timing->from->rate / (double)timing->reverb.step;
  double factor = seconds > 0 ? wanted / timing->reverb.time : 1, time = 0;
  // The direct sound keeps its energy, so the whole does not follow its bands exactly.
  for (unsigned round = 0; seconds > 0 && round < ROUNDS; round++) {
    for (unsigned b = 0; b < REVERB_BANDS; b++)
      timing->factors[b] = factor;
    const PinfoldStatus status = predict(timing, &time, why);
    if (status)
      return status;
    factor *= time > 0 ? fmin(fmax(wanted / time, 0.7), 1.4) : 1;
  }
  for (unsigned b = 0; b < REVERB_BANDS; b++)
    timing->factors[b] = factor * pow(1 + shaping->reverb_lows_percent / 100.0, lows[b]) *
                         pow(1 + shaping->reverb_highs_percent / 100.0, highs[b]);
  return predict(timing, &time, why);
}

/// Multiplies the taps from step `first` up to frame `end`. They count from the direct sound.
static void apply(const Timing *timing, unsigned b, Envelope *envelope, float *taps, size_t first,
                  size_t end) {
  const size_t step = timing->reverb.step;
  for (size_t s = first; s * step < end; s++) {
    const double level = envelope(timing, b, (double)s);
    const double ratio = exp((envelope(timing, b, (double)s + 1) - level) / 2 / (double)step);
    double factor = exp(level / 2);
    for (size_t i = s * step; i < MIN((s + 1) * step, end); i++, factor *= ratio) {
      const double tap = taps[i] * factor;
      taps[i] = fabs(tap) < 1e-30 ? 0 : (float)tap; // Keeps clear of denormals.
    }
  }
}

/// The buffers for one path, which count from the direct sound.
typedef struct {
  float *band;     ///< As long as the reverb was.
  float *tail;     ///< For grains.
  float *window;   ///< Of a grain.
  float *result;   ///< Bands are added to it.
  size_t length;   ///< Of `tail` and `result`.
  size_t recorded; ///< Of `band`.
} Work;

static void add(float *to, const float *from, size_t count) {
  for (size_t i = 0; i < count; i++)
    to[i] += from[i];
}

/// Hands the band over to grains, with random places and signs.
static void add_longer_band(const Timing *timing, unsigned b, const Work *work) {
  const ReverbBand *band = &timing->reverb.bands[b];
  const size_t step = timing->reverb.step, source = source_start(band);
  const size_t clean = band->clean * step, span = clean - source * step;
  const size_t hop = MIN(span / 6 + 1, LONGEST_HOP * step), start = clean - hop;
  for (size_t i = 0; i < 2 * hop; i++)
    work->window[i] = (float)sin(M_PI * ((double)i + 0.5) / (double)(2 * hop));
  apply(timing, b, gain, work->band, 0, source * step);
  apply(timing, b, flattening, work->band, source, clean);
  memset(work->tail, 0, work->length * sizeof *work->tail);
  for (size_t i = 0; i < MIN(clean, work->length); i++)
    work->tail[i] = work->band[i] * (i < start ? 1 : work->window[hop + i - start]);
  const float level = (float)sqrt(band->overlap); // Neighbours' grains are not in phase.
  unsigned short seed[3] = {0x330e, 0, (unsigned short)b};
  for (size_t at = start; at < work->length; at += hop) {
    const size_t place = (size_t)(erand48(seed) * (double)(span - 2 * hop));
    const float *grain = work->band + source * step + place,
                weight = erand48(seed) < 0.5 ? -level : level;
    for (size_t i = 0; i < MIN(2 * hop, work->length - at); i++)
      work->tail[at + i] += weight * work->window[i] * grain[i];
  }
  apply(timing, b, new_level, work->tail, source, work->length);
  add(work->result, work->tail, work->length);
}

static void add_band(const Timing *timing, unsigned b, const Work *work) {
  if (gets_grains(timing, b)) {
    add_longer_band(timing, b, work);
    return;
  }
  const size_t length = MIN(work->length, work->recorded);
  apply(timing, b, gain, work->band, 0, length);
  add(work->result, work->band, length);
}

static GeneratedPath describe(const void *context, uint32_t input, uint32_t output) {
  const Timing *timing = context;
  const Reverb *reverb = &timing->reverb;
  const size_t old = pinfold_filter_path_length(timing->from, input, output);
  const uint64_t whole = reverb->direct + (uint64_t)timing->steps * reverb->step;
  bool grows = false;
  for (unsigned b = 0; b < REVERB_BANDS; b++)
    grows |= gets_grains(timing, b) &&
             old > reverb->direct + source_start(&reverb->bands[b]) * reverb->step;
  return (GeneratedPath){grows ? whole : MIN(old, whole),
                         filter_response_of(timing->from, input, output)};
}

static PinfoldStatus produce(void *context, uint32_t input, uint32_t output, float *taps,
                             size_t length, PinfoldError *why) {
  const Timing *timing = context;
  const size_t direct = timing->reverb.direct, step = timing->reverb.step;
  if (length <= direct)
    return pinfold_filter_read(timing->from, input, output, 0, length, taps, why);
  const size_t old = direct + timing->reverb.steps * step;
  float *rest = malloc((2 * old + length + 2 * step * LONGEST_HOP) * sizeof *rest);
  if (!rest)
    return FAIL_NO_MEMORY(why);
  float *band = rest + old;
  const Work work = {.band = band + direct,
                     .tail = band + old,
                     .window = band + old + length,
                     .result = taps + direct,
                     .length = length - direct,
                     .recorded = old - direct};
  const PinfoldStatus status = pinfold_filter_read(timing->from, input, output, 0, old, rest, why);
  if (!status)
    memcpy(taps, rest, direct * sizeof *taps);
  for (unsigned b = 0; !status && b < REVERB_BANDS; b++) {
    reverb_split(b, timing->from->rate, rest, band, old);
    add_band(timing, b, &work);
  }
  free(rest);
  return status;
}

static void release(void *context) {
  Timing *timing = context;
  reverb_clear(&timing->reverb);
  pinfold_filter_unref(timing->from);
  free(timing);
}

PinfoldStatus reverb_time_apply(PinfoldFilter *filter, const PinfoldShaping *shaping, size_t direct,
                                uint64_t memory, PinfoldFilter **timed, PinfoldError *why) {
  Timing *timing = malloc(sizeof *timing);
  if (!timing)
    return FAIL_NO_MEMORY(why);
  timing->from = pinfold_filter_ref(filter_stored(filter));
  PinfoldStatus status = reverb_measure(filter, direct, &timing->reverb, why);
  const bool is_reverb = !status && timing->reverb.time > 0;
  if (is_reverb)
    status = choose_factors(timing, shaping, why);
  if (status || !is_reverb) {
    *timed = status ? NULL : pinfold_filter_ref(filter);
    release(timing);
    return status;
  }
  const Generator generator = {.inputs = timing->from->inputs,
                               .outputs = filter->outputs,
                               .rate = filter->rate,
                               .key_count = timing->from->response_count,
                               .dry = filter->dry,
                               .map = filter->map,
                               .describe = describe,
                               .produce = produce,
                               .release = release,
                               .context = timing};
  return generator_build(&generator, memory, timed, why);
}
