// SPDX-License-Identifier: ISC
#include "stream/waiting.h"

#include "base/clock.h"
#include "base/hot.h"

// A GPU answers sooner than a sleeping thread wakes. A CPU worker may need this very core.
#define GPU_SPIN_NS (400 * NS_PER_US)
#define SHORT_SPIN_NS (10 * NS_PER_US)
#define NAP_NS (40 * NS_PER_US)
// What one nap counts for at most, so that a process that was stopped does not blame its executor.
#define LONGEST_COUNTED_NAP_NS (5 * NS_PER_MS)
// A host with no real-time priority has buffers that ride out so much, if it is seldom.
#define GRACE_NS (50 * NS_PER_MS)
#define GRACE_RETURNS_NS NS_PER_S
enum { MOST_ASSISTED_PARTITION = 512 };

static bool has_fault(const LaneDriver *driver) {
  return stage_fault(driver->stage) != NULL;
}

HOT static bool spin_until(LaneDriver *driver, uint32_t job, int64_t end) {
  enum { LOOKS_PER_CLOCK = 8 };
  do {
    for (int look = 0; look < LOOKS_PER_CLOCK; look++) {
      if (lane_has(driver, job + 1))
        return true;
      clock_relax();
    }
  } while (clock_now() < end);
  return lane_has(driver, job + 1);
}

static bool wait_for_deadline(LaneDriver *driver, uint32_t job, int64_t deadline) {
  // A nap overruns by about its own length, so the last stretch is spun.
  while (clock_now() + 3 * NAP_NS < deadline && !has_fault(driver)) {
    if (lane_has(driver, job + 1))
      return true;
    clock_nap(NAP_NS);
  }
  return has_fault(driver) ? lane_has(driver, job + 1) : spin_until(driver, job, deadline);
}

static bool wait_for_timeout(LaneDriver *driver, uint32_t job) {
  int64_t stood_still = 0;
  while (!lane_has(driver, job + 1)) {
    if (driver->lane.assist && driver->lane.assist(driver->lane.context))
      continue;
    if (has_fault(driver))
      return false;
    if (stood_still > driver->timeout_ns) {
      driver->timed_out = true;
      return false;
    }
    const uint32_t before = driver->completed;
    const int64_t began = clock_now();
    if (!spin_until(driver, job, began + SHORT_SPIN_NS))
      clock_nap(NAP_NS + MIN(stood_still / 16, NS_PER_MS));
    const int64_t napped = clock_now() - began;
    stood_still =
        lane_has(driver, before + 1) ? 0 : stood_still + MIN(napped, LONGEST_COUNTED_NAP_NS);
  }
  return true;
}

/// One wait for the GPU.
typedef struct {
  LaneDriver *driver;
  uint32_t job;
  bool can_stand_in;
  int64_t began;
  int64_t share_ns;  ///< Of the period, that waiting may take.
  int64_t cycle_ns;  ///< Marks that are older than this are from an earlier cycle of the host.
  int64_t rested_ns; ///< Since any stream on the device waited in vain.
} Wait;

static int64_t due_at(const LaneDriver *driver, uint32_t job) {
  return driver->offset ? lane_control(driver, job)->submitted_at + driver->slack_ns : INT64_MAX;
}

static int64_t live_deadline(const Wait *wait, Call *call) {
  const LaneDriver *driver = wait->driver;
  const int64_t due = due_at(driver, wait->job);
  if (!wait->can_stand_in && !call_drops(call) && wait->rested_ns > GRACE_RETURNS_NS)
    return MIN(due, wait->began + driver->slack_ns) + GRACE_NS;
  // Jobs from earlier cycles fall due together, so waits for them do not add up.
  if (!wait->can_stand_in && driver->slack_ns > call->period_ns)
    return due;
  if (wait->rested_ns < wait->cycle_ns)
    return wait->began;
  _Atomic int64_t *since = &driver->stage->lateness->since;
  int64_t first = atomic_load_explicit(since, memory_order_relaxed);
  if (wait->began - first >= wait->cycle_ns)
    atomic_store_explicit(since, first = wait->began, memory_order_relaxed);
  return MIN(due, (wait->can_stand_in ? first : wait->began) + wait->share_ns);
}

static bool wait_at_length(const Wait *wait, Call *call) {
  LaneDriver *driver = wait->driver;
  const int64_t spin_end = wait->began + GPU_SPIN_NS;
  if (!call_is_live(call))
    return spin_until(driver, wait->job, spin_end) || wait_for_timeout(driver, wait->job);
  const int64_t deadline = live_deadline(wait, call);
  if (spin_until(driver, wait->job, MIN(spin_end, deadline)) ||
      wait_for_deadline(driver, wait->job, deadline))
    return true;
  // A stream that has not waited keeps no other from waiting in the next cycle.
  if (deadline > wait->began)
    atomic_store_explicit(&driver->stage->lateness->gave_up_at, clock_now(), memory_order_relaxed);
  return false;
}

static bool await_gpu(LaneDriver *driver, uint32_t job, bool can_stand_in, Call *call) {
  const int64_t now = clock_now();
  const Wait wait = {.driver = driver,
                     .job = job,
                     .can_stand_in = can_stand_in,
                     .began = now,
                     .share_ns = call->period_ns / (can_stand_in ? 4 : 2),
                     .cycle_ns = call->period_ns * 3 / 4,
                     .rested_ns = now - atomic_load_explicit(&driver->stage->lateness->gave_up_at,
                                                             memory_order_relaxed)};
  if (driver->offset) {
    driver->lane.notify(driver->lane.context, now);
    return wait_at_length(&wait, call);
  }
  // A head that is as prompt as usual is no sign of a stall, and needs no system call.
  const int64_t prompt_ns = MIN(2 * driver->usual_wait_ns + SHORT_SPIN_NS, wait.share_ns);
  const bool tries = !can_stand_in || wait.rested_ns >= wait.cycle_ns;
  if (!(tries && spin_until(driver, job, now + prompt_ns)) && !wait_at_length(&wait, call))
    return false;
  const int64_t waited_ns = clock_now() - now;
  driver->usual_wait_ns += (MIN(waited_ns, 2 * prompt_ns) - driver->usual_wait_ns) / 8;
  return true;
}

HOT bool lane_await(LaneDriver *driver, uint32_t job, bool can_stand_in, Call *call) {
  if (lane_has(driver, job + 1))
    return true;
  if (driver->stage->lateness)
    return await_gpu(driver, job, can_stand_in, call);
  if (!call_drops(call))
    return wait_for_timeout(driver, job);
  // A short job that no worker has got to is done here sooner than it could be missed.
  if (driver->shift <= log2_of(MOST_ASSISTED_PARTITION))
    driver->lane.assist(driver->lane.context);
  const int64_t earliest = lane_control(driver, job)->submitted_at + driver->period_ns / 2;
  return wait_for_deadline(driver, job, MAX(due_at(driver, job), earliest));
}
