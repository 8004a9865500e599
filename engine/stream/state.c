// SPDX-License-Identifier: ISC
#include "stream/state.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hot.h"
#include "base/samples.h"

enum {
  SILENT_GRAIN = 4096,
  DEFAULT_TIMEOUT_MS = 2000,
  CPU_TIMEOUT_MS = 60000, // Nothing could rescue the CPU, so it is given every chance.
};

static void lay_out(StateLayout *layout, const PreparedFilter *prepared, const PinfoldPlan *plan,
                    const PinfoldSettings *settings) {
  *layout = (StateLayout){.backend = plan->backend,
                          .device = prepared->key.device,
                          .block = plan->block,
                          .latency = plan->latency,
                          .timeout_ms = settings->timeout_ms,
                          .grain = plan->level_count ? plan->levels[0].partition : SILENT_GRAIN,
                          .largest_partition = plan_largest_partition(plan),
                          .lane_count = prepared->table_count - prepared->first_lane};
  for (uint32_t l = 0; l < layout->lane_count; l++)
    layout->lanes[l] = lane_geometry(&prepared->tables[prepared->first_lane + l]);
}

static PinfoldStatus make_stage(State *state, const PinfoldSettings *given, PinfoldError *why) {
  const StateLayout *layout = &state->layout;
  PinfoldSettings settings = *given;
  settings.backend = layout->backend;
  const StageRequest request = {.lanes = layout->lanes,
                                .lane_count = layout->lane_count,
                                .inputs = state->history.channels,
                                .rate = state->rate,
                                .history = &state->history,
                                .settings = &settings};
  const PinfoldStatus status = state->executor->stage_new(&request, &state->stage, why);
  if (status)
    return status;
  state->on_gpu = backend_is_gpu(layout->backend);
  state->has_gpu_head = layout->lanes[0].offset == 0;
  state->input = state->stage->input;
  state->window = (HeadWindow){.samples = state->stage->window, .geometry = layout->lanes};
  const uint32_t gpu_timeout_ms = layout->timeout_ms ? layout->timeout_ms : DEFAULT_TIMEOUT_MS;
  const int64_t timeout_ns = (state->on_gpu ? gpu_timeout_ms : CPU_TIMEOUT_MS) * NS_PER_MS;
  for (uint32_t l = 0; l < layout->lane_count; l++)
    *(layout->lanes[l].offset ? &state->lanes[state->lane_count++] : &state->head) =
        lane_driver(state->stage, l, &layout->lanes[l], state->rate, timeout_ns);
  return PINFOLD_OK;
}

static bool suits(const State *state, const StateLayout *layout, uint32_t reach) {
  // One that reaches further would be kept from sleep, and hold memory, for no reason.
  return state && state->reach == reach && memcmp(&state->layout, layout, sizeof *layout) == 0 &&
         !state_has_failed(state) && !(state->stage && stage_fault(state->stage));
}

PinfoldStatus state_for(const PreparedFilter *prepared, const PinfoldPlan *plan,
                        const PinfoldSettings *settings, uint32_t least_reach, State *candidate,
                        State **state, PinfoldError *why) {
  StateLayout layout;
  lay_out(&layout, prepared, plan, settings);
  const uint32_t reach = MAX(plan_reach(plan), least_reach);
  if (suits(candidate, &layout, reach)) {
    (*state = candidate)->references++;
    return PINFOLD_OK;
  }
  State *made = *state = touched_new(sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->grain = layout.grain;
  made->reach = reach;
  made->write_limit = NO_LIMIT;
  made->references = 1;
  made->rate = prepared->key.rate;
  made->executor = prepared->executor;
  made->layout = layout;
  const uint64_t frames = reach + plan_history_margin(made->rate) + layout.grain;
  const uint64_t capacity = round_up(frames, MAX(layout.largest_partition, SILENT_GRAIN));
  const PinfoldStatus status =
      history_init(&made->history, prepared->key.inputs, (uint32_t)capacity, why);
  return status || !layout.lane_count ? status : make_stage(made, settings, why);
}

void state_unref(State *state) {
  if (!state || --state->references > 0)
    return;
  if (state->stage)
    state->executor->stage_free(state->stage);
  history_free(&state->history);
  free(state);
}

/// `wanted`, or the first frame that would overwrite input of an unfinished job.
static uint64_t room_until(State *state, uint64_t wanted) {
  const uint64_t frames = ring_frames(&state->input);
  for (LaneDriver *driver = state->lanes; driver < state->lanes + state->lane_count; driver++) {
    // The counter is written across the bus, so it is read only when the old value will not do.
    if ((driver->transformed << driver->shift) + frames < wanted + (1U << driver->shift)) {
      lane_note_transformed(driver);
      wanted = MIN(wanted, ((driver->transformed - 1) << driver->shift) + frames);
    }
  }
  return wanted;
}

HOT void state_feed(State *state, uint64_t most) {
  uint64_t end = state_end(state);
  if (state->input.samples) {
    end = room_until(state, MIN(end, state->fed + most));
    feed_ring(&state->input, &state->history, state->fed, end);
  }
  state->fed = MAX(state->fed, end);
  for (LaneDriver *driver = state->lanes; driver < state->lanes + state->lane_count; driver++)
    lane_submit(driver, state->fed >> driver->shift);
}

bool state_feed_on(State *state, Call *call) {
  // Any lane may be the one in the way.
  for (uint32_t l = 0; l < state->lane_count; l++)
    if (!lane_await_all(&state->lanes[l], call))
      return false;
  state_feed(state, state->history.capacity);
  return true;
}

void state_skip_to_end(State *state) {
  const uint64_t begin = atomic_load_explicit(&state->history.begin, memory_order_relaxed);
  uint64_t needed = state_end(state);
  for (LaneDriver *driver = state->lanes; driver < state->lanes + state->lane_count; driver++) {
    lane_begin_at(driver, begin);
    lane_skip_to(driver, state_end(state));
    needed = MIN(needed, MAX((driver->next_block - 1) << driver->shift, driver->begin));
  }
  state->fed = MAX(state->fed, needed);
}

void state_forget(State *state) {
  if (state->history.begin == state_end(state) && state_room(state) == state->grain)
    return;
  if (state_room(state) < state->grain)
    history_append(&state->history, NULL, 0, state_room(state));
  // In this order, so that a primer never finds the position before the beginning twice.
  state_publish_position(state);
  state->history.begin = state_end(state);
  state->slept_at = 0;
  state->window.written = 0;
  state->late_from = 0;
  state_skip_to_end(state);
}
