// SPDX-License-Identifier: ISC
// The child's part of a row: the clock that stands in for a sound card, and the figures.
#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "machine.h"
#include "row/rig.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/prctl.h>

#define WARM_UP_SECONDS 0.2
#define WATCH_EVERY_NS (20 * NS_PER_US)

typedef struct {
  int64_t origin;
  uint64_t frames; ///< Since the origin.
} Pacer;

typedef struct {
  uint64_t frames, overruns, late_wakeups;
  Histogram *calls;
  uint32_t unwatched; ///< Free-running: on average, the callbacks between two that are timed.
} Count;

static int64_t pacer_due(const Pacer *pacer) {
  return pacer->origin + (int64_t)((double)pacer->frames * NS_PER_S / BENCH_RATE);
}

static PinfoldStatus paced_callback(Rig *rig, Pacer *pacer, Span *span, Count *count,
                                    PinfoldError *why) {
  const int64_t due = pacer_due(pacer);
  const struct timespec wake = clock_timespec(due);
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL) == EINTR)
    continue;
  const PinfoldStatus status = rig_callback(rig, span, why);
  pacer->frames += rig->spec->settings.block;
  const int64_t deadline = pacer_due(pacer);
  if (span->end <= deadline)
    return status;
  if (span->end - span->start > deadline - due)
    count->overruns++;
  else
    count->late_wakeups++;
  // A sound card starts afresh after an xrun. It does not catch up in a burst.
  *pacer = (Pacer){.origin = span->end};
  return status;
}

// Reading the clock and checking can cost more than a short call does, so only some get that.
static PinfoldStatus free_callbacks(Rig *rig, Span *span, Count *count, PinfoldError *why) {
  const float share = noise_sample(count->calls->count) + 1;
  const uint32_t unwatched = (uint32_t)(share * (float)count->unwatched);
  rig_hurry(rig, unwatched);
  count->frames += (uint64_t)unwatched * rig->spec->settings.block;
  return rig_callback(rig, span, why);
}

// Runs for `seconds` and at least `frames`, and then up to a multiple of `cycle` frames, so that
// the longest partition's work is counted fairly.
static PinfoldStatus run(Rig *rig, Pacer *pacer, double seconds, uint64_t frames, uint64_t cycle,
                         Count *count, PinfoldError *why) {
  const RowSpec *spec = rig->spec;
  const int64_t end_time = clock_now() + (int64_t)(seconds * NS_PER_S);
  uint64_t end_frame = UINT64_MAX;
  PinfoldStatus status = PINFOLD_OK;
  while (!status && count->frames < end_frame) {
    Span span;
    status = spec->free_running ? free_callbacks(rig, &span, count, why)
                                : paced_callback(rig, pacer, &span, count, why);
    histogram_add(count->calls, (uint64_t)(span.end - span.start));
    count->frames += spec->settings.block;
    if (end_frame == UINT64_MAX && span.end >= end_time)
      end_frame = round_up(MAX(count->frames, frames), cycle);
  }
  return status;
}

static uint32_t longest_partition(const PinfoldPlan *plan) {
  uint32_t longest = 1;
  for (uint32_t l = 0; l < plan->level_count; l++)
    longest = MAX(longest, plan->levels[l].partition);
  return longest;
}

static PinfoldStatus time_callbacks(Rig *rig, RowResult *result, PinfoldError *why) {
  const RowSpec *spec = rig->spec;
  Pacer pacer = {.origin = clock_now()};
  Count count = {.calls = &result->calls};
  PinfoldStatus status = run(rig, &pacer, fmin(WARM_UP_SECONDS, spec->seconds), 0, 1, &count, why);
  if (status)
    return status;
  count = (Count){.calls = &result->calls};
  if (spec->free_running && !spec->check_all && !spec->visitors)
    count.unwatched = (uint32_t)((double)result->calls.count * WATCH_EVERY_NS /
                                 (double)(clock_now() - pacer.origin));
  memset(&result->calls, 0, sizeof result->calls);
  const LateCounts before = rig_late_counts(rig);
  const double cpu = machine_cpu_seconds();
  const int64_t start = clock_now();
  status = run(rig, &pacer, spec->seconds, (uint64_t)(spec->audio_seconds * BENCH_RATE),
               longest_partition(&result->plan), &count, why);
  const double audio = (double)count.frames / BENCH_RATE;
  RowFigures *figures = &result->figures;
  figures->cpu_percent = 100 * (machine_cpu_seconds() - cpu) / audio;
  figures->speed = audio * NS_PER_S / (double)(clock_now() - start);
  const LateCounts after = rig_late_counts(rig);
  figures->misses = after.misses - before.misses;
  figures->stand_ins = after.stand_ins - before.stand_ins;
  if (!spec->free_running) {
    figures->overruns = (double)count.overruns;
    figures->late_wakeups = (double)count.late_wakeups;
  }
  return status;
}

static PinfoldStatus perform(Rig *rig, RowResult *result, PinfoldError *why) {
  const RowSpec *spec = rig->spec;
  Churn churn;
  PinfoldStatus status = churn_start(&churn, spec, &rig->noise, rig->instances, why);
  rig->churn = &churn;
  if (!spec->free_running) {
    rig_set_live(rig, true);
    prctl(PR_SET_TIMERSLACK, 1UL);
    machine_set_realtime(true);
  }
  if (!status)
    status = time_callbacks(rig, result, why);
  machine_set_realtime(false);
  rig->churn = NULL;
  const PinfoldStatus stopped = churn_stop(&churn, &result->figures, status ? NULL : why);
  rig_set_live(rig, false);
  return status ? status : stopped;
}

static PinfoldPlan plan_of(const Instance *instance) {
  PinfoldPlan plan = {.backend = instance_stats(instance).backend};
  if (instance->subject->engine)
    pinfold_current_plan(instance->subject->engine, &plan);
  return plan;
}

// An engine that has left the GPU still sounds right, but it is no longer what the row is about.
// It also leaves a GPU that has more work than it can do.
static PinfoldStatus check_health(const Rig *rig, PinfoldError *why) {
  for (uint32_t n = 0; n < rig->spec->instances; n++) {
    const Instance *instance = &rig->instances[n];
    const PinfoldStats stats = instance_stats(instance);
    if (instance_strays(instance, &stats)) {
      const PinfoldPlan plan = plan_of(instance);
      return FAIL(why, PINFOLD_BUSY, "instance %u ended up on %s", n + 1,
                  *plan.reason ? plan.reason : pinfold_backend_name(stats.backend));
    }
    if (instance->strayed)
      return FAIL(why, PINFOLD_BUSY, "instance %u was on the CPU for a part of the row", n + 1);
  }
  return PINFOLD_OK;
}

// Each partition of a path is read once for as many frames as it has taps.
static double spectra_bytes_per_frame(const PinfoldPlan *plan, const RowSpec *spec) {
  double partitions = 0; // A compact one counts as half.
  for (const PinfoldLevel *level = plan->levels; level < plan->levels + plan->level_count; level++)
    for (uint32_t p = 0; level->executor == plan->backend && p < level->partitions; p++) {
      const uint32_t offset = level->offset + p * level->partition;
      partitions += plan->compact_from && offset >= plan->compact_from ? 0.5 : 1;
    }
  return partitions * spec->inputs * spec->outputs * SPECTRUM_BYTES_PER_TAP;
}

static void note_costs(const Rig *rig, RowFigures *figures) {
  const RowSpec *spec = rig->spec;
  figures->load_ms = rig->instances[0].subject->load_ms;
  figures->latency = instance_stats(&rig->instances[0]).latency;
  figures->host_bytes = machine_resident_bytes() - rig->resident_before;
  figures->peak_host_bytes = machine_peak_bytes();
  double later_ms = 0;
  double planned_host = 0;
  double device = 0;
  double spectra = 0;
  for (uint32_t n = 0; n < spec->instances; n++) {
    const PinfoldPlan plan = plan_of(&rig->instances[n]);
    later_ms += n ? rig->instances[n].subject->load_ms : 0;
    planned_host += (double)plan.host_bytes;
    device += (double)plan.device_bytes;
    spectra += spectra_bytes_per_frame(&plan, spec);
  }
  if (spec->instances > 1)
    figures->later_load_ms = later_ms / (spec->instances - 1);
  const double taps =
      (double)row_taps(spec) * spec->inputs * spec->outputs * spec->instances * MAX(spec->sets, 1);
  // With a GPU, the process's growth is mostly the driver's, and the same for any filter.
  if (instance_stats(&rig->instances[0]).backend == PINFOLD_BACKEND_CPU)
    figures->bytes_per_tap = figures->host_bytes / taps;
  else if (spec->kind == ROW_API)
    figures->bytes_per_tap = (planned_host + device) / taps;
  if (spec->kind == ROW_API)
    figures->device_bytes = device;
  if (spec->kind == ROW_API && spec->signal == SIGNAL_NOISE && !spec->sets)
    figures->spectra_bytes_per_second = spectra * BENCH_RATE * figures->speed;
}

static void note_calls(const Histogram *calls, const Tally *tally, RowFigures *figures) {
  figures->calls = (double)calls->count;
  figures->p50_us = histogram_quantile_us(calls, 0.5);
  figures->p99_us = histogram_quantile_us(calls, 0.99);
  figures->p999_us = histogram_quantile_us(calls, 0.999);
  figures->worst_us = histogram_quantile_us(calls, 1);
  figures->error_db = tally_error_db(tally);
  figures->checked_samples = (double)tally->samples;
  figures->wrong_samples = (double)tally->wrong;
}

static PinfoldStatus measure(Rig *rig, RowResult *result, PinfoldError *why) {
  result->plan = plan_of(&rig->instances[0]);
  PinfoldStatus status = rig_run_in(rig, why);
  if (!status)
    status = check_health(rig, why);
  if (status)
    return status;
  status = perform(rig, result, why);
  result->plan = plan_of(&rig->instances[0]);
  note_costs(rig, &result->figures);
  if (!status && rig->spec->signal != SIGNAL_NOISE)
    status = rig_check_waking(rig, why);
  const Subject *first = rig->instances[0].subject;
  if (!status && first->review)
    status = first->review(first, &rig->tally, why);
  note_calls(&result->calls, &rig->tally, &result->figures);
  return status ? status : check_health(rig, why);
}

PinfoldStatus row_measure(const void *task, void *result, PinfoldError *why) {
  Rig rig;
  PinfoldStatus status = rig_open(&rig, task, why);
  if (!status)
    status = measure(&rig, result, why);
  rig_close(&rig);
  return status;
}
