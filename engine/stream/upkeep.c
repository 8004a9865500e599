// SPDX-License-Identifier: ISC
// What the steward does for an engine: freeing old convolvers, and making new plans when the GPU
// fails, comes back or keeps being late, or when the period changes.
#include "base/clock.h"
#include "base/numbers.h"
#include "stream/engine.h"
#include "stream/rescue.h"

#include <string.h>

#define BUSY_RETRY_NS (5 * NS_PER_MS)
#define FAILED_GPU_POLL_NS (100 * NS_PER_MS)
#define FIRST_GPU_RETRY_NS NS_PER_S
#define LONGEST_GPU_RETRY_NS (60 * NS_PER_S)
#define FIRST_LEARNT_SLACK_MS 12.0F
#define MOST_LEARNT_SLACK_MS 48.0F

static void schedule_gpu_retry(Loaded *loaded) {
  loaded->retry_pause_ns =
      MIN(MAX(2 * loaded->retry_pause_ns, FIRST_GPU_RETRY_NS), LONGEST_GPU_RETRY_NS);
  loaded->retry_gpu_at = clock_now() + loaded->retry_pause_ns;
}

static void leave_failed_gpu(PinfoldEngine *engine) {
  Convolver *failed = engine->newest;
  if (rescue_to_cpu(engine, atomic_load(&failed->failure), atomic_load(&failed->failed_live)))
    schedule_gpu_retry(&engine->loaded);
  else
    atomic_store(&failed->hopeless, true);
}

/// A stream that has stopped does not notice a fault, and its stage would keep every other engine
/// from returning to the GPU. Returns whether the engine still holds on to a failed one.
static bool let_go_of_failed_gpu(PinfoldEngine *engine) {
  Convolver *newest = engine->newest;
  const char *fault = newest->on_gpu ? stage_fault(newest->stage) : NULL;
  if (fault && !atomic_load(&newest->failure) && engine_has_stopped(engine)) {
    atomic_store(&newest->failed_live, !engine->loaded.wish.settings.offline);
    atomic_store(&newest->failure, fault);
  }
  if (atomic_load(&newest->failure) && !atomic_load(&newest->hopeless))
    leave_failed_gpu(engine);
  else if (fault)
    return !atomic_load(&newest->hopeless);
  return engine->loaded.retry_gpu_at && !engine_try_to_settle(engine);
}

static void cut_to_fit(PinfoldEngine *engine) {
  char cause[sizeof engine->newest->plan.reason];
  memcpy(cause, engine->newest->plan.reason, sizeof cause);
  const char *colon = strstr(cause, ": "); // What follows the back end's name.
  (void)rescue_to_cpu(engine, colon ? colon + 2 : cause, true);
}

static void tell_of_restart(PinfoldEngine *engine) {
  static const char advice[] = "; restart the program to use the GPU again";
  pthread_mutex_lock(&engine->report_lock);
  char *reason = engine->reported_plan.reason;
  const size_t kept = MIN(strlen(reason), sizeof engine->reported_plan.reason - sizeof advice);
  memcpy(reason + kept, advice, sizeof advice);
  pthread_mutex_unlock(&engine->report_lock);
  engine->plans++;
}

static void return_to_gpu(PinfoldEngine *engine) {
  Loaded *loaded = &engine->loaded;
  const Wish wish = engine_situate(engine, &loaded->wish);
  Choice choice;
  PinfoldStatus status = choice_make(&wish, &choice, NULL);
  if (!status && backend_is_gpu(choice.plan.backend))
    status = engine_install(engine, loaded->filter, &wish, &choice, 0, NULL);
  else
    status = PINFOLD_DEVICE_FAILED;
  loaded->retry_gpu_at = 0;
  if (status == PINFOLD_UNAVAILABLE)
    tell_of_restart(engine);
  else if (status)
    schedule_gpu_retry(loaded);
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

/// Moves to the plan for a changed wish, if that is another one. On failure the old one plays on.
static void replan(PinfoldEngine *engine, const Wish *changed) {
  engine->loaded.wish = *changed;
  const Wish wish = engine_situate(engine, changed);
  Choice choice;
  if (engine->loaded.filter && !engine->loaded.retry_gpu_at && !choice_make(&wish, &choice, NULL) &&
      !has_same_levels(&choice.plan, &engine->newest->plan))
    (void)engine_install(engine, engine->loaded.filter, &wish, &choice, 0, NULL);
}

static float least_gpu_slack_ms(const PinfoldEngine *engine) {
  const PinfoldPlan *plan = &engine->newest->plan;
  for (uint32_t l = 0; l < plan->level_count; l++)
    if (backend_is_gpu(plan->levels[l].executor))
      return 1e3F * (float)plan->levels[l].slack / (float)engine->rate;
  return 0;
}

static void add_slack(PinfoldEngine *engine) {
  Wish wish = engine->loaded.wish;
  const float had_ms = MAX(wish.least_slack_ms, least_gpu_slack_ms(engine));
  if (wish.settings.timing != PINFOLD_TIMING_AUTO || had_ms >= MOST_LEARNT_SLACK_MS)
    return;
  wish.least_slack_ms = MIN(MAX(2 * had_ms, FIRST_LEARNT_SLACK_MS), MOST_LEARNT_SLACK_MS);
  replan(engine, &wish);
}

static void follow_block(PinfoldEngine *engine) {
  Wish wish = engine->loaded.wish;
  wish.settings.block = 0;
  if (!settings_complete(&wish.settings, engine->block_hint, &wish.settings, NULL))
    replan(engine, &wish);
}

int64_t engine_tend(void *context) {
  PinfoldEngine *engine = context;
  if (pthread_mutex_trylock(&engine->swap_lock) != 0)
    return clock_now() + BUSY_RETRY_NS;
  stream_collect(&engine->stream);
  pthread_mutex_unlock(&engine->swap_lock);
  if (pthread_mutex_trylock(&engine->load_lock) != 0)
    return clock_now() + BUSY_RETRY_NS;

  const Loaded *loaded = &engine->loaded;
  const bool holds_failed_gpu = let_go_of_failed_gpu(engine);
  if (engine->awaits_gpu)
    schedule_gpu_retry(&engine->loaded);
  engine->awaits_gpu = false;
  if (atomic_exchange(&engine->newest->wants_cut, false))
    cut_to_fit(engine);
  if (atomic_exchange(&engine->newest->wants_slack, false))
    add_slack(engine);
  if (atomic_exchange(&engine->block_changed, false))
    follow_block(engine);
  if (loaded->retry_gpu_at && clock_now() >= loaded->retry_gpu_at)
    return_to_gpu(engine);
  const int64_t again = holds_failed_gpu       ? clock_now() + FAILED_GPU_POLL_NS
                        : loaded->retry_gpu_at ? loaded->retry_gpu_at
                                               : INT64_MAX;
  pthread_mutex_unlock(&engine->load_lock);
  return again;
}
