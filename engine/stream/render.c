// SPDX-License-Identifier: ISC
#include "stream/render.h"

#include "base/clock.h"
#include "base/hot.h"
#include "base/samples.h"
#include "stream/health.h"

// An input ring that has fallen behind is caught up over several calls.
enum { CATCH_UP_FRAMES = 2048, GRAINS_IN_LONG_JOB = 4 };

static const char stalled[] = "the GPU stopped answering";

/// Waits for a block's result, also one that is held back because the input ring is full.
static bool await_block(Convolver *convolver, uint32_t lane, uint64_t block, Call *call) {
  LaneDriver *driver = &convolver->state->lanes[lane];
  LaneOutput *output = &convolver->lanes[lane];
  while (block >= driver->next_block)
    if (call_drops(call) || !state_feed_on(convolver->state, call))
      return false;
  const bool can_stand_in = lane < convolver->covered_lanes && convolver->standby_is_exact;
  uint32_t job = 0;
  return block < output->next && (!lane_find_job(driver, output, block, &job) ||
                                  lane_await(driver, job, can_stand_in, call));
}

/// Waits for a lane's part of the chunk from `frame`.
HOT static bool await_lane(Convolver *convolver, uint32_t lane, uint64_t frame, Call *call) {
  LaneDriver *driver = &convolver->state->lanes[lane];
  const uint64_t end = state_end(convolver->state);
  const uint64_t first = MAX(frame, lane_first_frame(driver));
  const uint64_t last_block = lane_block_at(driver, end - 1);
  // The other filter of a fade may have missed this chunk, and let the executor skip it.
  if (first >= end || (lane_block_at(driver, first) >= driver->audible &&
                       (last_block < convolver->lanes[lane].ready ||
                        await_block(convolver, lane, last_block, call))))
    return true;
  lane_skip_to(driver, end);
  return false;
}

/// NULL unless the filter is a bank.
static const Transition *head_transition(const Convolver *convolver, uint64_t frame) {
  if (!convolver->follower)
    return NULL;
  return fader_advance(follower_fader(convolver->follower, 0),
                       frame >> log2_of(convolver->state->grain));
}

static bool request_gpu_head(Convolver *convolver, Call *call) {
  State *state = convolver->state;
  LaneDriver *head = &state->head;
  // The last request was given up, so a call that has a standby does not wait for it again.
  if (!lane_has(head, head->submitted) &&
      ((convolver->standby_is_exact && call_is_live(call)) || !lane_await_all(head, call)))
    return false;
  feed_window(&state->window, &state->history);
  lane_submit_head(head, &convolver->head, convolver->serial,
                   head_transition(convolver, state_end(state) - 1));
  return true;
}

static void add_standby(Convolver *convolver, uint64_t frame, uint32_t frames, float *const *out) {
  const State *state = convolver->state;
  if (!convolver->follower || state->has_gpu_head)
    standby_add(convolver->standby, 0, head_transition(convolver, frame), frame, frames, out);
  if (!convolver->follower || !convolver->covered_lanes)
    return;
  // After a change of period, a lane's blocks may no longer begin where the chunks do.
  const LaneDriver *lane = state->lanes;
  float *rest[PINFOLD_MAX_CHANNELS];
  for (uint32_t done = 0, run; done < frames; done += run) {
    const uint64_t at = frame + done, block = lane_block_at(lane, at);
    run = (uint32_t)MIN(frames - done, ((block + 1) << lane->shift) + lane->offset - at);
    for (uint32_t c = 0; c < convolver->outputs; c++)
      rest[c] = out[c] + done;
    standby_add(convolver->standby, state->has_gpu_head,
                lane_transition(lane, convolver->lanes, block), at, run, rest);
  }
}

typedef enum { ON_TIME, STOOD_IN, MISSED } Outcome;

/// Adds the GPU's head and the lanes that the standby covers, or the standby in place of them all.
static Outcome add_covered(Convolver *convolver, bool requested, uint32_t frames, float *const *out,
                           Call *call) {
  State *state = convolver->state;
  const uint64_t frame = state_end(state) - frames;
  LaneDriver *head = &state->head;
  bool on_time = requested || !state->has_gpu_head;
  for (uint32_t l = 0; l < convolver->covered_lanes; l++) {
    on_time = on_time && await_lane(convolver, l, frame, call);
    if (!on_time)
      lane_skip_to(&state->lanes[l], frame + frames);
  }
  if (state->has_gpu_head)
    on_time = on_time && lane_await(head, head->submitted - 1, convolver->standby_is_exact, call);
  if (!on_time) {
    if (convolver->standby)
      add_standby(convolver, frame, frames, out);
    return convolver->standby_is_exact ? STOOD_IN : MISSED;
  }
  if (state->has_gpu_head)
    lane_collect(head, &convolver->head, frame, frames, out);
  for (uint32_t l = 0; l < convolver->covered_lanes; l++)
    lane_collect(&state->lanes[l], &convolver->lanes[l], frame, frames, out);
  return ON_TIME;
}

static const char *gpu_failure(const State *state) {
  const char *fault = stage_fault(state->stage);
  bool timed_out = state->head.timed_out;
  for (uint32_t l = 0; l < state->lane_count; l++)
    timed_out = timed_out || state->lanes[l].timed_out;
  return fault ? fault : timed_out ? stalled : NULL;
}

/// A GPU that stays late has failed, unless it still works and nothing is lost. It takes both the
/// clock and the stream to say so, as either may leap: a process is stopped, a host runs flat out.
static bool has_been_late_too_long(const Convolver *convolver, Outcome outcome) {
  State *state = convolver->state;
  const uint32_t jobs = state->has_gpu_head ? state->head.completed : state->lanes[0].completed;
  if (!state->late_from || (outcome == STOOD_IN && jobs != state->jobs_by_then)) {
    state->late_from = state_end(state);
    state->late_from_ns = clock_now();
    state->jobs_by_then = jobs;
  }
  const uint64_t frames = state_end(state) - state->late_from;
  if (frames > plan_history_margin(state->rate) / 2)
    return true;
  return (int64_t)frames * NS_PER_S / state->rate > convolver->live_timeout_ns &&
         clock_now() - state->late_from_ns > convolver->live_timeout_ns;
}

__attribute__((cold)) static void judge_late_gpu(Convolver *convolver, Outcome outcome,
                                                 Call *call) {
  State *state = convolver->state;
  const char *failure = gpu_failure(state);
  if (!failure && has_been_late_too_long(convolver, outcome))
    failure = stalled;
  if (failure) {
    state->failure = failure;
    state->events |= 1U << (call_is_live(call) ? EVENT_FAILED_LIVE : EVENT_FAILED);
  }
}

HOT static void write_cpu_head(Convolver *convolver, uint64_t frame, uint32_t frames,
                               float *const *out) {
  if (!convolver->cpu_head_is_whole)
    for (uint32_t c = 0; c < convolver->outputs; c++)
      samples_clear(out[c], frames);
  if (convolver->cpu_head && convolver->follower)
    cpu_head_select(convolver->cpu_head, head_transition(convolver, frame));
  if (convolver->cpu_head)
    cpu_head_process(convolver->cpu_head, frame, frames, out);
}

static void prefetch_rings(const Convolver *convolver, uint64_t frame, uint32_t frames) {
  const State *state = convolver->state;
  if (state->input.samples)
    feed_prefetch(&state->input, &state->history, state->fed, frames);
  for (uint32_t l = 0; l < state->lane_count; l++)
    lane_prefetch(&state->lanes[l], &convolver->lanes[l], frame, frames);
}

HOT void convolver_prefetch_fields(const Convolver *convolver, const State *state) {
  enum { USUAL_LANES = 2 };
  bytes_prefetch(state, offsetof(State, lanes) + offsetof(LaneDriver, stage));
  bytes_prefetch(convolver, offsetof(Convolver, lanes) + USUAL_LANES * sizeof(LaneOutput));
  bytes_prefetch(&state->lanes[USUAL_LANES - 1], offsetof(LaneDriver, partitions));
}

HOT void convolver_prefetch(const Convolver *convolver, uint32_t frames) {
  const State *state = convolver->state;
  const HeadFootprint *head = &convolver->footprint;
  samples_prefetch(history_at(&state->history, state_end(state)), frames);
  if (head->state) {
    bytes_prefetch(head->state, head->state_bytes);
    bytes_prefetch(head->filter, head->filter_bytes);
  }
  // With a head on the GPU, there is time for this once the request is out.
  if (state->on_gpu && !state->has_gpu_head)
    prefetch_rings(convolver, state_end(state), frames);
}

HOT void convolver_render(Convolver *convolver, uint32_t frames, float *const *out, Call *call) {
  State *state = convolver->state;
  const uint64_t frame = state_end(state) - frames;
  if (convolver->follower)
    follower_steer(convolver->follower);
  if (state_has_failed(state)) {
    write_cpu_head(convolver, frame, frames, out);
    if (convolver->standby)
      add_standby(convolver, frame, frames, out);
    call->missed = true;
    return;
  }

  // The head goes out first and comes back last: all else happens while the GPU works on it.
  const bool requested = state->has_gpu_head && request_gpu_head(convolver, call);
  if (state->has_gpu_head || !state->on_gpu)
    prefetch_rings(convolver, frame, frames);
  state_feed(state, frames + CATCH_UP_FRAMES);
  write_cpu_head(convolver, frame, frames, out);

  Outcome outcome = ON_TIME;
  for (uint32_t l = state->lane_count; l-- > convolver->covered_lanes;) {
    if (await_lane(convolver, l, frame, call))
      lane_collect(&state->lanes[l], &convolver->lanes[l], frame, frames, out);
    else
      outcome = MISSED;
  }
  if (state->has_gpu_head || convolver->covered_lanes) {
    const Outcome covered = add_covered(convolver, requested, frames, out, call);
    outcome = MAX(outcome, covered);
  }

  call->missed = call->missed || outcome == MISSED;
  if (outcome == ON_TIME) {
    state->late_from = 0;
  } else if (state->on_gpu) {
    call->strained = true;
    judge_late_gpu(convolver, outcome, call);
  }
}

static bool catch_up_lane(Convolver *convolver, uint32_t lane, bool may_lag, Call *call) {
  const State *state = convolver->state;
  LaneDriver *driver = &convolver->state->lanes[lane];
  LaneOutput *output = &convolver->lanes[lane];
  const bool goes_singly = may_lag && 1U << driver->shift >= GRAINS_IN_LONG_JOB * state->grain;
  while (
      !lane_replay(driver, output, goes_singly ? lane_has(driver, driver->submitted) : UINT32_MAX))
    if (may_lag || call_is_live(call) || !lane_await_all(driver, call))
      return false;
  const uint64_t block = lane_block_at(driver, state_end(state));
  uint32_t job = 0;
  // A block whose input has yet to come cannot be ahead for the other filter either.
  return block < driver->audible || block >= state_end(state) >> driver->shift ||
         (block < output->next && !lane_find_job(driver, output, block, &job));
}

bool convolver_catch_up(Convolver *convolver, bool may_lag, Call *call) {
  State *state = convolver->state;
  if (state_has_failed(state))
    return true;
  if (convolver->follower)
    follower_steer(convolver->follower);
  state_skip_to_end(state);
  bool is_ready = true;
  for (uint32_t l = 0; l < state->lane_count; l++)
    is_ready = catch_up_lane(convolver, l, may_lag, call) && is_ready;
  return is_ready;
}

bool convolver_drain(Convolver *convolver) {
  State *state = convolver->state;
  Call call = call_begin(PINFOLD_LATE_WAIT, PINFOLD_PACE_UNKNOWN);
  for (bool is_drained = false; !is_drained;) {
    if (!state_feed_on(state, &call)) {
      if (state->on_gpu)
        judge_late_gpu(convolver, MISSED, &call);
      return false;
    }
    is_drained = state->fed == state_end(state);
    for (LaneDriver *driver = state->lanes; driver < state->lanes + state->lane_count; driver++)
      is_drained = is_drained && driver->next_block >= state->fed >> driver->shift &&
                   lane_has(driver, driver->submitted);
  }
  return true;
}
