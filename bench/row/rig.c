// SPDX-License-Identifier: ISC
#include "row/rig.h"

#include "child.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/numbers.h"
#include "machine.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>

enum {
  CHECKED_OUTPUTS = 16,   ///< In one callback, so that checking costs little.
  FADING_STEPS = 15,      ///< Each a tenth of the one before, from 1e-30.
  WAKING_BUDGET = 256,    ///< Loops times paths in the reference for the sound after silence.
  DYING_FRAMES = 1 << 18, ///< An engine may need this long past the tail to see that all is quiet.
};

static size_t loop_length(const Rig *rig) {
  return (size_t)NOISE_LOOP + rig->spec->settings.block;
}

static PinfoldStatus make_quiet_loops(Rig *rig, PinfoldError *why) {
  const bool fading = rig->spec->signal == SIGNAL_FADING;
  const size_t length = loop_length(rig);
  rig->quiet_count = fading ? FADING_STEPS : 1;
  rig->quiet_loops = calloc(rig->quiet_count * length, sizeof(float));
  if (!rig->quiet_loops)
    return FAIL_NO_MEMORY(why);
  for (size_t step = 0; fading && step < FADING_STEPS; step++) {
    const double level = pow(10, -30 - (double)step);
    for (size_t k = 0; k < length; k++)
      rig->quiet_loops[step * length + k] = (float)(level * rig->noise.loop[k]);
  }
  return PINFOLD_OK;
}

// Refuses a row that would push the machine into swap.
static PinfoldStatus check_room(const Rig *rig, PinfoldError *why) {
  const RowSpec *spec = rig->spec;
  if (spec->kind == ROW_FLOOR || spec->kind == ROW_ZITA)
    return PINFOLD_OK;
  const NoiseMatrix matrix = instance_matrix(&rig->noise, 0);
  PinfoldFilter *filter = NULL;
  PinfoldPlan plan = {0};
  PinfoldStatus status = noise_filter(&matrix, &filter, why);
  if (!status)
    status = pinfold_plan(filter, &spec->settings, &plan, why);
  pinfold_filter_unref(filter);
  const double needed = (double)plan.host_bytes * spec->instances;
  const double available = machine_available_bytes();
  if (!status && needed > 0.9 * available)
    return FAIL(why, PINFOLD_NO_MEMORY, "it needs %.0f MB of host memory, and %.0f MB are free",
                needed / BYTES_PER_MB, available / BYTES_PER_MB);
  return status;
}

PinfoldStatus rig_open(Rig *rig, const RowSpec *spec, PinfoldError *why) {
  *rig = (Rig){.spec = spec, .instances = calloc(spec->instances, sizeof *rig->instances)};
  if (!rig->instances)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = noise_init(&rig->noise, spec->inputs, spec->outputs, row_taps(spec),
                                    spec->settings.block, why);
  if (!status)
    status = check_room(rig, why);
  if (!status && spec->signal != SIGNAL_NOISE)
    status = make_quiet_loops(rig, why);
  for (uint32_t n = 0; !status && n < spec->instances; n++) {
    status = instance_init(&rig->instances[n], spec, &rig->noise, n, why);
    if (!status)
      status = instance_expect(&rig->instances[n], why);
  }
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  rig->resident_before = machine_resident_bytes();
  for (uint32_t n = 0; !status && n < spec->instances; n++)
    status = instance_open(&rig->instances[n], why);
  return status;
}

void rig_close(Rig *rig) {
  for (uint32_t n = 0; rig->instances && n < rig->spec->instances; n++) {
    instance_close(&rig->instances[n]);
    child_progress();
  }
  free(rig->instances);
  free(rig->quiet_loops);
  noise_free(&rig->noise);
}

void rig_set_live(Rig *rig, bool live) {
  for (uint32_t n = 0; n < rig->spec->instances; n++)
    instance_set_live(&rig->instances[n], live);
}

uint64_t rig_misses(const Rig *rig) {
  uint64_t misses = 0;
  for (uint32_t n = 0; n < rig->spec->instances; n++)
    misses += instance_stats(&rig->instances[n]).misses;
  return misses;
}

static void feed_all(Rig *rig, RowSignal signal) {
  const float *loop = rig->noise.loop;
  if (signal != SIGNAL_NOISE) {
    const size_t step = (size_t)rig->instances[0].frame / BENCH_RATE % rig->quiet_count;
    loop = rig->quiet_loops + step * loop_length(rig);
  }
  for (uint32_t n = 0; n < rig->spec->instances; n++)
    instance_feed(&rig->instances[n], loop);
}

static void process_all(Rig *rig) {
  for (uint32_t n = 0; n < rig->spec->instances; n++)
    instance_process(&rig->instances[n]);
}

void rig_hurry(Rig *rig, uint32_t callbacks) {
  for (uint32_t i = 0; i < callbacks; i++) {
    feed_all(rig, rig->spec->signal);
    process_all(rig);
  }
}

static PinfoldStatus tend(Rig *rig, PinfoldError *why) {
  child_progress();
  Subject *subject = rig->instances[0].subject;
  return subject->tend ? subject->tend(subject, why) : PINFOLD_OK;
}

// Plays `frames`, and as many more as the output lags.
static PinfoldStatus play(Rig *rig, RowSignal signal, size_t frames, PinfoldError *why) {
  const Instance *first = &rig->instances[0];
  const int64_t end = first->frame + (int64_t)frames;
  PinfoldStatus status = PINFOLD_OK;
  while (!status && first->frame < end + instance_stats(first).latency) {
    feed_all(rig, signal);
    process_all(rig);
    status = tend(rig, why);
  }
  return status;
}

PinfoldStatus rig_run_in(Rig *rig, PinfoldError *why) {
  const RowSpec *spec = rig->spec;
  rig_set_live(rig, false);
  const PinfoldStatus status = play(rig, SIGNAL_NOISE, rig->noise.taps, why);
  if (status || spec->signal == SIGNAL_NOISE)
    return status;
  return play(rig, spec->signal, rig->noise.taps + DYING_FRAMES, why);
}

PinfoldStatus rig_callback(Rig *rig, Span *span, PinfoldError *why) {
  const RowSpec *spec = rig->spec;
  // All instances' outputs in a row; a stretch of them, from a random place, is checked.
  const uint32_t all = spec->instances * spec->outputs;
  uint32_t first = 0;
  uint32_t end = all;
  if (!spec->check_all && all > CHECKED_OUTPUTS) {
    const uint32_t random = (uint32_t)((noise_sample(rig->callbacks++) + 1) * 0x1p23F);
    first = random % (uint32_t)divide_up(all, CHECKED_OUTPUTS) * CHECKED_OUTPUTS;
    end = MIN(first + CHECKED_OUTPUTS, all);
  }
  feed_all(rig, spec->signal);
  for (uint32_t n = first / spec->outputs; n * spec->outputs < end; n++)
    instance_watch(&rig->instances[n]);
  Instance *visitor = rig->upheaval ? upheaval_admit(rig->upheaval) : NULL;

  span->start = clock_now();
  process_all(rig);
  if (visitor)
    instance_process(visitor);
  span->end = clock_now();

  while (first < end) {
    const uint32_t output = first % spec->outputs;
    const uint32_t count = MIN(spec->outputs - output, end - first);
    instance_check(&rig->instances[first / spec->outputs], NULL, spec->signal != SIGNAL_NOISE,
                   output, count, &rig->tally);
    first += count;
  }
  if (visitor)
    upheaval_review(rig->upheaval, &rig->tally);
  return tend(rig, why);
}

PinfoldStatus rig_check_waking(Rig *rig, PinfoldError *why) {
  const RowSpec *spec = rig->spec;
  Instance *instance = &rig->instances[0];
  const size_t affordable = (size_t)NOISE_LOOP * WAKING_BUDGET / spec->inputs / spec->outputs;
  const size_t frames = MIN(rig->noise.taps + NOISE_LOOP, affordable) + spec->settings.block;
  Reference onset;
  const PinfoldStatus status = reference_onset(&onset, &instance->matrix, frames, why);
  // The silence before it would flatter the error.
  rig->tally.signal_energy = 0;
  instance_rewind(instance);
  while (!status && instance->frame + spec->settings.block <= (int64_t)onset.length) {
    instance_feed(instance, rig->noise.loop);
    instance_watch(instance);
    instance_process(instance);
    instance_check(instance, &onset, false, 0, spec->outputs, &rig->tally);
    child_progress();
  }
  reference_free(&onset);
  return status;
}
