// SPDX-License-Identifier: ISC
#include "base/clock.h"
#include "base/error.h"
#include "row/subject.h"

#include <stdlib.h>

static void process(Subject *subject, const float *const *in, float *const *out, uint32_t frames) {
  pinfold_process(subject->engine, in, out, frames);
}

static void read_stats(const Subject *subject, PinfoldStats *stats) {
  pinfold_stats(subject->engine, stats);
}

static void set_live(Subject *subject, bool live) {
  pinfold_set_pace(subject->engine, live ? PINFOLD_PACE_LIVE : PINFOLD_PACE_FREEWHEEL);
}

static void close_engine(Subject *subject) {
  pinfold_engine_free(subject->engine);
  free(subject);
}

PinfoldStatus subject_load(Subject *subject, const RowSpec *spec, const NoiseMatrix *matrix,
                           PinfoldError *why) {
  PinfoldFilter *filter = NULL;
  PinfoldStatus status = noise_filter(matrix, &filter, why);
  if (!status)
    status = pinfold_load(subject->engine, filter, &spec->settings, why);
  pinfold_filter_unref(filter);
  return status;
}

PinfoldStatus subject_new_engine(const RowSpec *spec, size_t bytes, Subject **subject,
                                 PinfoldError *why) {
  Subject *made = *subject = calloc(1, bytes);
  if (!made)
    return FAIL_NO_MEMORY(why);
  *made = (Subject){
      .process = process, .stats = read_stats, .close = close_engine, .set_live = set_live};
  return pinfold_engine_new(spec->inputs, spec->outputs, BENCH_RATE, &made->engine, why);
}

PinfoldStatus subject_open_engine(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                                  PinfoldError *why) {
  const int64_t start = clock_now();
  PinfoldStatus status = subject_new_engine(spec, sizeof **subject, subject, why);
  if (!status)
    status = subject_load(*subject, spec, matrix, why);
  if (!status)
    (*subject)->load_ms = (double)(clock_now() - start) / NS_PER_MS;
  return status;
}
