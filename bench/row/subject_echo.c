// SPDX-License-Identifier: ISC
#include "base/error.h"
#include "machine.h"
#include "row/subject.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  Subject subject;
  const struct GpuProbes *probes;
  GpuEcho *echo;
} Echo;

static void process(Subject *subject, const float *const *in, float *const *out, uint32_t frames) {
  (void)frames;
  const Echo *self = (Echo *)subject;
  self->probes->echo(self->echo, in, out);
}

static void read_stats(const Subject *subject, PinfoldStats *stats) {
  (void)subject;
  stats->backend = PINFOLD_BACKEND_RESIDENT;
}

static PinfoldStatus maintain(Subject *subject, PinfoldError *why) {
  const Echo *self = (Echo *)subject;
  return self->probes->echo_tend(self->echo, why);
}

static void close_echo(Subject *subject) {
  Echo *self = (Echo *)subject;
  if (self->echo)
    self->probes->echo_close(self->echo);
  free(self);
}

PinfoldStatus subject_open_echo(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                                PinfoldError *why) {
  (void)matrix;
  const struct GpuProbes *probes = machine_probes(why);
  if (!probes)
    return PINFOLD_UNAVAILABLE;
  Echo *self = malloc(sizeof *self);
  if (!self)
    return FAIL_NO_MEMORY(why);
  *self = (Echo){.subject = {.process = process,
                             .stats = read_stats,
                             .close = close_echo,
                             .maintain = maintain,
                             .load_ms = NAN},
                 .probes = probes};
  *subject = &self->subject;
  return probes->echo_open(spec->settings.device, spec->inputs, spec->outputs, spec->settings.block,
                           &self->echo, why);
}
