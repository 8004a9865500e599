// SPDX-License-Identifier: ISC
#include "stream/load.h"

#include "base/clock.h"
#include "base/error.h"
#include "stream/swap.h"

#define POLL_NS NS_PER_MS
#define CHEAP_LOAD 0.25
// Freeing a smaller filter would not help, and would cost the sound that is there.
#define BYTES_WORTH_FREEING (UINT64_C(64) << 20)

/// Moves the engine out of its own way: to the CPU if that is cheap and only the GPU is in the way,
/// else to silence. The input history is kept.
static PinfoldStatus make_way(PinfoldEngine *engine, bool may_use_cpu) {
  const LoadRequest *request = &engine->request;
  const uint32_t reach = engine->newest->state->reach;
  Choice choice;
  choice_on_cpu(request, &choice);
  choice_explain(&choice, "cpu: while the GPU is made ready");
  PinfoldStatus status = PINFOLD_NO_MEMORY;
  if (may_use_cpu && choice.load_on_cpu < CHEAP_LOAD)
    status = engine_install(engine, engine->filter, request, &choice, reach, NULL);
  if (status) {
    choice_muted(request, &choice);
    choice_explain(&choice, "muted: the old filter had to go to make room for the new one");
    status = engine_install(engine, NULL, request, &choice, reach, NULL);
  }
  while (!status && !engine_try_to_settle(engine))
    clock_nap(POLL_NS);
  return status;
}

/// Whether the engine's own convolver may be why another could not be made.
static bool is_in_own_way(const PinfoldEngine *engine, const Choice *choice, PinfoldStatus status) {
  const bool needs_gpu = backend_is_gpu(choice->plan.backend);
  if (needs_gpu && (status == PINFOLD_BUSY || status == PINFOLD_NO_MEMORY) && engine->gpu_stages)
    return true;
  return status == PINFOLD_NO_MEMORY && engine->newest->plan.host_bytes > BYTES_WORTH_FREEING;
}

static PinfoldStatus choose_and_install(PinfoldEngine *engine, const PinfoldFilter *filter,
                                        const LoadRequest *request, Choice *choice,
                                        PinfoldError *why) {
  const LoadRequest situated = engine_situate(engine, request);
  engine->saw_gpu_wanted = situated.wants_gpu;
  const PinfoldStatus status = choice_make(&situated, choice, why);
  return status ? status : engine_install(engine, filter, request, choice, 0, why);
}

static HealthEvent event_of(const Choice *choice) {
  if (backend_is_gpu(choice->plan.backend))
    return EVENT_LOADED_ON_GPU;
  return choice->health == PINFOLD_HEALTH_OK ? EVENT_LOADED_ON_CPU : EVENT_FELL_BACK_FOR_GOOD;
}

PinfoldStatus engine_load(PinfoldEngine *engine, const PinfoldFilter *filter,
                          const LoadRequest *request, HealthEvent *event, PinfoldError *why) {
  Choice choice;
  PinfoldError cause = {""};
  PinfoldStatus status = choose_and_install(engine, filter, request, &choice, &cause);
  const bool made_way =
      status && is_in_own_way(engine, &choice, status) &&
      !make_way(engine, engine->gpu_stages && backend_is_gpu(choice.plan.backend));
  // A busy GPU may also mean that another engine or process has just started an executor.
  if (made_way || status == PINFOLD_BUSY)
    status = choose_and_install(engine, filter, request, &choice, &cause);
  *event = status ? EVENT_NONE : event_of(&choice);

  const bool may_fall_back =
      request->settings.fallback || request->settings.backend == PINFOLD_BACKEND_AUTO;
  if (status && backend_is_gpu(choice.plan.backend) && may_fall_back) {
    const bool may_pass = status == PINFOLD_DEVICE_FAILED || status == PINFOLD_NO_MEMORY;
    const LoadRequest situated = engine_situate(engine, request);
    choice_on_cpu(&situated, &choice);
    choice_fall_back(&choice, PINFOLD_HEALTH_FALLBACK, "cpu", cause.message);
    status = engine_install(engine, filter, request, &choice, 0, &cause);
    if (!status)
      *event = may_pass ? EVENT_FELL_BACK : EVENT_FELL_BACK_FOR_GOOD;
  }
  if (status && made_way) {
    const bool is_back =
        !choose_and_install(engine, engine->filter, &engine->request, &choice, NULL);
    *event = is_back ? event_of(&choice) : EVENT_FELL_BACK;
  }
  return status ? FAIL(why, status, "%s", cause.message) : PINFOLD_OK;
}
