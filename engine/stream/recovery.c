// SPDX-License-Identifier: ISC
#include "stream/recovery.h"

#include "base/clock.h"
#include "stream/rescue.h"
#include "stream/swap.h"

#include <string.h>

#define BUSY_RETRY_NS (5 * NS_PER_MS)
#define HELD_GPU_POLL_NS (100 * NS_PER_MS)
// A host that closes a project frees its instances one by one, and the last need not move first.
#define LEAVE_GPU_AFTER_NS (2 * NS_PER_S)
#define FIRST_LEARNT_SLACK_MS 12.0F
#define MOST_LEARNT_SLACK_MS 48.0F

static void advise_restart(PinfoldEngine *engine) {
  static const char advice[] = "; restart the program to use the GPU again";
  pthread_mutex_lock(&engine->report_lock);
  char *reason = engine->reported_plan.reason;
  const size_t kept = MIN(strlen(reason), sizeof engine->reported_plan.reason - sizeof advice);
  memcpy(reason + kept, advice, sizeof advice);
  pthread_mutex_unlock(&engine->report_lock);
  engine->plans++;
}

static HealthEvent try_gpu(PinfoldEngine *engine) {
  const LoadRequest request = engine_situate(engine, &engine->request);
  Choice choice;
  if (choice_make(&request, &choice, NULL))
    return EVENT_REFUSED;
  if (!backend_is_gpu(choice.plan.backend))
    return EVENT_REFUSED;
  const PinfoldStatus status = engine_install(engine, engine->filter, &request, &choice, 0, NULL);
  return !status                         ? EVENT_RETURNED
         : status == PINFOLD_UNAVAILABLE ? EVENT_REFUSED_FOR_GOOD
                                         : EVENT_REFUSED;
}

static bool has_same_levels(const PinfoldPlan *a, const PinfoldPlan *b) {
  if (a->backend != b->backend || a->level_count != b->level_count)
    return false;
  for (uint32_t l = 0; l < a->level_count; l++) {
    const PinfoldLevel *x = &a->levels[l];
    const PinfoldLevel *y = &b->levels[l];
    if (x->executor != y->executor || x->partition != y->partition || x->offset != y->offset ||
        x->slack != y->slack)
      return false;
  }
  return true;
}

/// Moves to the plan for the changed request, if that is another. On failure the old one plays on.
static HealthEvent replan(PinfoldEngine *engine) {
  LoadRequest request = engine_situate(engine, &engine->request);
  request.own_stages = 0; // It keeps its executor, as a change would have to make way.
  engine->saw_gpu_wanted = request.wants_gpu;
  Choice choice;
  if (!engine->filter || choice_make(&request, &choice, NULL))
    return EVENT_NONE;
  if (has_same_levels(&choice.plan, &engine->newest->plan) ||
      engine_install(engine, engine->filter, &request, &choice, 0, NULL)) {
    engine_count(engine, &request, choice.load_on_cpu, &engine->newest->plan);
    return EVENT_NONE;
  }
  if (backend_is_gpu(choice.plan.backend))
    return EVENT_LOADED_ON_GPU;
  return choice.health == PINFOLD_HEALTH_OK ? EVENT_LOADED_ON_CPU : EVENT_FELL_BACK_FOR_GOOD;
}

static float least_gpu_slack_ms(const PinfoldEngine *engine) {
  const PinfoldPlan *plan = &engine->newest->plan;
  for (uint32_t l = 0; l < plan->level_count; l++)
    if (backend_is_gpu(plan->levels[l].executor))
      return 1e3F * (float)plan->levels[l].slack / (float)engine->rate;
  return 0;
}

static HealthEvent add_slack(PinfoldEngine *engine) {
  LoadRequest *request = &engine->request;
  const float had_ms = MAX(request->least_slack_ms, least_gpu_slack_ms(engine));
  if (request->settings.timing != PINFOLD_TIMING_AUTO || had_ms >= MOST_LEARNT_SLACK_MS)
    return EVENT_NONE;
  request->least_slack_ms = MIN(MAX(2 * had_ms, FIRST_LEARNT_SLACK_MS), MOST_LEARNT_SLACK_MS);
  return replan(engine);
}

static HealthEvent perform(PinfoldEngine *engine, HealthAction action) {
  switch (action) {
  case ACTION_RESCUE:
  case ACTION_RESCUE_LIVE:
    return rescue_to_cpu(engine, engine->newest->state->failure, action == ACTION_RESCUE_LIVE)
               ? EVENT_RESCUED
               : EVENT_NOT_RESCUED;
  case ACTION_CUT:
    if (engine->newest->overloads)
      (void)rescue_to_cpu(engine, engine->obstacle.message, true);
    return EVENT_NONE;
  case ACTION_TRY_GPU:
    return try_gpu(engine);
  case ACTION_ADVISE_RESTART:
    advise_restart(engine);
    return EVENT_NONE;
  case ACTION_ADD_SLACK:
    return add_slack(engine);
  case ACTION_REPLAN:
    return replan(engine);
  default:
    return EVENT_NONE;
  }
}

void engine_handle(PinfoldEngine *engine, HealthEvent event) {
  while (event != EVENT_NONE) {
    const HealthAction action = health_step(&engine->health, event, clock_now());
    engine->stream.is_stranded = engine->health.state == HEALTH_STRANDED;
    event = perform(engine, action);
  }
}

/// A stream that has stopped does not notice a fault, and its stage would keep every other engine
/// from returning to the GPU. Returns whether it may be such a stream.
static bool look_for_fault(PinfoldEngine *engine) {
  State *state = engine->newest->state;
  const char *fault = state->on_gpu && !state->failure ? stage_fault(state->stage) : NULL;
  if (fault && engine_has_stopped(engine)) {
    state->failure = fault;
    state->events |= 1U << (engine->request.settings.offline ? EVENT_FAILED : EVENT_FAILED_LIVE);
  }
  return fault != NULL;
}

static void handle_reports(PinfoldEngine *engine) {
  const uint32_t events = atomic_exchange(&engine->newest->state->events, 0);
  for (HealthEvent event = EVENT_FAILED; events >> event; event++)
    if (events >> event & 1)
      engine_handle(engine, event);
  if (atomic_exchange(&engine->block_changed, false)) {
    PinfoldSettings settings = engine->request.settings;
    settings.block = 0;
    if (!settings_complete(&settings, engine->block_hint, &settings, NULL)) {
      const bool is_news =
          !engine->request.knows_block || settings.block != engine->request.settings.block;
      engine->request.settings = settings;
      engine->request.knows_block = true;
      engine->request.finds_block = false;
      engine->longest_block = 0;
      if (is_news)
        engine_handle(engine, EVENT_BLOCK_CHANGED);
    }
  }
}

/// The old plan and the new give the same samples, so a fade would only hold up the next swap.
static void suit_calls(PinfoldEngine *engine) {
  PinfoldSettings *settings = &engine->request.settings;
  const float fade_ms = settings->fade_ms;
  if (engine->request.finds_block) {
    settings->block = offline_block(&engine->request.dimensions, engine->usual_call);
    settings->fade_ms = engine->stream.pending ? fade_ms : 0;
    engine_handle(engine, EVENT_BLOCK_CHANGED);
    settings->fade_ms = fade_ms;
  }
  engine->calls_changed = false;
}

/// Returns when to look again.
static int64_t follow_census(PinfoldEngine *engine) {
  const bool is_wanted = census_wants_gpu();
  if (engine->counted.saving == 0 || is_wanted == engine->saw_gpu_wanted) {
    engine->reconsider_at = 0;
    return INT64_MAX;
  }
  if (!engine->reconsider_at)
    engine->reconsider_at = clock_now() + (is_wanted ? 0 : LEAVE_GPU_AFTER_NS);
  if (clock_now() < engine->reconsider_at)
    return engine->reconsider_at;
  engine->saw_gpu_wanted = is_wanted;
  engine_handle(engine, EVENT_CENSUS_CHANGED);
  return INT64_MAX;
}

/// A stream that has stopped ends no fade, and would keep the card that it has left. Returns
/// whether it is still to be released.
static bool release_gpu(PinfoldEngine *engine) {
  if (!engine->used_gpu || engine->newest->state->on_gpu)
    return false;
  if (!engine_try_to_settle(engine))
    return true;
  if (engine->health.state != HEALTH_AWAITING_GPU) {
    engine->used_gpu->release_device(engine->used_device);
    engine->used_gpu = NULL;
  }
  return false;
}

int64_t engine_maintain(void *context) {
  PinfoldEngine *engine = context;
  if (pthread_mutex_trylock(&engine->swap_lock) != 0)
    return clock_now() + BUSY_RETRY_NS;
  const bool is_collected = engine_collect(engine);
  pthread_mutex_unlock(&engine->swap_lock);
  if (pthread_mutex_trylock(&engine->load_lock) != 0)
    return clock_now() + BUSY_RETRY_NS;

  const Health *health = &engine->health;
  const bool has_fault = look_for_fault(engine);
  handle_reports(engine);
  if (engine->calls_changed)
    suit_calls(engine);
  if (health->state == HEALTH_AWAITING_GPU && clock_now() >= health->retry_at)
    engine_handle(engine, EVENT_RETRY_DUE);
  int64_t again = follow_census(engine);
  if (health->state == HEALTH_AWAITING_GPU)
    again = MIN(again, health->retry_at);
  const bool holds_gpu = release_gpu(engine) || (has_fault && health->state == HEALTH_ON_GPU);
  pthread_mutex_unlock(&engine->load_lock);
  if (holds_gpu || !is_collected)
    again = clock_now() + (is_collected ? HELD_GPU_POLL_NS : BUSY_RETRY_NS);
  return again;
}
