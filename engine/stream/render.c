// SPDX-License-Identifier: ISC
// Running a convolver: feeding its lanes, meeting their deadlines and summing their output.
#include "base/clock.h"
#include "base/samples.h"
#include "stream/convolver.h"

// An inlet that has fallen behind is caught up over several calls.
enum { CATCH_UP_FRAMES = 2048 };

static const char stalled[] = "the GPU stopped answering";

static void advance_feeds(Convolver *convolver, uint64_t most) {
  for (uint32_t f = 0; f < convolver->feed_count; f++)
    feed_advance(&convolver->feeds[f], &convolver->history, convolver_end(convolver), most);
}

/// Waits for a job, also one that is held back because its inlet is full.
static bool await_job(Convolver *convolver, LaneDriver *driver, uint64_t job, Call *call) {
  while (job >= driver->submitted) {
    if (call_drops(call))
      return false;
    // Any lane of the inlet may be the one in the way.
    for (uint32_t l = 0; l < convolver->lane_count; l++)
      if (!lane_await(&convolver->lanes[l], convolver->lanes[l].submitted - 1, call))
        return false;
    advance_feeds(convolver, convolver->history.capacity);
  }
  return lane_await(driver, job, call);
}

static bool await_lane(Convolver *convolver, LaneDriver *driver, Call *call) {
  const uint64_t end = convolver_end(convolver);
  const uint64_t job = lane_job_at(driver, end - 1);
  if (job < driver->completed || await_job(convolver, driver, job, call))
    return true;
  lane_skip_to(driver, end);
  return false;
}

static bool request_gpu_head(Convolver *convolver, Call *call) {
  HeadFeed *head = &convolver->gpu_head;
  if (!lane_await(&head->driver, head->driver.submitted - 1, call)) {
    head->written = 0;
    return false;
  }
  head_feed_request(head, &convolver->history, convolver_end(convolver));
  return true;
}

static void add_standby(Convolver *convolver, uint32_t frames, float *const *out) {
  const SpectraTable *table = &convolver->standby_table;
  cpu_head_process(convolver->standby, convolver_end(convolver) - frames, frames,
                   convolver->standby_out);
  for (uint32_t c = 0; c < table->output_count; c++)
    samples_add(out[table->outputs[c]], convolver->standby_out[table->outputs[c]], frames);
}

/// Adds the GPU's head and the lanes that the standby covers, or the standby in place of them all.
/// Returns whether they were on time.
static bool add_covered(Convolver *convolver, bool requested, uint32_t frames, float *const *out,
                        Call *call) {
  const uint64_t frame = convolver_end(convolver) - frames;
  LaneDriver *head = &convolver->gpu_head.driver;
  bool on_time = true;
  for (uint32_t l = 0; l < convolver->covered_lanes; l++)
    on_time = on_time && await_lane(convolver, &convolver->lanes[l], call);
  if (convolver->has_gpu_head)
    on_time = on_time && requested && lane_await(head, head->submitted - 1, call);

  if (on_time) {
    if (convolver->has_gpu_head)
      lane_collect(head, frame, frames, out);
    for (uint32_t l = 0; l < convolver->covered_lanes; l++)
      lane_collect(&convolver->lanes[l], frame, frames, out);
  } else if (convolver->standby) {
    add_standby(convolver, frames, out);
    call->missed = call->missed || !convolver->standby_is_exact;
  } else {
    call->missed = true;
  }
  return on_time;
}

static const char *gpu_failure(const Convolver *convolver) {
  const char *fault = stage_fault(convolver->stage);
  bool timed_out = convolver->gpu_head.driver.timed_out;
  for (uint32_t l = 0; l < convolver->lane_count; l++)
    timed_out = timed_out || convolver->lanes[l].timed_out;
  return fault ? fault : timed_out ? stalled : NULL;
}

/// A GPU that stays late has failed. It takes both the clock and the stream to say so, as either
/// may leap: a process is stopped, a host runs flat out.
static bool has_been_late_too_long(Convolver *convolver) {
  const uint64_t end = convolver_end(convolver);
  if (!convolver->late_from) {
    convolver->late_from = end;
    convolver->late_from_ns = clock_now();
  }
  const uint64_t frames = end - convolver->late_from;
  if (frames > plan_history_margin(convolver->rate) / 2)
    return true;
  return (int64_t)frames * NS_PER_S / convolver->rate > convolver->live_timeout_ns &&
         clock_now() - convolver->late_from_ns > convolver->live_timeout_ns;
}

static void judge_late_gpu(Convolver *convolver, Call *call) {
  const char *failure = gpu_failure(convolver);
  if (!failure && has_been_late_too_long(convolver))
    failure = stalled;
  if (failure) {
    atomic_store(&convolver->failed_live, call_drops(call));
    atomic_store(&convolver->failure, failure);
  }
}

static void write_cpu_head(Convolver *convolver, uint32_t frames, float *const *out) {
  if (!convolver->cpu_head_is_whole)
    for (uint32_t c = 0; c < convolver->outputs; c++)
      samples_clear(out[c], frames);
  if (convolver->cpu_head)
    cpu_head_process(convolver->cpu_head, convolver_end(convolver) - frames, frames, out);
}

static void prefetch_rings(const Convolver *convolver, uint64_t frame, uint32_t frames) {
  for (uint32_t f = 0; f < convolver->feed_count; f++)
    feed_prefetch(&convolver->feeds[f], frames);
  for (uint32_t l = 0; l < convolver->lane_count; l++)
    lane_prefetch(&convolver->lanes[l], frame, frames);
}

void convolver_prefetch_fields(const Convolver *convolver) {
  enum { USUAL_LANES = 2 };
  bytes_prefetch(convolver, offsetof(Convolver, feeds) + sizeof(Feed));
  for (uint32_t l = 0; l < USUAL_LANES; l++)
    bytes_prefetch(&convolver->lanes[l], offsetof(LaneDriver, slack_ns));
}

void convolver_prefetch(const Convolver *convolver, uint32_t frames) {
  samples_prefetch(history_at(&convolver->history, convolver_end(convolver)), frames);
  // With a head on the GPU, there is time for this once the request is out.
  if (convolver->on_gpu && !convolver->has_gpu_head)
    prefetch_rings(convolver, convolver_end(convolver), frames);
}

void convolver_render(Convolver *convolver, uint32_t frames, float *const *out, Call *call) {
  if (convolver_has_failed(convolver)) {
    write_cpu_head(convolver, frames, out);
    if (convolver->standby)
      add_standby(convolver, frames, out);
    call->missed = true;
    return;
  }

  // The head goes out first and comes back last: all else happens while the GPU works on it.
  const bool requested = convolver->has_gpu_head && request_gpu_head(convolver, call);
  const uint64_t frame = convolver_end(convolver) - frames;
  if (convolver->has_gpu_head || !convolver->on_gpu)
    prefetch_rings(convolver, frame, frames);
  advance_feeds(convolver, frames + CATCH_UP_FRAMES);
  write_cpu_head(convolver, frames, out);

  bool on_time = true;
  for (uint32_t l = convolver->lane_count; l-- > convolver->covered_lanes;) {
    if (await_lane(convolver, &convolver->lanes[l], call)) {
      lane_collect(&convolver->lanes[l], frame, frames, out);
    } else {
      on_time = false;
      call->missed = true;
    }
  }
  if (convolver->has_gpu_head || convolver->covered_lanes)
    on_time = add_covered(convolver, requested, frames, out, call) && on_time;

  if (on_time) {
    convolver->late_from = 0;
  } else if (convolver->on_gpu) {
    call->strained = true;
    judge_late_gpu(convolver, call);
  }
}

void convolver_follow(Convolver *convolver, const Convolver *predecessor, uint64_t end) {
  if (end > convolver->followed) {
    history_copy(&convolver->history, &predecessor->history, convolver->followed,
                 end - convolver->followed);
    convolver->followed = end;
  }
  atomic_store_explicit(&convolver->played, convolver_end(convolver), memory_order_release);
  for (uint32_t l = 0; l < convolver->lane_count; l++)
    lane_skip_to(&convolver->lanes[l], convolver_end(convolver));
  advance_feeds(convolver, convolver->history.capacity);
}

bool convolver_is_ready(Convolver *convolver) {
  for (uint32_t l = 0; l < convolver->lane_count; l++)
    if (!lane_has(&convolver->lanes[l],
                  lane_job_at(&convolver->lanes[l], convolver_end(convolver))))
      return false;
  return true;
}

bool convolver_drain(Convolver *convolver) {
  if (convolver_has_failed(convolver))
    return false;
  Call call = call_begin(PINFOLD_LATE_WAIT, PINFOLD_PACE_UNKNOWN);
  LaneDriver *head = &convolver->gpu_head.driver;
  bool drained = !convolver->has_gpu_head || lane_await(head, head->submitted - 1, &call);
  advance_feeds(convolver, convolver->history.capacity);
  for (uint32_t l = 0; drained && l < convolver->lane_count; l++) {
    LaneDriver *driver = &convolver->lanes[l];
    drained = await_job(convolver, driver, (convolver_end(convolver) >> driver->shift) - 1, &call);
  }
  if (!drained && convolver->on_gpu)
    judge_late_gpu(convolver, &call);
  return drained;
}

void convolver_clear(Convolver *convolver) {
  if (convolver_room(convolver) < convolver->grain)
    history_append(&convolver->history, NULL, 0, convolver_room(convolver));
  if (convolver_drain(convolver) && convolver->stage)
    convolver->stage->methods->clear(convolver->stage);
  history_clear(&convolver->history);
  if (convolver->cpu_head)
    cpu_head_clear(convolver->cpu_head);
  if (convolver->standby)
    cpu_head_clear(convolver->standby);
  convolver->gpu_head.written = 0;
  convolver->late_from = 0;
  atomic_store(&convolver->played, convolver_end(convolver));
}
