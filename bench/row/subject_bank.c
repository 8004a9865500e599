// SPDX-License-Identifier: ISC
// An engine whose bank keeps moving. Checking that costs too much to be done between its calls.
#include "base/clock.h"
#include "base/error.h"
#include "base/samples.h"
#include "row/subject.h"
#include "row/switching.h"

#include <pinfold/bank.h>

#include <math.h>

#define SPARE_SECONDS 2 // For the warm-up, and the end of the last partition.
#define MOST_KEPT_SECONDS 600

typedef struct {
  Subject subject;
  void (*close_engine)(Subject *subject);
  const RowSpec *spec;
  NoiseMatrix matrix;
  int64_t frame; ///< Of the next call.
  Recording recording;
  size_t capacity;
} Bank;

static void process(Subject *subject, const float *const *in, float *const *out, uint32_t frames) {
  Bank *self = (Bank *)subject;
  const PinfoldWeight choice = {switching_set_at(self->spec, self->frame) + 1, 1};
  if (choice.set != switching_set_at(self->spec, self->frame - frames) + 1)
    pinfold_choose_sets(subject->engine, PINFOLD_ALL, &choice, 1);
  pinfold_process(subject->engine, in, out, frames);
  self->frame += frames;
}

static void keep(Subject *subject, float *const *out) {
  Bank *self = (Bank *)subject;
  Recording *recording = &self->recording;
  const uint32_t block = self->spec->settings.block, outputs = self->spec->outputs;
  if (recording->count == self->capacity)
    return;
  for (uint32_t o = 0; o < outputs; o++)
    samples_copy(recording->samples + (recording->count * outputs + o) * block, out[o], block);
  recording->frames[recording->count++] = self->frame - block;
}

static PinfoldStatus review(const Subject *subject, Tally *tally, PinfoldError *why) {
  const Bank *self = (const Bank *)subject;
  PinfoldPlan plan;
  pinfold_current_plan(subject->engine, &plan);
  return switching_compare(self->spec, &self->matrix, &plan, &self->recording, tally, why);
}

static void close_bank(Subject *subject) {
  Bank *self = (Bank *)subject;
  free(self->recording.frames);
  free(self->recording.samples);
  self->close_engine(subject);
}

static PinfoldStatus load(Bank *self, PinfoldError *why) {
  const RowSpec *spec = self->spec;
  PinfoldFilter **sets = calloc(spec->sets, sizeof(PinfoldFilter *)), *bank = NULL;
  if (!sets)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t s = 0; !status && s < spec->sets; s++) {
    const NoiseMatrix set = switching_set(self->matrix, s);
    status = noise_filter(&set, &sets[s], why);
  }
  if (!status)
    status = pinfold_bank_new(sets, spec->sets, spec->inputs, spec->follow_ms, &bank, why);
  if (!status)
    status = pinfold_load(self->subject.engine, bank, &spec->settings, why);
  pinfold_filter_unref(bank);
  for (uint32_t s = 0; s < spec->sets; s++)
    pinfold_filter_unref(sets[s]);
  free(sets);
  return status;
}

PinfoldStatus subject_open_bank(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                                PinfoldError *why) {
  PinfoldStatus status = subject_new_engine(spec, sizeof(Bank), subject, why);
  if (status)
    return status;
  Bank *self = (Bank *)*subject;
  const double seconds =
      fmin(spec->seconds + spec->audio_seconds, MOST_KEPT_SECONDS) + SPARE_SECONDS;
  self->spec = spec;
  self->matrix = *matrix;
  self->capacity = divide_up((size_t)(seconds * BENCH_RATE), spec->settings.block);
  self->recording.frames = touched_new(self->capacity * sizeof(int64_t));
  self->recording.samples = samples_new(self->capacity * spec->settings.block * spec->outputs);
  self->close_engine = self->subject.close;
  self->subject.process = process;
  self->subject.keep = keep;
  self->subject.review = review;
  self->subject.close = close_bank;
  if (!self->recording.frames || !self->recording.samples)
    return FAIL_NO_MEMORY(why);
  const int64_t start = clock_now();
  status = load(self, why);
  self->subject.load_ms = (double)(clock_now() - start) / NS_PER_MS;
  return status;
}
