// SPDX-License-Identifier: ISC
// The public face of an engine.
#include "stream/engine.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "base/fork.h"
#include "base/hot.h"
#include "base/samples.h"
#include "lane/filter.h"
#include "stream/load.h"
#include "stream/prime.h"
#include "stream/process.h"
#include "stream/recovery.h"
#include "stream/swap.h"

#include <stdlib.h>

#define REPLAN_NAP_NS (50 * NS_PER_US)
#define LONGEST_REPLAN_NS (30 * NS_PER_S)

static PinfoldStatus make_request(const PinfoldFilter *filter, const Dimensions *stream,
                                  const PinfoldSettings *settings, uint32_t block_hint,
                                  uint32_t usual_call, LoadRequest *request, PinfoldError *why) {
  *request = (LoadRequest){.dimensions =
                               dimensions_of(filter, stream->inputs, stream->outputs, stream->rate),
                           .filter_latency = filter ? filter->dry.latency : 0};
  const PinfoldStatus status = settings_complete(settings, block_hint, &request->settings, why);
  request->knows_block = block_hint || (settings && settings->block);
  if (status)
    return status;
  // The block also says how late pipelined timing is, and how soon a bank follows.
  request->finds_block = request->settings.offline && !request->knows_block &&
                         request->settings.timing != PINFOLD_TIMING_PIPELINED &&
                         !request->dimensions.follow;
  if (request->finds_block)
    request->settings.block = offline_block(&request->dimensions, usual_call);
  request->latency = settings_latency(&request->settings, stream->rate);
  return PINFOLD_OK;
}

static PinfoldStatus start_silent(PinfoldEngine *engine, uint32_t inputs, uint32_t outputs,
                                  PinfoldError *why) {
  LoadRequest *request = &engine->request;
  *request = (LoadRequest){.dimensions = dimensions_of(NULL, inputs, outputs, engine->rate),
                           .layering = ONE_LAYER};
  const PinfoldSettings silent = {.late = PINFOLD_LATE_WAIT};
  PinfoldStatus status = settings_complete(&silent, 0, &request->settings, why);
  if (status)
    return status;
  Choice choice;
  choice_on_cpu(request, &choice);
  choice_explain(&choice, "no filter is loaded");
  const ConvolverRequest silence = {.choice = &choice, .load = request};
  status = convolver_new(&silence, &engine->newest, why);
  if (status)
    return status;
  status = stream_init(&engine->stream, engine->newest, why);
  if (!status)
    status = convolver_prime(engine->newest, NULL, why);
  engine_report(engine, &choice, &choice.plan);
  engine->plans = 0;
  return status;
}

static void destroy(PinfoldEngine *engine) {
  if (census_enter(&engine->counted, (CensusEntry){0}))
    maintenance_wake_all();
  stream_free(&engine->stream);
  if (engine->used_gpu)
    engine->used_gpu->release_device(engine->used_device);
  pinfold_filter_unref(engine->filter);
  free(engine->steering);
  pthread_mutex_destroy(&engine->load_lock);
  pthread_mutex_destroy(&engine->swap_lock);
  pthread_mutex_destroy(&engine->report_lock);
  free(engine);
}

PinfoldStatus pinfold_engine_new(uint32_t inputs, uint32_t outputs, uint32_t rate,
                                 PinfoldEngine **engine, PinfoldError *why) {
  *engine = NULL;
  PinfoldStatus status = filter_check_dimensions(inputs, outputs, rate, why);
  if (status)
    return status;
  PinfoldEngine *made = touched_new(sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->rate = rate;
  made->made_in = made->plays_in = fork_generation();
  pthread_mutex_init(&made->load_lock, NULL);
  pthread_mutex_init(&made->swap_lock, NULL);
  pthread_mutex_init(&made->report_lock, NULL);
  made->steering = steering_new(inputs);
  status = made->steering ? start_silent(made, inputs, outputs, why)
                          : (PinfoldStatus)FAIL_NO_MEMORY(why);
  made->stream.maintenance = (Maintenance){.run = engine_maintain, .context = made};
  if (status)
    destroy(made);
  else
    *engine = made;
  return status;
}

bool engine_is_inherited(const PinfoldEngine *engine) {
  return engine->made_in != fork_generation();
}

/// An inherited engine plays on only if the fork cut no work short. Its caller then does it all.
static bool may_play(PinfoldEngine *engine) {
  if (engine->plays_in == fork_generation())
    return true;
  if (engine->gpu_stages || !stream_is_idle(&engine->stream))
    return false;
  engine->plays_in = fork_generation();
  return true;
}

void pinfold_engine_free(PinfoldEngine *engine) {
  // An inherited one may be half changed. Its pages stay shared with the parent.
  if (!engine || engine_is_inherited(engine))
    return;
  maintenance_end(&engine->stream.maintenance);
  destroy(engine);
}

PinfoldStatus pinfold_plan(const PinfoldFilter *filter, const PinfoldSettings *settings,
                           PinfoldPlan *plan, PinfoldError *why) {
  const Dimensions stream = {
      .inputs = filter->inputs, .outputs = filter->outputs, .rate = filter->rate};
  LoadRequest request;
  Choice choice;
  PinfoldStatus status = make_request(filter, &stream, settings, 0, 0, &request, why);
  if (status)
    return status;
  request = engine_situate(NULL, &request);
  status = choice_make(&request, &choice, why);
  if (!status)
    *plan = choice.plan;
  return status;
}

PinfoldStatus pinfold_load(PinfoldEngine *engine, PinfoldFilter *filter,
                           const PinfoldSettings *settings, PinfoldError *why) {
  return engine_load_layers(engine, filter, &ONE_LAYER, settings, why);
}

PinfoldStatus engine_load_layers(PinfoldEngine *engine, PinfoldFilter *filter,
                                 const Layering *layering, const PinfoldSettings *settings,
                                 PinfoldError *why) {
  const Dimensions stream = {.inputs = engine->stream.inputs,
                             .outputs = engine->stream.outputs *
                                        (uint32_t)__builtin_popcount(layering->present),
                             .rate = engine->rate};
  if (engine_is_inherited(engine))
    return FAIL(why, PINFOLD_UNAVAILABLE,
                "the engine was made before this process was forked: make a new one");
  if (filter && (filter->inputs != stream.inputs || filter->outputs != stream.outputs))
    return FAIL(why, PINFOLD_BAD_LAYOUT,
                "the filter has %u inputs and %u outputs, the stream %u and %u", filter->inputs,
                filter->outputs, stream.inputs, stream.outputs);
  if (filter && filter->rate != stream.rate)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the filter is for %u Hz, and the stream runs at %u Hz",
                filter->rate, stream.rate);
  LoadRequest request;
  PinfoldStatus status = make_request(filter, &stream, settings, engine->block_hint,
                                      engine->usual_call, &request, why);
  if (status)
    return status;
  request.layering = *layering;

  const FloatMode callers_mode = float_mode_flush();
  pthread_mutex_lock(&engine->load_lock);
  if (request.settings.timing == PINFOLD_TIMING_AUTO)
    request.least_slack_ms = engine->request.least_slack_ms;
  // Not before now, so that a host's scan of its plugins starts no thread.
  Maintenance *maintenance = &engine->stream.maintenance;
  HealthEvent event = EVENT_NONE;
  status = maintenance_assign(maintenance, &request.settings, why);
  if (!status)
    status = engine_load(engine, filter, &request, &event, why);
  if (!status) {
    PinfoldFilter *old = engine->filter;
    engine->filter = pinfold_filter_ref(filter);
    engine->request = request;
    engine->longest_block = request.finds_block ? offline_block(&request.dimensions, 0) : 0;
    pinfold_filter_unref(old);
  }
  engine_handle(engine, event);
  maintenance_wake(maintenance);
  pthread_mutex_unlock(&engine->load_lock);
  float_mode_restore(callers_mode);
  return status;
}

bool engine_release_filter(PinfoldEngine *engine) {
  pthread_mutex_lock(&engine->load_lock);
  const HealthState health = engine->health.state;
  // Unless a GPU was wanted and is not there, auto may yet move it.
  const bool may_move = engine->counted.saving > 0 && !engine->saw_gpu_wanted;
  const bool stays = !may_move && (health == HEALTH_ON_CPU || health == HEALTH_WITHOUT_GPU) &&
                     engine->reported_health <= PINFOLD_HEALTH_FALLBACK &&
                     !engine->newest->overloads && !engine->request.finds_block;
  if (stays) {
    pinfold_filter_unref(engine->filter);
    engine->filter = NULL;
    engine->request.dimensions =
        dimensions_of(NULL, engine->stream.inputs, engine->newest->outputs, engine->rate);
  }
  pthread_mutex_unlock(&engine->load_lock);
  return stays;
}

PinfoldStatus engine_reserve_wet(PinfoldEngine *engine, const WetSettings *settings,
                                 const Layering *layering, PinfoldError *why) {
  Stream *stream = &engine->stream;
  WetPath *path = stream->wet_path;
  if (!path && layering->present == 1 && layering->levels[0] == 1 &&
      wet_settings_are_plain(settings))
    return PINFOLD_OK;
  if (!path && !(path = wet_path_new(stream->outputs, engine->rate, settings)))
    return FAIL_NO_MEMORY(why);
  const bool has_room = wet_path_reserve(path, settings, layering->present);
  stream->wet_path = path;
  return has_room ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

bool engine_set_wet(PinfoldEngine *engine, const WetSettings *settings) {
  WetPath *path = engine->stream.wet_path;
  if (path)
    wet_path_set(path, settings);
  return path ? wet_path_has_room(path, settings) : wet_settings_are_plain(settings);
}

void engine_set_levels(PinfoldEngine *engine, const float levels[PINFOLD_LAYERS]) {
  pthread_mutex_lock(&engine->load_lock);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    engine->newest->wanted_levels[l] = engine->request.layering.levels[l] = levels[l];
  pthread_mutex_unlock(&engine->load_lock);
}

HOT void engine_prefetch(const PinfoldEngine *engine) {
  bytes_prefetch(engine, offsetof(PinfoldEngine, stream.mix) + sizeof(Mix));
}

/// Has the plan suit the calls. It waits for a new one, so that the clock decides no sample.
static void follow_calls(PinfoldEngine *engine, float *const *out, size_t frames) {
  Stream *stream = &engine->stream;
  const uint32_t longest = engine->longest_block, before = engine->usual_call;
  const uint32_t usual =
      offline_count_call(&engine->tally, stream_longest_chunk(stream, out, frames),
                         before ? MIN(before, longest) : longest, longest);
  if (!usual || engine_is_inherited(engine))
    return;
  engine->usual_call = usual;
  engine->calls_changed = true;
  maintenance_wake(&stream->maintenance);
  Call call = call_begin(stream->late, stream->pace);
  const int64_t limit = clock_now() + LONGEST_REPLAN_NS;
  while (engine->calls_changed && !call_is_live(&call) && clock_now() < limit)
    clock_nap(REPLAN_NAP_NS);
}

HOT void pinfold_process(PinfoldEngine *engine, const float *const *in, float *const *out,
                         size_t frames) {
  engine_prefetch(engine);
  if (atomic_load_explicit(&engine->longest_block, memory_order_relaxed) && frames)
    follow_calls(engine, out, frames);
  if (may_play(engine))
    stream_process(&engine->stream, in, out, frames);
  else
    stream_miss(&engine->stream, out, frames);
}

void pinfold_reset(PinfoldEngine *engine) {
  Stream *stream = &engine->stream;
  stream->fresh = true;
  // If a loader has the stream for a moment, the next call does this.
  if (may_play(engine) && stream_seize(stream)) {
    Call call = call_begin(PINFOLD_LATE_DROP, PINFOLD_PACE_UNKNOWN);
    stream_settle(stream, &call);
    stream_release(stream);
  }
}

void engine_set_keeps_time(PinfoldEngine *engine, bool keeps_time) {
  atomic_store_explicit(&engine->stream.keeps_time, keeps_time, memory_order_relaxed);
}

void pinfold_set_mix(PinfoldEngine *engine, float dry, float wet) {
  mix_set(&engine->stream.mix, dry, wet);
}

void pinfold_set_pace(PinfoldEngine *engine, PinfoldPace pace) {
  atomic_store_explicit(&engine->stream.pace, pace, memory_order_relaxed);
}

void pinfold_set_block(PinfoldEngine *engine, uint32_t block) {
  if (block && atomic_load_explicit(&engine->block_hint, memory_order_relaxed) != block) {
    atomic_store(&engine->block_hint, block);
    atomic_store(&engine->block_changed, true);
    maintenance_wake(&engine->stream.maintenance);
  }
}

bool pinfold_choose_sets(PinfoldEngine *engine, uint32_t input, const PinfoldWeight *weights,
                         uint32_t count) {
  return steering_choose(engine->steering, input, weights, count);
}

bool pinfold_set_pose(PinfoldEngine *engine, PinfoldPose pose) {
  return steering_place(engine->steering, &engine->steering->pose, pose.yaw, pose.pitch, pose.roll);
}

bool pinfold_set_position(PinfoldEngine *engine, PinfoldPosition position) {
  return steering_place(engine->steering, &engine->steering->position, position.x, position.y,
                        position.z);
}

bool pinfold_set_direction(PinfoldEngine *engine, uint32_t input, PinfoldDirection direction) {
  Steering *steering = engine->steering;
  return input < steering->input_count &&
         steering_place(steering, &steering->inputs[input].direction, direction.azimuth,
                        direction.elevation, 0);
}

HOT void pinfold_stats(const PinfoldEngine *engine, PinfoldStats *stats) {
  const Stream *stream = &engine->stream;
  *stats = (PinfoldStats){.settling = stream_is_settling(stream),
                          .backend = engine->backend,
                          .timing = engine->timing,
                          .health = engine->reported_health,
                          .latency = engine->latency,
                          .plans = engine->plans,
                          .misses = stream->misses,
                          .stand_ins = stream->stand_ins,
                          .bad_samples = stream->bad_samples};
}

void pinfold_current_plan(PinfoldEngine *engine, PinfoldPlan *plan) {
  if (engine_is_inherited(engine)) { // Nobody writes it any more, or would give the lock back.
    *plan = engine->reported_plan;
    return;
  }
  pthread_mutex_lock(&engine->report_lock);
  *plan = engine->reported_plan;
  pthread_mutex_unlock(&engine->report_lock);
}
