// SPDX-License-Identifier: ISC
#include "base/clock.h"
#include "base/error.h"
#include "cpu/priority.h"
#include "machine.h"
#include "peers/peers.h"
#include "peers/zita.h"

#include <stdlib.h>
#include <string.h>

/// zita does not say when its threads are ready, and goes wrong if it is called before.
#define THREAD_START_NS (300 * NS_PER_MS)

typedef struct {
  Subject subject;
  Convproc *zita;
  uint32_t inputs, outputs;
  bool live;
  uint64_t misses;
} ZitaSubject;

static void process(Subject *subject, const float *const *in, float *const *out, uint32_t frames) {
  ZitaSubject *self = (ZitaSubject *)subject;
  for (uint32_t i = 0; i < self->inputs; i++)
    memcpy(zita_input(self->zita, i), in[i], frames * sizeof(float));
  self->misses += !zita_process(self->zita, !self->live);
  for (uint32_t o = 0; o < self->outputs; o++)
    memcpy(out[o], zita_output(self->zita, o), frames * sizeof(float));
}

static void read_stats(const Subject *subject, PinfoldStats *stats) {
  stats->backend = PINFOLD_BACKEND_CPU;
  stats->misses = ((const ZitaSubject *)subject)->misses;
}

static void set_live(Subject *subject, bool live) {
  ((ZitaSubject *)subject)->live = live;
}

static void close_zita(Subject *subject) {
  zita_free(((ZitaSubject *)subject)->zita);
  free(subject);
}

static PinfoldStatus set_paths(ZitaSubject *self, const NoiseMatrix *matrix, PinfoldError *why) {
  const size_t count = matrix->noise->taps;
  float *taps = malloc(count * sizeof *taps);
  if (!taps)
    return FAIL_NO_MEMORY(why);
  PinfoldFilter *filter = NULL;
  PinfoldStatus status = noise_filter(matrix, &filter, why);
  for (uint32_t path = 0; !status && path < self->inputs * self->outputs; path++) {
    const uint32_t input = path / self->outputs, output = path % self->outputs;
    status = pinfold_filter_read(filter, input, output, 0, count, taps, why);
    if (!status && !zita_set_path(self->zita, input, output, taps, (uint32_t)count))
      status = FAIL_NO_MEMORY(why);
  }
  pinfold_filter_unref(filter);
  free(taps);
  return status;
}

/// The priority that a paced row's calling thread will have.
static int paced_priority(void) {
  machine_set_realtime(true);
  const int priority = priority_of(priority_thread_id());
  machine_set_realtime(false);
  return priority;
}

static PinfoldStatus open_zita(const RowSpec *spec, const NoiseMatrix *matrix, bool uniform,
                               Subject **subject, PinfoldError *why) {
  ZitaSubject *self = malloc(sizeof *self);
  *subject = (Subject *)self;
  if (!self)
    return FAIL_NO_MEMORY(why);
  const int64_t start = clock_now();
  *self = (ZitaSubject){.subject = {.process = process,
                                    .stats = read_stats,
                                    .close = close_zita,
                                    .set_live = set_live},
                        .zita = zita_new(spec->inputs, spec->outputs, (uint32_t)matrix->noise->taps,
                                         spec->settings.block, uniform),
                        .inputs = spec->inputs,
                        .outputs = spec->outputs};
  if (!self->zita)
    return FAIL(
        why, PINFOLD_UNAVAILABLE,
        "zita-convolver takes up to 64x64, and for no latency a block of 64, 128, ... 8192");
  const PinfoldStatus status = set_paths(self, matrix, why);
  if (status)
    return status;
  self->subject.load_ms = (double)(clock_now() - start) / NS_PER_MS;
  if (!zita_start(self->zita, spec->free_running ? 0 : paced_priority()))
    return FAIL(why, PINFOLD_UNAVAILABLE, "zita-convolver does not start");
  if (!uniform)
    clock_nap(THREAD_START_NS);
  return PINFOLD_OK;
}

PinfoldStatus subject_open_zita(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                                PinfoldError *why) {
  return open_zita(spec, matrix, false, subject, why);
}

PinfoldStatus subject_open_zita_uniform(const RowSpec *spec, const NoiseMatrix *matrix,
                                        Subject **subject, PinfoldError *why) {
  return open_zita(spec, matrix, true, subject, why);
}
