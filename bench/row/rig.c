// SPDX-License-Identifier: ISC
#include "row/rig.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "child.h"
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

/// A stretch of the instances, for one thread.
typedef struct Share Share;
struct Share {
  const Rig *rig;
  Instance *first, *end;
  PinfoldStatus (*task)(const Share *share, PinfoldError *why);
  pthread_t thread;
  PinfoldStatus status;
  PinfoldError why;
};

static void *do_share(void *argument) {
  Share *share = argument;
  share->status = share->task(share, &share->why);
  return NULL;
}

// With hundreds of instances, setting up on one thread would take far longer than measuring.
static PinfoldStatus share_out(const Rig *rig, uint32_t from, size_t cores,
                               PinfoldStatus (*task)(const Share *, PinfoldError *),
                               PinfoldError *why) {
  const size_t count = rig->spec->instances - from;
  const size_t threads = MAX(MIN(MIN(cores, MOST_SETUP_THREADS), count), 1);
  Share shares[MOST_SETUP_THREADS];
  bool apart[MOST_SETUP_THREADS];
  for (size_t t = 0; t < threads; t++) {
    shares[t] = (Share){.rig = rig,
                        .first = rig->instances + from + count * t / threads,
                        .end = rig->instances + from + count * (t + 1) / threads,
                        .task = task};
    apart[t] = t + 1 < threads && !pthread_create(&shares[t].thread, NULL, do_share, &shares[t]);
    if (!apart[t])
      do_share(&shares[t]);
  }
  PinfoldStatus status = PINFOLD_OK;
  for (size_t t = 0; t < threads; t++) {
    if (apart[t])
      pthread_join(shares[t].thread, NULL);
    if (!status && shares[t].status)
      status = FAIL(why, shares[t].status, "%s", shares[t].why.message);
  }
  return status;
}

static PinfoldStatus expect_share(const Share *share, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (Instance *instance = share->first; !status && instance < share->end; instance++) {
    const uint32_t number = (uint32_t)(instance - share->rig->instances);
    status = instance_init(instance, share->rig->spec, &share->rig->noise, number, why);
    if (!status)
      status = instance_expect(instance, why);
  }
  return status;
}

static PinfoldStatus open_share(const Share *share, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (Instance *instance = share->first; !status && instance < share->end; instance++)
    status = instance_open(instance, why);
  return status;
}

static PinfoldStatus close_share(const Share *share, PinfoldError *why) {
  (void)why;
  for (Instance *instance = share->first; instance < share->end; instance++) {
    instance_close(instance);
    child_progress();
  }
  return PINFOLD_OK;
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
  const double available = (double)memory_room("").available;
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
  if (!status && row_has_plugins(spec))
    status = subject_prepare_plugins(spec, &rig->noise, why);
  if (!status && spec->signal != SIGNAL_NOISE)
    status = make_quiet_loops(rig, why);
  if (!status)
    status = share_out(rig, 0, machine_usable_cores(), expect_share, why);
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  rig->resident_before = machine_resident_bytes();
  // The first goes alone, as its load is timed.
  if (!status)
    status = instance_open(rig->instances, why);
  return status ? status : share_out(rig, 1, machine_usable_cores(), open_share, why);
}

void rig_close(Rig *rig) {
  if (rig->instances)
    share_out(rig, 0, machine_usable_cores(), close_share, NULL);
  free(rig->instances);
  free(rig->quiet_loops);
  noise_free(&rig->noise);
}

void rig_set_live(Rig *rig, bool live) {
  for (uint32_t n = 0; n < rig->spec->instances; n++)
    instance_set_live(&rig->instances[n], live);
}

LateCounts rig_late_counts(const Rig *rig) {
  LateCounts counts = {0};
  for (uint32_t n = 0; n < rig->spec->instances; n++) {
    const PinfoldStats stats = instance_stats(&rig->instances[n]);
    counts.misses += (double)stats.misses;
    counts.stand_ins += stats.stand_ins == NOT_COUNTED ? NAN : (double)stats.stand_ins;
  }
  return counts;
}

static const float *loop_for(const Rig *rig, RowSignal signal, int64_t frame) {
  if (signal == SIGNAL_NOISE)
    return rig->noise.loop;
  return rig->quiet_loops + (size_t)frame / BENCH_RATE % rig->quiet_count * loop_length(rig);
}

static void feed_all(Rig *rig) {
  const float *loop = loop_for(rig, rig->spec->signal, rig->instances->frame);
  for (uint32_t n = 0; n < rig->spec->instances; n++)
    instance_feed(&rig->instances[n], loop);
}

static void process_all(Rig *rig) {
  for (uint32_t n = 0; n < rig->spec->instances; n++)
    instance_process(&rig->instances[n]);
}

void rig_hurry(Rig *rig, uint32_t callbacks) {
  for (uint32_t i = 0; i < callbacks; i++) {
    feed_all(rig);
    process_all(rig);
  }
}

static PinfoldStatus maintain(const Instance *instance, PinfoldError *why) {
  child_progress();
  Subject *subject = instance->subject;
  return subject->maintain ? subject->maintain(subject, why) : PINFOLD_OK;
}

// `due` is when the last call was to begin. A late call is made up for, by half a period at most.
static void rest_if_needed(const Instance *instance, int64_t *due) {
  if (!instance->subject->needs_pace)
    return;
  const int64_t period = row_period_ns(instance->spec), now = clock_now();
  *due = MAX(*due + period, now - period / 2);
  if (*due > now)
    clock_nap(*due - now);
}

// Plays `frames`, and as many more as the output lags.
static PinfoldStatus play(const Share *share, RowSignal signal, size_t frames, PinfoldError *why) {
  const Instance *first = share->first;
  const int64_t end = first->frame + (int64_t)frames;
  int64_t due = clock_now();
  PinfoldStatus status = PINFOLD_OK;
  while (!status && first->frame < end + instance_stats(first).latency) {
    const float *loop = loop_for(share->rig, signal, first->frame);
    for (Instance *instance = share->first; instance < share->end; instance++) {
      instance_feed(instance, loop);
      instance_process(instance);
    }
    rest_if_needed(first, &due);
    status = maintain(first, why);
  }
  return status;
}

static PinfoldStatus run_in_share(const Share *share, PinfoldError *why) {
  const Rig *rig = share->rig;
  const PinfoldStatus status = play(share, SIGNAL_NOISE, rig->noise.taps, why);
  if (status || rig->spec->signal == SIGNAL_NOISE)
    return status;
  return play(share, rig->spec->signal, rig->noise.taps + DYING_FRAMES, why);
}

// A plugin may make a new plan once a live host's calls have shown the period. That is a cost of
// starting, so it must not wait until the measurement.
static void begin_live(Rig *rig) {
  rig_set_live(rig, true);
  machine_set_realtime(true);
  for (int call = 0; call < CALLS_TO_SHOW_PERIOD; call++) {
    for (Instance *instance = rig->instances; instance < rig->instances + rig->spec->instances;
         instance++) {
      instance_feed(instance, rig->noise.loop);
      instance_process(instance);
    }
    clock_nap(row_period_ns(rig->spec));
    child_progress();
  }
  machine_set_realtime(false);
}

PinfoldStatus rig_run_in(Rig *rig, PinfoldError *why) {
  if (row_has_plugins(rig->spec) && !rig->spec->free_running)
    begin_live(rig);
  rig_set_live(rig, false);
  // The other cores are for the executors' threads.
  return share_out(rig, 0, machine_usable_cores() / 2 + 1, run_in_share, why);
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
  feed_all(rig);
  for (uint32_t n = first / spec->outputs; n * spec->outputs < end; n++)
    instance_watch(&rig->instances[n]);
  Instance *extra = rig->churn ? churn_admit(rig->churn) : NULL;

  span->start = clock_now();
  process_all(rig);
  if (extra)
    instance_process(extra);
  span->end = clock_now();

  while (first < end) {
    const uint32_t output = first % spec->outputs;
    const uint32_t count = MIN(spec->outputs - output, end - first);
    instance_check(&rig->instances[first / spec->outputs], NULL, spec->signal != SIGNAL_NOISE,
                   output, count, &rig->tally);
    first += count;
  }
  if (extra)
    churn_review(rig->churn, &rig->tally);
  return maintain(rig->instances, why);
}

PinfoldStatus rig_check_waking(Rig *rig, PinfoldError *why) {
  const RowSpec *spec = rig->spec;
  Instance *instance = &rig->instances[0];
  const size_t affordable = (size_t)NOISE_LOOP * WAKING_BUDGET / spec->inputs / spec->outputs;
  const size_t frames = MIN(rig->noise.taps + NOISE_LOOP, affordable) + spec->settings.block;
  Reference onset;
  const PinfoldStatus status = reference_onset(&onset, &instance->matrix, frames, why);
  onset.compact = row_wants_compact(spec);
  // The silence before it would flatter the error.
  rig->tally.signal_energy = 0;
  instance_rewind(instance);
  int64_t due = clock_now();
  while (!status && instance->frame + spec->settings.block <= (int64_t)onset.length) {
    instance_feed(instance, rig->noise.loop);
    instance_watch(instance);
    instance_process(instance);
    instance_check(instance, &onset, false, 0, spec->outputs, &rig->tally);
    rest_if_needed(instance, &due);
    child_progress();
  }
  reference_free(&onset);
  return status;
}
