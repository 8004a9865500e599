// SPDX-License-Identifier: ISC
#include "stream/swap.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "stream/prime.h"

#define CALLS_HAVE_STOPPED_NS (250 * NS_PER_MS)
enum { PRIMING_ATTEMPTS = 3 };

LoadRequest engine_situate(const PinfoldEngine *engine, const LoadRequest *request) {
  LoadRequest situated = *request;
  census_situate(engine ? &engine->counted : &(CensusEntry){0}, &situated);
  situated.own_stages = engine ? atomic_load(&engine->gpu_stages) : 0;
  return situated;
}

void engine_count(PinfoldEngine *engine, const LoadRequest *request, double load_on_cpu,
                  const PinfoldPlan *plan) {
  const bool on_gpu = backend_is_gpu(plan->backend);
  const CensusEntry entry = {load_on_cpu, choice_saving(request), plan->gpu_load,
                             on_gpu ? request->settings.device : 0};
  if (census_enter(&engine->counted, entry))
    maintenance_wake_all();
}

void engine_report(PinfoldEngine *engine, const Choice *choice, const PinfoldPlan *plan) {
  engine->obstacle = choice->obstacle;
  pthread_mutex_lock(&engine->report_lock);
  engine->reported_plan = *plan;
  pthread_mutex_unlock(&engine->report_lock);
  engine->backend = plan->backend;
  engine->timing = plan->timing;
  engine->reported_health = choice->health;
  engine->latency = engine->newest->latency;
  engine->plans++;
}

bool engine_collect(PinfoldEngine *engine) {
  bool is_done = true;
  for (Convolver *old = atomic_exchange(&engine->stream.retired, NULL), *next; old; old = next) {
    next = old->next_retired;
    if (!convolver_is_idle(old)) {
      stream_retire(&engine->stream, old);
      is_done = false;
      continue;
    }
    const bool frees_stage = old->state->on_gpu && old->state->references == 1;
    convolver_free(old);
    engine->gpu_stages -= frees_stage;
  }
  return is_done;
}

/// Before the offer, so that whoever hears the convolver also sees it reported.
static void make_newest(PinfoldEngine *engine, Convolver *convolver, const Choice *choice) {
  engine->newest = convolver;
  engine->stream.late = convolver->late;
  engine_report(engine, choice, &convolver->plan);
}

/// Returns the convolver that is not needed: one that was still pending, or on failure this one.
static Convolver *prime_and_offer(PinfoldEngine *engine, Convolver *convolver, const Choice *choice,
                                  PinfoldStatus *status, PinfoldError *why) {
  Stream *stream = &engine->stream;
  Convolver *overtaken = stream_withdraw(stream);
  State *predecessor = overtaken ? engine->before_newest : engine->newest->state;
  engine->gpu_stages += convolver->state->on_gpu;
  *status = convolver_prime(convolver, predecessor, why);
  if (!*status) {
    engine->before_newest = predecessor;
    make_newest(engine, convolver, choice);
  }
  stream_offer(stream, *status ? overtaken : convolver);
  predecessor->write_limit = NO_LIMIT;
  return *status ? convolver : overtaken;
}

static void settle_in_place_of_call(Stream *stream, bool only_if_fresh) {
  if (!stream_seize(stream))
    return;
  Call call = call_begin(PINFOLD_LATE_WAIT, PINFOLD_PACE_UNKNOWN);
  if (stream->fresh || !only_if_fresh)
    stream_settle(stream, &call);
  stream_release(stream);
}

/// Takes over `convolver`. One that is still pending is dropped for it: the newest request wins.
static PinfoldStatus offer(PinfoldEngine *engine, Convolver *convolver, const Choice *choice,
                           PinfoldError *why) {
  Stream *stream = &engine->stream;
  PinfoldStatus status = PINFOLD_OK;
  Convolver *dropped = NULL;
  pthread_mutex_lock(&engine->swap_lock);
  if (convolver->state == engine->newest->state) {
    make_newest(engine, convolver, choice);
    dropped = stream_offer(stream, convolver);
    if (!dropped)
      engine->before_newest = convolver->state;
  } else {
    dropped = prime_and_offer(engine, convolver, choice, &status, why);
  }
  if (dropped)
    stream_retire(stream, dropped);
  // Were it left pending, a first call during the next load would find it withdrawn.
  if (stream->fresh)
    settle_in_place_of_call(stream, true);
  if (!engine_collect(engine))
    maintenance_wake(&stream->maintenance);
  pthread_mutex_unlock(&engine->swap_lock);
  return status;
}

static PinfoldStatus advise_on_size(const LoadRequest *request, PinfoldStatus status,
                                    PinfoldError *why) {
  if (why && request->dimensions.follow &&
      (status == PINFOLD_NO_MEMORY || status == PINFOLD_TOO_LARGE))
    error_format(why, "%s; --still-after or --precision compact makes a bank smaller",
                 why->message);
  return status;
}

PinfoldStatus engine_install(PinfoldEngine *engine, const PinfoldFilter *filter,
                             const LoadRequest *request, const Choice *choice, uint32_t least_reach,
                             PinfoldError *why) {
  const ConvolverRequest wanted = {.filter = filter,
                                   .choice = choice,
                                   .load = request,
                                   .steering = engine->steering,
                                   .outgoing = engine->newest,
                                   .least_reach = least_reach};
  PinfoldStatus status = memory_check(choice->plan.host_bytes, why);
  if (status)
    return advise_on_size(request, status, why);
  if (backend_is_gpu(choice->plan.backend)) {
    engine->used_gpu = choice->gpu;
    engine->used_device = request->settings.device;
  }
  for (int attempt = 1;; attempt++) {
    Convolver *convolver = NULL;
    status = convolver_new(&wanted, &convolver, why);
    if (status)
      return advise_on_size(request, status, why);
    convolver->overloads = choice->health == PINFOLD_HEALTH_FALLBACK &&
                           !choice_fits_live(choice, choice->load_on_cpu,
                                             engine_situate(engine, request).load_elsewhere);
    status = offer(engine, convolver, choice, why);
    if (!status)
      engine_count(engine, request, choice->load_on_cpu, &choice->plan);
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
  if (stream_is_settling(stream) && engine_has_stopped(engine))
    settle_in_place_of_call(stream, false);
  const bool is_settled = !stream_is_settling(stream);
  const bool is_collected = engine_collect(engine);
  pthread_mutex_unlock(&engine->swap_lock);
  return is_settled && is_collected;
}
