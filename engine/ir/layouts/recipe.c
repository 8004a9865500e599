// SPDX-License-Identifier: ISC
#include "ir/layouts/recipe.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/list.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/lag.h"

#include <math.h>
#include <string.h>

PinfoldStatus recipe_make_room(Recipe *recipe, uint32_t inputs, PinfoldError *why) {
  free(recipe->paths);
  recipe->paths = calloc(MAX(inputs, PINFOLD_MAX_CHANNELS), sizeof *recipe->paths);
  return recipe->paths ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

Recipe *recipe_new(void) {
  Recipe *recipe = calloc(1, sizeof *recipe);
  if (recipe && !recipe_make_room(recipe, 0, NULL))
    return recipe;
  free(recipe);
  return NULL;
}

void recipe_free(Recipe *recipe) {
  if (!recipe)
    return;
  for (uint32_t s = 0; s < recipe->sum_count; s++)
    free(recipe->sums[s].terms);
  free(recipe->sums);
  free(recipe->paths);
  row_map_unref(recipe->map);
  clip_cache_clear(&recipe->clips);
  free(recipe);
}

Term term_of_channel(const Clip *clip, uint32_t channel) {
  return (Term){
      .gain = 1, .length = clip->frames, .clip = clip, .channel = channel, .end = clip->frames};
}

PinfoldStatus recipe_add(Recipe *recipe, uint32_t input, uint32_t output, const Term *term,
                         PinfoldError *why) {
  if (recipe->term_count++ == MAX_TERMS)
    return FAIL(why, PINFOLD_TOO_LARGE, "more than %u impulses", MAX_TERMS);
  uint32_t *number = &recipe->paths[input][output];
  if (!*number) {
    Sum *sums = list_grow(recipe->sums, recipe->sum_count, sizeof *sums);
    if (!sums)
      return FAIL_NO_MEMORY(why);
    recipe->sums = sums;
    sums[recipe->sum_count++] = (Sum){0};
    *number = recipe->sum_count;
  }
  Sum *sum = &recipe->sums[*number - 1];
  Term *terms = list_grow(sum->terms, sum->count, sizeof *terms);
  if (!terms)
    return FAIL_NO_MEMORY(why);
  sum->terms = terms;
  terms[sum->count++] = *term;
  return PINFOLD_OK;
}

static void warn_of(const Term *term, const char *name, const char *what, Report *report) {
  if (term->line)
    report_warn(report, "%s:%u: %s", name, term->line, what);
  else
    report_warn(report, "%s: %s", name, what);
}

static void compensate(Term *term, uint64_t frames, const char *name, Report *report) {
  if (frames <= term->delay) {
    term->delay -= frames;
    return;
  }
  const bool read = term->kind == TERM_CLIP;
  const uint64_t lost = !read                ? term->length
                        : term->keeps_length ? frames - term->delay
                                             : MIN(frames - term->delay, term->length);
  warn_of(term, name,
          read ? "latency compensation removes the start of the IR"
               : "latency compensation removes this impulse",
          report);
  term->delay = 0;
  term->offset += lost;
  term->length -= read && term->keeps_length ? 0 : lost;
}

static void limit_length(Term *term, uint64_t longest, const char *name, Report *report) {
  if (!longest || !term->length || term->delay + term->length <= longest)
    return;
  term->length = longest - MIN(term->delay, longest);
  warn_of(term, name,
          term->length ? "the impulse is cut at the length that /convolver/new gives"
                       : "the impulse starts past the length that /convolver/new gives",
          report);
}

static uint64_t end_of(const Term *term) {
  return term->length ? term->delay + term->length : 0;
}

static Resampling resampling_from(const Recipe *recipe, uint32_t rate) {
  return (Resampling){rate, recipe->rate, resample_lead(rate, recipe->rate)};
}

static PinfoldStatus note_rate(Recipe *recipe, uint32_t rate, Report *report, PinfoldError *why) {
  bool known = rate == recipe->rate;
  for (uint32_t f = 0; f < recipe->foreign_count; f++)
    known = known || recipe->foreign[f].rate == rate;
  if (known)
    return PINFOLD_OK;
  if (recipe->foreign_count == MAX_FOREIGN_RATES)
    return FAIL(why, PINFOLD_TOO_LARGE, "files at more than %u different rates", MAX_FOREIGN_RATES);
  ForeignRate *foreign = &recipe->foreign[recipe->foreign_count++];
  foreign->rate = rate;
  const Resampling resampling = resampling_from(recipe, rate);
  report->ir.added_frames += resampling.lead;
  const PinfoldStatus status = lag_resample(&foreign->match, &resampling, why);
  return status ? status : lag_add(&recipe->dry, &foreign->match, why);
}

PinfoldStatus recipe_settle(Recipe *recipe, const PinfoldIrOptions *options, const char *name,
                            Report *report, PinfoldError *why) {
  const ClipCache *cache = &recipe->clips;
  uint32_t file_rate = 0;
  for (size_t i = 0; !file_rate && i < cache->count; i++)
    file_rate = cache->clips[i]->rate;
  // Diracs and Hilbert transformers count in the frames of the files beside them.
  const uint32_t conf_rate = file_rate ? file_rate : file_assumed_rate(options);
  recipe->rate = options->rate ? options->rate : conf_rate;
  const uint32_t unsaid_rate = options->ir_rate ? options->ir_rate : recipe->rate;
  uint64_t longest = 0;
  for (uint32_t s = 0; s < recipe->sum_count; s++) {
    for (size_t t = 0; t < recipe->sums[s].count; t++) {
      Term *term = &recipe->sums[s].terms[t];
      term->rate = !term->clip ? conf_rate : term->clip->rate ? term->clip->rate : unsaid_rate;
      const uint64_t scaled = (uint64_t)options->compensation * term->rate + recipe->rate / 2;
      compensate(term, scaled / recipe->rate, name, report);
      limit_length(term, recipe->longest, name, report);
      longest = MAX(longest, end_of(term));
      const PinfoldStatus status = note_rate(recipe, term->rate, report, why);
      if (status)
        return status;
    }
  }
  report->ir.file_rate = file_rate;
  return generator_check_length(longest, why);
}

/// What the lags of the other rates add to the length of terms at `rate`.
static uint64_t others_length(const Recipe *recipe, uint32_t rate) {
  uint64_t length = 0;
  for (uint32_t f = 0; f < recipe->foreign_count; f++)
    if (recipe->foreign[f].rate != rate)
      length += lag_length(&recipe->foreign[f].match.lag);
  return length;
}

uint64_t recipe_sum_length(const Recipe *recipe, uint32_t number) {
  const Sum *sum = &recipe->sums[number - 1];
  uint64_t length = 0;
  for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
    const Resampling resampling = resampling_from(recipe, term->rate);
    const uint64_t end =
        term->rate == recipe->rate ? end_of(term) : resample_length(&resampling, end_of(term));
    if (term->length)
      length = MAX(length, end + others_length(recipe, term->rate));
  }
  return length;
}

Key recipe_sum_key(const Recipe *recipe, uint32_t number) {
  const Sum *sum = &recipe->sums[number - 1];
  Key key = {0};
  KEY_ADD(&key, recipe->rate);
  for (uint32_t f = 0; f < recipe->foreign_count; f++)
    KEY_ADD(&key, recipe->foreign[f].rate);
  for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
    const Key clip = term->clip ? term->clip->key : (Key){0};
    const uint64_t facts[] = {term->kind, term->rate,   term->delay, term->length, term->channel,
                              term->half, term->offset, term->end,   clip.low,     clip.high};
    KEY_ADD(&key, facts);
    KEY_ADD(&key, term->gain);
  }
  return key;
}

/// jconvolver's kernel, whose sign is the opposite of the textbook's.
static void add_hilbert(const Term *term, float *taps) {
  for (uint32_t i = 1; i < term->half; i += 2) {
    const double window = 0.43 + 0.57 * cos(M_PI * i / term->half);
    const float tap = (float)(term->gain * 2 / (M_PI * i) * window);
    if (term->half - i < term->length)
      taps[term->half - i] += tap;
    if (term->half + i < term->length)
      taps[term->half + i] -= tap;
  }
}

static PinfoldStatus add_term(ClipCache *cache, const Term *term, float *path, PinfoldError *why) {
  float *taps = path + term->delay;
  if (term->kind == TERM_DIRAC)
    taps[0] += (float)term->gain;
  if (term->kind == TERM_HILBERT)
    add_hilbert(term, taps);
  if (term->kind != TERM_CLIP || term->offset >= term->end)
    return PINFOLD_OK;
  const uint64_t frames = MIN(term->length, term->end - term->offset);
  const float *samples;
  const PinfoldStatus status =
      clip_cache_samples(cache, term->clip, term->channel, term->offset, frames, &samples, why);
  if (status)
    return status;
  const float gain = (float)term->gain;
  for (uint64_t i = 0; i < frames; i++)
    taps[i] += gain * samples[i];
  return PINFOLD_OK;
}

static PinfoldStatus add_terms_at(ClipCache *cache, const Sum *sum, uint32_t rate, float *taps,
                                  PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (size_t t = 0; !status && t < sum->count; t++)
    if (sum->terms[t].rate == rate && sum->terms[t].length)
      status = add_term(cache, &sum->terms[t], taps, why);
  return status;
}

static PinfoldStatus add_resampled(Recipe *recipe, const Sum *sum, uint32_t rate, float *taps,
                                   PinfoldError *why) {
  uint64_t length = 0;
  for (size_t t = 0; t < sum->count; t++)
    if (sum->terms[t].rate == rate)
      length = MAX(length, end_of(&sum->terms[t]));
  if (!length)
    return PINFOLD_OK;
  const Resampling resampling = resampling_from(recipe, rate);
  float *original = calloc(length, sizeof *original);
  if (!original)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = add_terms_at(&recipe->clips, sum, rate, original, why);
  if (!status)
    status = resample_add(&resampling, original, length, taps, why);
  free(original);
  return status;
}

static PinfoldStatus add_rate(Recipe *recipe, const Sum *sum, uint32_t rate, float *taps,
                              size_t length, PinfoldError *why) {
  const bool lags = others_length(recipe, rate) > 0;
  float *own = lags ? calloc(length, sizeof *own) : taps;
  if (!own)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status = rate == recipe->rate
                                   ? add_terms_at(&recipe->clips, sum, rate, own, why)
                                   : add_resampled(recipe, sum, rate, own, why);
  if (!lags)
    return status;
  for (uint32_t f = 0; f < recipe->foreign_count; f++)
    if (recipe->foreign[f].rate != rate)
      lag_apply(&recipe->foreign[f].match.lag, own, length);
  for (size_t i = 0; i < length; i++)
    taps[i] += own[i];
  free(own);
  return status;
}

/// The lowest rate of a term above `rate`; 0 if there is none.
static uint32_t next_rate(const Sum *sum, uint32_t rate) {
  uint32_t next = 0;
  for (size_t t = 0; t < sum->count; t++)
    if (sum->terms[t].length && sum->terms[t].rate > rate && (!next || sum->terms[t].rate < next))
      next = sum->terms[t].rate;
  return next;
}

PinfoldStatus recipe_sum_taps(Recipe *recipe, uint32_t number, float *taps, PinfoldError *why) {
  const Sum *sum = &recipe->sums[number - 1];
  const size_t length = recipe_sum_length(recipe, number);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t rate = next_rate(sum, 0); !status && rate; rate = next_rate(sum, rate))
    status = add_rate(recipe, sum, rate, taps, length, why);
  return status;
}

static GeneratedPath describe(const void *context, uint32_t input, uint32_t output) {
  const Recipe *recipe = context;
  const uint32_t number = recipe->paths[input][output];
  return number ? (GeneratedPath){recipe_sum_length(recipe, number), number - 1}
                : (GeneratedPath){0};
}

static PinfoldStatus produce(void *context, uint32_t input, uint32_t output, float *taps,
                             size_t length, PinfoldError *why) {
  Recipe *recipe = context;
  const uint32_t number = recipe->paths[input][output];
  const float *known = NULL;
  if (recipe->report) {
    const Key key = recipe_sum_key(recipe, number);
    report_path(recipe->report, key, input, output);
    known = report_earlier_path(recipe->report, key, &length);
  }
  if (!known)
    return recipe_sum_taps(recipe, number, taps, why);
  memcpy(taps, known, length * sizeof *taps);
  return PINFOLD_OK;
}

static void release(void *context) {
  recipe_free(context);
}

PinfoldStatus recipe_build(Recipe *recipe, uint64_t memory, Report *report, PinfoldFilter **filter,
                           PinfoldError *why) {
  const Generator generator = {.inputs = recipe->inputs,
                               .outputs = recipe->outputs,
                               .rate = recipe->rate,
                               .key_count = recipe->sum_count,
                               .dry = recipe->dry,
                               .map = recipe->map,
                               .describe = describe,
                               .produce = produce,
                               .release = release,
                               .context = recipe};
  recipe->report = report;
  const PinfoldStatus status = generator_build(&generator, memory, filter, why);
  if (!status && filter_stored(*filter)->source.read) // The recipe lives on.
    recipe->report = NULL;
  return status;
}
