// SPDX-License-Identifier: ISC
// Putting a new convolver in the place of an engine's old one.
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "stream/engine.h"
#include "stream/rescue.h"

#define POLL_NS NS_PER_MS
#define CALLS_HAVE_STOPPED_NS (250 * NS_PER_MS)
#define LOAD_UNITS_PER_CORE 1e9
enum { PRIMING_ATTEMPTS = 3 };

static _Atomic uint64_t process_load;

Wish engine_situate(const PinfoldEngine *engine, const Wish *wish) {
  Wish situated = *wish;
  const uint64_t own = engine ? engine->counted_load : 0;
  situated.load_elsewhere = (double)(atomic_load(&process_load) - own) / LOAD_UNITS_PER_CORE;
  situated.own_stages = engine ? atomic_load(&engine->stream.gpu_stages) : 0;
  return situated;
}

void engine_report(PinfoldEngine *engine, const Choice *choice, const PinfoldPlan *plan) {
  const uint64_t load = choice ? (uint64_t)(choice->load_on_cpu * LOAD_UNITS_PER_CORE) : 0;
  atomic_fetch_add(&process_load, load - engine->counted_load);
  engine->counted_load = load;
  if (!choice)
    return;
  pthread_mutex_lock(&engine->report_lock);
  engine->reported_plan = *plan;
  pthread_mutex_unlock(&engine->report_lock);
  engine->backend = plan->backend;
  engine->timing = plan->timing;
  engine->health = choice->health;
  engine->latency = plan->latency;
  engine->plans++;
}

/// Takes over `convolver`. One that is still pending is dropped for it: the newest request wins.
static PinfoldStatus offer(PinfoldEngine *engine, Convolver *convolver, const Choice *choice,
                           PinfoldError *why) {
  Stream *stream = &engine->stream;
  pthread_mutex_lock(&engine->swap_lock);
  Convolver *overtaken = stream_withdraw(stream);
  Convolver *predecessor = overtaken ? engine->before_newest : engine->newest;
  const PinfoldStatus status = convolver_prime(convolver, predecessor, why);
  if (status) {
    stream_offer(stream, overtaken);
  } else {
    engine->before_newest = predecessor;
    engine->newest = convolver;
    // Before the offer, so that whoever hears the convolver also sees it reported.
    engine_report(engine, choice, &convolver->plan);
    stream_offer(stream, convolver);
  }
  atomic_store(&predecessor->write_limit, NO_LIMIT);
  stream_discard(stream, status ? convolver : overtaken);
  // Were it left pending, a first call during the next load would find it withdrawn.
  if (stream->fresh && stream_seize(stream)) {
    if (stream->fresh)
      stream_settle(stream);
    stream_release(stream);
  }
  pthread_mutex_unlock(&engine->swap_lock);
  return status;
}

PinfoldStatus engine_install(PinfoldEngine *engine, const PinfoldFilter *filter, const Wish *wish,
                             const Choice *choice, uint32_t least_reach, PinfoldError *why) {
  const ConvolverRecipe recipe = {.filter = filter,
                                  .request = &choice->request,
                                  .plan = &choice->plan,
                                  .settings = &wish->settings,
                                  .gpu = choice->gpu,
                                  .least_reach = least_reach};
  PinfoldStatus status = memory_check(choice->plan.host_bytes, why);
  if (status)
    return status;
  for (int attempt = 1;; attempt++) {
    Convolver *convolver = NULL;
    status = convolver_new(&recipe, &convolver, why);
    if (status)
      return status;
    convolver->overloads =
        choice->health == PINFOLD_HEALTH_FALLBACK && !rescue_carries_live(engine, wish, choice);
    engine->stream.gpu_stages += convolver->on_gpu;
    status = offer(engine, convolver, choice, why);
    if (status != PINFOLD_BUSY || attempt == PRIMING_ATTEMPTS)
      return status;
  }
}

bool engine_has_stopped(PinfoldEngine *engine) {
  const uint64_t calls = atomic_load(&engine->stream.calls);
  if (calls != engine->calls_seen) {
    engine->calls_seen = calls;
    engine->stopped_at = clock_now() + CALLS_HAVE_STOPPED_NS;
  }
  return clock_now() > engine->stopped_at;
}

bool engine_try_to_settle(PinfoldEngine *engine) {
  Stream *stream = &engine->stream;
  pthread_mutex_lock(&engine->swap_lock);
  if (stream_is_settling(stream) && engine_has_stopped(engine) && stream_seize(stream)) {
    stream_settle(stream);
    stream_release(stream);
  }
  const bool is_settled = !stream_is_settling(stream);
  stream_collect(stream);
  pthread_mutex_unlock(&engine->swap_lock);
  return is_settled;
}

/// Moves the engine out of its own way: to the CPU if that is cheap and only the GPU is in the way,
/// else to silence. The input history is kept.
static PinfoldStatus stand_aside(PinfoldEngine *engine, const PinfoldFilter *filter,
                                 const Wish *wish, bool may_use_cpu, PinfoldError *why) {
  const double cheap_load = 0.25;
  const uint32_t reach = engine->newest->reach;
  Choice choice;
  choice_on_cpu(wish, &choice);
  choice_explain(&choice, "cpu: while the GPU is made ready");
  PinfoldStatus status = PINFOLD_NO_MEMORY;
  if (may_use_cpu && choice.load_on_cpu < cheap_load)
    status = engine_install(engine, filter, wish, &choice, reach, why);
  if (status) {
    choice_muted(wish, &choice);
    choice_explain(&choice, "muted: the old filter had to go to make room for the new one");
    status = engine_install(engine, NULL, wish, &choice, reach, why);
  }
  while (!status && !engine_try_to_settle(engine))
    clock_nap(POLL_NS);
  return status;
}

/// Whether the engine's own convolver may be why another could not be made.
static bool is_in_own_way(const PinfoldEngine *engine, const Choice *choice, PinfoldStatus status) {
  const bool needs_gpu = backend_is_gpu(choice->plan.backend);
  if (needs_gpu && (status == PINFOLD_BUSY || status == PINFOLD_NO_MEMORY) &&
      engine->stream.gpu_stages)
    return true;
  // Freeing a small filter would not help, and would cost the sound that is there.
  const uint64_t worth_freeing = UINT64_C(64) << 20;
  return status == PINFOLD_NO_MEMORY && engine->newest->plan.host_bytes > worth_freeing;
}

static PinfoldStatus choose_and_install(PinfoldEngine *engine, const PinfoldFilter *filter,
                                        const Wish *wish, Choice *choice, PinfoldError *why) {
  const Wish situated = engine_situate(engine, wish);
  const PinfoldStatus status = choice_make(&situated, choice, why);
  return status ? status : engine_install(engine, filter, wish, choice, 0, why);
}

static PinfoldStatus fall_back(PinfoldEngine *engine, const PinfoldFilter *filter, const Wish *wish,
                               const PinfoldError *cause, PinfoldError *why) {
  Choice choice;
  choice_on_cpu(wish, &choice);
  choice.health = PINFOLD_HEALTH_FALLBACK;
  choice_explain(&choice, "cpu: %s", cause->message);
  return engine_install(engine, filter, wish, &choice, 0, why);
}

PinfoldStatus engine_realise(PinfoldEngine *engine, const PinfoldFilter *filter, const Wish *wish,
                             PinfoldError *why) {
  Choice choice;
  PinfoldError cause = {""};
  PinfoldStatus status = choose_and_install(engine, filter, wish, &choice, &cause);
  const bool stood_aside =
      status && is_in_own_way(engine, &choice, status) &&
      !stand_aside(engine, engine->loaded.filter, &engine->loaded.wish,
                   engine->stream.gpu_stages && backend_is_gpu(choice.plan.backend), NULL);
  // A busy GPU may also mean that another engine has just started the other executor.
  if (stood_aside || status == PINFOLD_BUSY)
    status = choose_and_install(engine, filter, wish, &choice, &cause);

  const bool may_fall_back =
      wish->settings.fallback || wish->settings.backend == PINFOLD_BACKEND_AUTO;
  engine->awaits_gpu = false;
  if (status && backend_is_gpu(choice.plan.backend) && may_fall_back) {
    const bool may_pass = status == PINFOLD_DEVICE_FAILED || status == PINFOLD_NO_MEMORY;
    status = fall_back(engine, filter, wish, &cause, &cause);
    engine->awaits_gpu = may_pass && !status;
  }
  if (status && stood_aside)
    (void)choose_and_install(engine, engine->loaded.filter, &engine->loaded.wish, &choice, NULL);
  return status ? FAIL(why, status, "%s", cause.message) : PINFOLD_OK;
}
