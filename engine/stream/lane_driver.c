// SPDX-License-Identifier: ISC
#include "stream/lane_driver.h"

#include "base/clock.h"
#include "base/samples.h"

// A GPU answers sooner than a sleeping thread wakes. A CPU worker may need this very core.
#define GPU_SPIN_NS (400 * NS_PER_US)
#define CPU_SPIN_NS (10 * NS_PER_US)
#define NAP_NS (40 * NS_PER_US)
// What one nap counts for at most, so that a process that was stopped does not blame its executor.
#define LONGEST_COUNTED_NAP_NS (5 * NS_PER_MS)

void lane_submit(LaneDriver *driver, uint64_t end) {
  if (end <= driver->submitted)
    return;
  const uint64_t count = end - driver->submitted;
  atomic_fetch_add(driver->lane->submitted, (uint32_t)count);
  driver->lane->notify(driver->lane);
  driver->submitted = end;
  const int64_t now = clock_now();
  for (uint64_t job = end - MIN(count, LANE_STAMPS); job < end; job++)
    driver->submitted_at[job % LANE_STAMPS] = now;
}

static bool has_fault(const LaneDriver *driver) {
  return stage_fault(driver->stage) != NULL;
}

static bool spin_until(LaneDriver *driver, uint64_t job, int64_t end) {
  enum { LOOKS_PER_CLOCK = 8 };
  do {
    for (int look = 0; look < LOOKS_PER_CLOCK; look++) {
      if (lane_has(driver, job))
        return true;
      clock_relax();
    }
  } while (clock_now() < end);
  return lane_has(driver, job);
}

static bool wait_for_deadline(LaneDriver *driver, uint64_t job, int64_t deadline) {
  // A nap overruns by about its own length, so the last stretch is spun.
  while (clock_now() + 3 * NAP_NS < deadline && !has_fault(driver)) {
    if (lane_has(driver, job))
      return true;
    clock_nap(NAP_NS);
  }
  return has_fault(driver) ? lane_has(driver, job) : spin_until(driver, job, deadline);
}

static bool wait_for_timeout(LaneDriver *driver, uint64_t job) {
  int64_t stood_still = 0;
  while (!lane_has(driver, job)) {
    if (driver->lane->assist && driver->lane->assist(driver->lane))
      continue;
    if (has_fault(driver))
      return false;
    if (stood_still > driver->timeout_ns) {
      driver->timed_out = true;
      return false;
    }
    const uint64_t before = driver->completed;
    const int64_t began = clock_now();
    if (!spin_until(driver, job, began + CPU_SPIN_NS))
      clock_nap(NAP_NS + MIN(stood_still / 16, NS_PER_MS));
    const int64_t napped = clock_now() - began;
    stood_still =
        lane_refresh(driver) > before ? 0 : stood_still + MIN(napped, LONGEST_COUNTED_NAP_NS);
  }
  return true;
}

bool lane_await(LaneDriver *driver, uint64_t job, Call *call) {
  if (lane_has(driver, job))
    return true;
  const int64_t deadline = driver->submitted_at[job % LANE_STAMPS] + driver->slack_ns;
  if (driver->on_gpu) {
    const int64_t spin_end = clock_now() + GPU_SPIN_NS;
    if (spin_until(driver, job, MIN(spin_end, deadline)))
      return true;
  }
  return call_drops(call) ? wait_for_deadline(driver, job, deadline)
                          : wait_for_timeout(driver, job);
}

void lane_skip_to(LaneDriver *driver, uint64_t frame) {
  atomic_store(&driver->lane->first_audible, lane_job_at(driver, frame));
}

void lane_prefetch(const LaneDriver *driver, uint64_t frame, uint32_t frames) {
  const uint64_t end = frame + frames;
  if (end >> driver->shift > driver->submitted) {
    __builtin_prefetch(&driver->lane->submitted);
    __builtin_prefetch(&driver->lane->context);
    __builtin_prefetch(&driver->submitted_at[driver->submitted % LANE_STAMPS]);
  }
  if (lane_job_at(driver, end - 1) >= driver->completed)
    __builtin_prefetch((const void *)driver->counter);
  const float *from = ring_at(&driver->output, frame - driver->offset);
  for (uint32_t c = 0; c < MIN(driver->output_count, CHANNELS_AHEAD); c++)
    samples_prefetch(from + c * driver->output.channel_stride, frames);
}

void lane_collect(const LaneDriver *driver, uint64_t frame, uint32_t frames, float *const *out) {
  const Ring *ring = &driver->output;
  for (uint32_t done = 0, run; done < frames; done += run) {
    const uint64_t at = frame + done - driver->offset;
    const uint32_t to_slot_end = ring->slot_frames - (uint32_t)(at & (ring->slot_frames - 1));
    run = MIN(frames - done, to_slot_end);
    const float *from = ring_at(ring, at);
    for (uint32_t c = 0; c < driver->output_count; c++, from += ring->channel_stride) {
      if (c + CHANNELS_AHEAD < driver->output_count)
        samples_prefetch(from + CHANNELS_AHEAD * ring->channel_stride, run);
      samples_add(out[driver->outputs ? driver->outputs[c] : c] + done, from, run);
    }
  }
}
