// SPDX-License-Identifier: ISC
#include "stream/convolver.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/samples.h"

#include <math.h>

enum { DEFAULT_LIVE_TIMEOUT_MS = 250 };
#define IDLE_POLL_NS (100 * NS_PER_US)
#define LEAST_GIVE_UP_NS (2 * NS_PER_S)
// What a pause between two askings counts for at most, as the process may have been stopped.
#define LONGEST_COUNTED_NS (100 * NS_PER_MS)

/// The stage's lanes count a GPU's head, which a state and a convolver keep apart.
static LaneOutput *output_of(Convolver *convolver, uint32_t lane) {
  const bool has_head = convolver->state->has_gpu_head;
  return has_head && lane == 0 ? &convolver->head : &convolver->lanes[lane - has_head];
}

static PinfoldStatus make_targets(Convolver *convolver, PinfoldError *why) {
  const State *state = convolver->state;
  const PreparedFilter *prepared = convolver->prepared;
  const PinfoldStatus status =
      state->executor->targets_new(state->stage, prepared->spectra, &convolver->targets, why);
  if (status)
    return status;
  for (uint32_t l = 0; l < state->layout.lane_count; l++) {
    const SpectraTable *table = &prepared->tables[prepared->first_lane + l];
    *output_of(convolver, l) = (LaneOutput){
        .results = convolver->targets->lanes[l].results,
        .channels = table->output_count < convolver->outputs ? table->outputs : NULL,
        .channel_count = table->output_count,
        .target = convolver->targets->lanes[l].name,
        .fader = convolver->follower ? follower_fader(convolver->follower, prepared->first_lane + l)
                                     : NULL};
  }
  if (state->on_gpu) {
    convolver->plan.device_bytes = state->stage->device_bytes + prepared->spectra->device_bytes;
    convolver->plan.host_bytes += state->stage->mapped_bytes + prepared->spectra->mapped_bytes +
                                  convolver->targets->mapped_bytes;
  }
  return PINFOLD_OK;
}

/// Silence keeps the routes of the filter before it, which may have been a slice.
static DryMatch dry_match_of(const ConvolverRequest *request) {
  if (request->filter)
    return request->filter->dry;
  const DryMatch before = request->outgoing ? request->outgoing->dry->match : (DryMatch){0};
  return (DryMatch){.first_output = before.first_output, .all_outputs = before.all_outputs};
}

static PinfoldStatus build(Convolver *convolver, const ConvolverRequest *request,
                           PinfoldError *why) {
  const Convolver *outgoing = request->outgoing;
  const PinfoldSettings *settings = &request->load->settings;
  const bool would_free = outgoing && outgoing->state->on_gpu &&
                          outgoing->prepared->references == 1 &&
                          outgoing->state->layout.device == settings->device;
  const DryMatch dry = dry_match_of(request);
  convolver->dry =
      dry_path_new(request->choice->request.dimensions.inputs,
                   convolver->outputs / (uint32_t)__builtin_popcount(convolver->layers), &dry);
  if (!convolver->dry)
    return FAIL_NO_MEMORY(why);
  // The stream must not sleep before the dry signal has died away too.
  const uint32_t dry_reach = dry.lag.ringing || request->load->filter_latency
                                 ? convolver->latency + dry.lag.delay + dry.lag.ringing
                                 : 0;
  PinfoldStatus status =
      prepared_begin(request->filter, request->choice, settings, &convolver->prepared, why);
  if (!status)
    status = state_for(convolver->prepared, &convolver->plan, settings,
                       MAX(request->least_reach, dry_reach), outgoing ? outgoing->state : NULL,
                       &convolver->state, why);
  if (!status)
    status = prepared_complete(&convolver->prepared, convolver->state->stage, settings,
                               outgoing ? outgoing->prepared : NULL, would_free, why);
  if (status)
    return status;
  const PreparedFilter *prepared = convolver->prepared;
  if (prepared->table_count && prepared->tables[0].rows &&
      !(convolver->follower =
            follower_new(request->filter->map, prepared, &convolver->plan, request->steering)))
    return FAIL_NO_MEMORY(why);
  if (prepared->head) {
    status = cpu_head_new(prepared->head, &convolver->state->history, &convolver->cpu_head, why);
    if (!status)
      convolver->footprint = cpu_head_footprint(convolver->cpu_head);
    convolver->cpu_head_is_whole = prepared->tables[0].output_count == convolver->outputs;
  }
  convolver->covered_lanes = prepared->standby.covered_lanes;
  convolver->standby_is_exact = prepared->standby.is_exact;
  if (!status && prepared->standby.part_count)
    status = standby_new(&prepared->standby, &convolver->state->history, convolver->outputs,
                         &convolver->standby, why);
  return status || !prepared->spectra ? status : make_targets(convolver, why);
}

PinfoldStatus convolver_new(const ConvolverRequest *request, Convolver **convolver,
                            PinfoldError *why) {
  static _Atomic uint64_t made_so_far;
  const Dimensions *dimensions = &request->choice->request.dimensions;
  const LoadRequest *load = request->load;
  const PinfoldSettings *settings = &load->settings;
  Convolver *made = touched_new(sizeof *made);
  *convolver = NULL;
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->plan = request->choice->plan;
  made->outputs = dimensions->outputs;
  made->layers = (uint8_t)load->layering.present;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    made->wanted_levels[l] = load->layering.levels[l];
    made->levels[l] = glide_at(load->layering.levels[l]);
  }
  made->latency = made->plan.latency + load->filter_latency;
  made->block = made->plan.block;
  made->late = settings->late;
  made->serial = ++made_so_far;
  made->fade_frames = (uint32_t)fmax(round((double)settings->fade_ms * dimensions->rate / 1000), 1);
  made->live_timeout_ns =
      (settings->timeout_ms ? settings->timeout_ms : DEFAULT_LIVE_TIMEOUT_MS) * NS_PER_MS;
  const PinfoldStatus status = build(made, request, why);
  if (status)
    convolver_free(made);
  else
    *convolver = made;
  return status;
}

/// It touches no driver, as the audio thread may be running the state for another filter.
static uint32_t count_jobs_left(Convolver *convolver) {
  const State *state = convolver->state;
  uint32_t count = 0;
  for (uint32_t l = 0; l < state->layout.lane_count; l++) {
    const Lane *lane = &state->stage->lanes[l];
    const LaneOutput *output = output_of(convolver, l);
    const int32_t left = (int32_t)(output->last_job - atomic_load(lane->completed));
    if (!output->has_jobs || left <= 0)
      continue;
    count += (uint32_t)left;
    if (state->references == 1 && state->layout.lanes[l].offset)
      atomic_store(lane->first_audible, UINT64_MAX);
  }
  return count;
}

bool convolver_is_idle(Convolver *convolver) {
  const State *state = convolver->state;
  const uint32_t left = convolver->targets ? count_jobs_left(convolver) : 0;
  if (left == 0)
    return true;
  const int64_t now = clock_now();
  const int64_t pause_ns = MIN(now - convolver->asked_at, LONGEST_COUNTED_NS);
  convolver->stood_still_ns =
      left == convolver->jobs_left ? convolver->stood_still_ns + pause_ns : 0;
  convolver->jobs_left = left;
  convolver->asked_at = now;
  if (state->executor->give_up &&
      convolver->stood_still_ns > MAX(convolver->live_timeout_ns, LEAST_GIVE_UP_NS))
    state->executor->give_up(state->stage);
  return stage_fault(state->stage) != NULL;
}

void convolver_free(Convolver *convolver) {
  if (!convolver)
    return;
  while (!convolver_is_idle(convolver))
    clock_nap(IDLE_POLL_NS);
  if (convolver->targets)
    convolver->state->executor->targets_free(convolver->state->stage, convolver->targets);
  follower_free(convolver->follower);
  cpu_head_free(convolver->cpu_head);
  standby_free(convolver->standby);
  free(convolver->dry);
  prepared_unref(convolver->prepared);
  state_unref(convolver->state);
  free(convolver);
}

void convolver_attach(Convolver *convolver, const Convolver *sounding) {
  State *state = convolver->state;
  const bool is_second = sounding && sounding->state == state;
  if (convolver->follower)
    follower_steer(convolver->follower);
  for (uint32_t l = 0; l < state->lane_count; l++) {
    state->lanes[l].outputs[1] = NULL;
    state->lanes[l].outputs[is_second] = &convolver->lanes[l];
  }
}

void convolver_forget(Convolver *convolver) {
  state_forget(convolver->state);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    convolver->levels[l] = glide_at(convolver->wanted_levels[l]);
  if (convolver->follower)
    follower_skip(convolver->follower);
  if (convolver->cpu_head)
    cpu_head_clear(convolver->cpu_head);
  if (convolver->standby)
    standby_clear(convolver->standby);
}

void convolver_follow(Convolver *convolver, const State *predecessor, uint64_t end) {
  State *state = convolver->state;
  const uint64_t begin = predecessor->history.begin;
  // The predecessor has been reset since.
  if (begin >= state->followed) {
    convolver_forget(convolver);
    state->followed = begin;
  }
  if (end > state->followed) {
    history_copy(&state->history, &predecessor->history, state->followed, end - state->followed);
    state->followed = end;
  }
  state_publish_position(state);
  state_skip_to_end(state);
  state_feed(state, state->history.capacity);
}
