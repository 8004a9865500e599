// SPDX-License-Identifier: ISC
#include "ir/motion/uses.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

// For a tap and its share of the spectra.
#define FULL_BYTES 12.0
#define COMPACT_BYTES 8.5

static int compare_sources(const void *a, const void *b) {
  const Part *first = &((const Use *)a)->part, *second = &((const Use *)b)->part;
  if (first->set != second->set)
    return first->set < second->set ? -1 : 1;
  return (first->emitter > second->emitter) - (first->emitter < second->emitter);
}

/// The first late tap, at the rate of the file.
static uint64_t first_late(const Load *load, uint32_t rate) {
  const PinfoldIrOptions *options = load->options;
  if (!rate)
    rate = options->ir_rate || !options->rate ? file_assumed_rate(options) : options->rate;
  const double ms = options->motion ? options->motion->still_after_ms : 0;
  return (uint64_t)fmin(round(ms * rate / 1000), 2.0 * PINFOLD_MAX_TAPS);
}

/// Gives up the samples from `frames` on.
static void shorten(Responses *responses, uint32_t receivers, uint64_t frames) {
  if (frames >= responses->frames)
    return;
  for (uint32_t r = 1; r < receivers; r++)
    memmove(responses->samples + r * frames, responses->samples + r * responses->frames,
            frames * sizeof(float));
  responses->frames = frames;
  float *fewer = realloc(responses->samples, frames * receivers * sizeof(float));
  responses->samples = fewer ? fewer : responses->samples;
}

/// The clip takes over the samples.
static PinfoldStatus read_clip(const Load *load, Bank *bank, const Part *part, bool only_early,
                               Responses *responses, Clip **clip, PinfoldError *why) {
  Path name;
  path_format(&name, "%.1000s:%u:%u", load->name, part->set, part->emitter);
  *responses = (Responses){0};
  PinfoldStatus status = bank->read(bank, part->set, part->emitter, responses, why);
  if (!status)
    status = clip_cache_add(&load->recipe->clips, name.text, load->path, NULL, clip, why);
  if (status) {
    free(responses->samples);
    return status;
  }
  if (only_early)
    shorten(responses, bank->receivers, MAX(first_late(load, responses->rate), 1));
  memcpy((*clip)->format, bank->format, sizeof bank->format);
  (*clip)->channels = bank->receivers;
  (*clip)->rate = responses->rate;
  (*clip)->frames = responses->frames;
  (*clip)->samples = responses->samples;
  return PINFOLD_OK;
}

static PinfoldStatus add_terms(const Load *load, const Use *use, const Responses *responses,
                               const Clip *clip, PinfoldError *why) {
  const uint64_t late = first_late(load, clip->rate);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t r = 0; !status && r < clip->channels; r++) {
    Term term = term_of_channel(clip, r);
    term.gain = use->part.weight;
    term.delay = responses->delays[r];
    term.length = responses->lengths[r];
    const uint64_t early = MIN(late - MIN(late, term.delay), term.length);
    if (use->portion == TAPS_EARLY) {
      term.length = early;
    } else if (use->portion == TAPS_LATE) {
      term.offset = early;
      term.delay += early;
      term.length -= early;
    }
    if (term.length)
      status = recipe_add(load->recipe, use->input, use->first_output + r, &term, why);
  }
  return status;
}

static PinfoldStatus check_room(const Load *load, double taps, uint64_t room, PinfoldError *why) {
  const double gigabyte = 1e9;
  if (taps * COMPACT_BYTES <= (double)room)
    return PINFOLD_OK;
  return FAIL(why, PINFOLD_TOO_LARGE,
              "%s: its sets need about %.1f GB, or %.1f with --precision compact, and %.1f are "
              "free: --still-after keeps only the start of each",
              load->path, taps * FULL_BYTES / gigabyte, taps * COMPACT_BYTES / gigabyte,
              (double)room / gigabyte);
}

PinfoldStatus uses_write(const Load *load, Bank *bank, Use *uses, size_t count, PinfoldError *why) {
  qsort(uses, count, sizeof *uses, compare_sources);
  const uint64_t room = load->recipe->map ? memory_room("").available : UINT64_MAX;
  const uint32_t rate = load->options->rate;
  double taps = 0, moving = 0; // Of the sources so far that have no late use.
  PinfoldStatus status = PINFOLD_OK;
  for (const Use *first = uses, *end = uses; !status && first < uses + count; first = end) {
    bool only_early = true, has_late = false;
    for (; end < uses + count && !compare_sources(first, end); end++) {
      only_early &= end->portion == TAPS_EARLY;
      has_late |= end->portion == TAPS_LATE;
    }
    Responses responses;
    Clip *clip = NULL;
    status = read_clip(load, bank, &first->part, only_early, &responses, &clip, why);
    for (const Use *use = first; !status && use < end; use++)
      status = add_terms(load, use, &responses, clip, why);
    if (status || has_late)
      continue;
    const double stretch = rate && clip->rate ? (double)rate / clip->rate : 1;
    for (uint32_t r = 0; r < clip->channels; r++)
      taps += stretch * (double)MIN(responses.lengths[r], clip->frames);
    status = check_room(load, taps / ++moving * (double)count, room, why);
  }
  return status;
}
