// SPDX-License-Identifier: ISC
// Giving a new convolver the past of a stream that is running on.
#include "base/error.h"
#include "base/numbers.h"
#include "stream/convolver.h"

// Every lane's 32-bit counters wrap at frame 2^48. Streams start just before it, so that a fault in
// the wrap would show within a second instead of after months.
#define FIRST_FRAME ((UINT64_C(1) << 48) - (UINT64_C(1) << 16))
enum { CATCH_UP_ROUNDS = 4, NEAR_ENOUGH_FRAMES = 256 };

/// A phase for the long partitions that lies as far as possible from those of earlier convolvers,
/// so that their jobs do not fall due together.
static uint32_t next_stagger(uint32_t grain, uint32_t largest) {
  static atomic_uint count;
  const uint32_t turn = atomic_fetch_add(&count, 1);
  // An odd step near the golden section visits every phase, evenly at each partition size.
  const uint32_t phases = MAX(largest / grain, 1);
  const uint32_t step = (uint32_t)(phases * 0.618) | 1;
  return turn * step % phases * grain;
}

static uint64_t first_frame(const Convolver *convolver, const Convolver *predecessor,
                            uint64_t played) {
  const PinfoldPlan *plan = &convolver->plan;
  const uint32_t largest = plan_largest_partition(plan);
  const uint64_t frame =
      FIRST_FRAME / convolver->grain * convolver->grain + next_stagger(convolver->grain, largest);
  // Hosts split some periods, so the predecessor's grid says better than the latest call where
  // periods begin, unless their length has changed.
  if (predecessor && predecessor->plan.block == plan->block)
    return frame + (played & (MIN(convolver->grain, predecessor->grain) - 1));
  return frame;
}

static PinfoldStatus start_lanes(Convolver *convolver, PinfoldError *why) {
  Stage *stage = convolver->stage;
  if (!stage)
    return PINFOLD_OK;
  uint64_t first_jobs[PINFOLD_MAX_LEVELS] = {0};
  for (uint32_t f = 0; f < convolver->feed_count; f++) {
    Feed *feed = &convolver->feeds[f];
    feed->fed = NO_LIMIT;
    for (LaneDriver *driver = feed->lanes; driver < feed->lanes + feed->lane_count; driver++) {
      const uint64_t audible = lane_job_at(driver, convolver_end(convolver));
      const uint64_t oldest = audible - (driver->lane->table->level.partitions - 1);
      const uint64_t first = MAX(oldest, convolver->history.begin >> driver->shift);
      driver->submitted = driver->completed = first_jobs[driver->lane - stage->lanes] = first;
      lane_skip_to(driver, convolver_end(convolver));
      feed->fed = MIN(feed->fed, (first - 1) << driver->shift);
    }
  }
  return stage->methods->start(stage, first_jobs, why);
}

/// Returns where the predecessor is, and keeps it from running so far past that frame that it would
/// overwrite what has not been copied.
static uint64_t hold(Convolver *predecessor, uint64_t copied) {
  atomic_store(&predecessor->write_limit, copied + plan_history_margin(predecessor->rate) / 4);
  return atomic_load_explicit(&predecessor->played, memory_order_acquire);
}

/// A live host is not held, and may overwrite the history under a loader that gets no time.
static PinfoldStatus fail_as_lapped(PinfoldError *why) {
  return FAIL(why, PINFOLD_BUSY, "the machine is too busy to change the filter");
}

static PinfoldStatus catch_up(Convolver *convolver, Convolver *predecessor, PinfoldError *why) {
  for (int round = 0;; round++) {
    if (!convolver_drain(convolver)) {
      const char *failure = atomic_load(&convolver->failure);
      return FAIL(why, PINFOLD_DEVICE_FAILED, "%s",
                  failure ? failure : "the CPU's workers do not run");
    }
    if (convolver->cpu_head)
      cpu_head_prime(convolver->cpu_head, convolver_end(convolver));
    if (!predecessor)
      return PINFOLD_OK;
    const uint64_t played = hold(predecessor, convolver->followed);
    const uint64_t gap = played - convolver->followed;
    if (gap > plan_history_margin(convolver->rate))
      return fail_as_lapped(why);
    if (gap <= NEAR_ENOUGH_FRAMES)
      return PINFOLD_OK;
    convolver_follow(convolver, predecessor, played);
    hold(predecessor, played);
    if (round == CATCH_UP_ROUNDS)
      return PINFOLD_OK;
  }
}

/// The frames before `played` that follow one another as they did in time.
static uint64_t unbroken_past(const Convolver *convolver, uint64_t played) {
  const uint64_t slept_at = atomic_load(&convolver->slept_at);
  const uint64_t first = MAX(convolver->history.begin, slept_at ? slept_at - convolver->reach : 0);
  return played - MIN(first, played);
}

/// Takes more than either filter reaches, so that one whose peak comes later, now or after the next
/// swap, sounds at once. Where the past has to be cut it fades in, or that peak would click.
static PinfoldStatus inherit_history(Convolver *convolver, Convolver *predecessor,
                                     PinfoldError *why) {
  const uint32_t spare = plan_history_margin(convolver->rate) / 2;
  const uint64_t played = hold(predecessor, atomic_load(&predecessor->played));
  const uint64_t past = unbroken_past(predecessor, played);
  const uint64_t kept = MIN(past, MIN(predecessor->reach, convolver->reach) + spare);
  History *history = &convolver->history;
  history_begin_at(history, first_frame(convolver, predecessor, played) - kept);
  history_copy(history, &predecessor->history, played - kept, kept);
  if (kept < past)
    history_fade_in(history, convolver->fade_frames);
  convolver->followed = played;
  return hold(predecessor, played) - played > spare ? fail_as_lapped(why) : PINFOLD_OK;
}

PinfoldStatus convolver_prime(Convolver *convolver, Convolver *predecessor, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  if (predecessor)
    status = inherit_history(convolver, predecessor, why);
  else
    history_begin_at(&convolver->history, first_frame(convolver, NULL, 0));
  convolver->played = convolver_end(convolver);
  if (!status)
    status = start_lanes(convolver, why);
  return status ? status : catch_up(convolver, predecessor, why);
}
