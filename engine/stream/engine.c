// SPDX-License-Identifier: ISC
// The public face of an engine.
#include "stream/engine.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/samples.h"
#include "lane/filter.h"
#include "stream/engine_private.h"

#include <stdlib.h>

static PinfoldStatus make_wish(const PinfoldFilter *filter, const Dimensions *stream,
                               const PinfoldSettings *settings, uint32_t block_hint, Wish *wish,
                               PinfoldError *why) {
  *wish =
      (Wish){.dimensions = dimensions_of(filter, stream->inputs, stream->outputs, stream->rate)};
  const PinfoldStatus status = settings_complete(settings, block_hint, &wish->settings, why);
  if (!status)
    wish->latency = settings_latency(&wish->settings, stream->rate);
  return status;
}

static PinfoldStatus start_silent(PinfoldEngine *engine, uint32_t inputs, uint32_t outputs,
                                  PinfoldError *why) {
  Wish *wish = &engine->loaded.wish;
  *wish = (Wish){.dimensions = dimensions_of(NULL, inputs, outputs, engine->rate)};
  const PinfoldSettings silent = {.late = PINFOLD_LATE_WAIT};
  PinfoldStatus status = settings_complete(&silent, 0, &wish->settings, why);
  if (status)
    return status;
  Choice choice;
  choice_on_cpu(wish, &choice);
  choice_explain(&choice, "no filter is loaded");
  const ConvolverRecipe recipe = {
      .request = &choice.request, .plan = &choice.plan, .settings = &wish->settings};
  status = convolver_new(&recipe, &engine->newest, why);
  if (status)
    return status;
  engine->newest->late = PINFOLD_LATE_AUTO;
  status = stream_init(&engine->stream, engine->newest, why);
  if (!status)
    status = convolver_prime(engine->newest, NULL, why);
  engine_report(engine, &choice, &choice.plan);
  engine->plans = 0;
  return status;
}

static void destroy(PinfoldEngine *engine) {
  engine_report(engine, NULL, NULL);
  stream_free(&engine->stream);
  pinfold_filter_unref(engine->loaded.filter);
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
  PinfoldEngine *made = calloc(1, sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->rate = rate;
  made->ward = (Ward){.tend = engine_tend, .context = made};
  pthread_mutex_init(&made->load_lock, NULL);
  pthread_mutex_init(&made->swap_lock, NULL);
  pthread_mutex_init(&made->report_lock, NULL);
  status = start_silent(made, inputs, outputs, why);

  if (status)
    destroy(made);
  else
    *engine = made;
  return status;
}

void pinfold_engine_free(PinfoldEngine *engine) {
  if (!engine)
    return;
  if (engine->is_tended)
    steward_remove(&engine->ward);
  destroy(engine);
}

PinfoldStatus pinfold_plan(const PinfoldFilter *filter, const PinfoldSettings *settings,
                           PinfoldPlan *plan, PinfoldError *why) {
  const Dimensions stream = {
      .inputs = filter->inputs, .outputs = filter->outputs, .rate = filter->rate};
  Wish wish;
  Choice choice;
  PinfoldStatus status = make_wish(filter, &stream, settings, 0, &wish, why);
  if (status)
    return status;
  wish = engine_situate(NULL, &wish);
  status = choice_make(&wish, &choice, why);
  if (!status)
    *plan = choice.plan;
  return status;
}

PinfoldStatus pinfold_load(PinfoldEngine *engine, PinfoldFilter *filter,
                           const PinfoldSettings *settings, PinfoldError *why) {
  const Dimensions stream = {
      .inputs = engine->stream.inputs, .outputs = engine->stream.outputs, .rate = engine->rate};
  if (filter && (filter->inputs != stream.inputs || filter->outputs != stream.outputs))
    return FAIL(why, PINFOLD_BAD_LAYOUT,
                "the filter has %u inputs and %u outputs, the stream %u and %u", filter->inputs,
                filter->outputs, stream.inputs, stream.outputs);
  if (filter && filter->rate != stream.rate)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the filter is for %u Hz, and the stream runs at %u Hz",
                filter->rate, stream.rate);
  Wish wish;
  PinfoldStatus status = make_wish(filter, &stream, settings, engine->block_hint, &wish, why);
  if (status)
    return status;

  const FloatMode callers_mode = float_mode_flush();
  pthread_mutex_lock(&engine->load_lock);
  Loaded *loaded = &engine->loaded;
  if (wish.settings.timing == PINFOLD_TIMING_AUTO)
    wish.least_slack_ms = loaded->wish.least_slack_ms;
  // Not before now, so that a host's scan of its plugins starts no thread.
  status = engine->is_tended ? PINFOLD_OK : steward_add(&engine->ward, why);
  engine->is_tended = !status;
  if (!status)
    status = engine_realise(engine, filter, &wish, why);
  if (!status) {
    PinfoldFilter *old = loaded->filter;
    *loaded = (Loaded){.filter = pinfold_filter_ref(filter), .wish = wish};
    pinfold_filter_unref(old);
  }
  if (engine->awaits_gpu)
    steward_wake();
  pthread_mutex_unlock(&engine->load_lock);
  float_mode_restore(callers_mode);
  return status;
}

bool engine_release_filter(PinfoldEngine *engine) {
  pthread_mutex_lock(&engine->load_lock);
  Loaded *loaded = &engine->loaded;
  const bool stays = engine->backend == PINFOLD_BACKEND_CPU &&
                     engine->health <= PINFOLD_HEALTH_FALLBACK && !engine->newest->overloads &&
                     !engine->awaits_gpu && !loaded->retry_gpu_at;
  if (stays) {
    pinfold_filter_unref(loaded->filter);
    loaded->filter = NULL;
    loaded->wish.dimensions =
        dimensions_of(NULL, engine->stream.inputs, engine->stream.outputs, engine->rate);
  }
  pthread_mutex_unlock(&engine->load_lock);
  return stays;
}

void engine_prefetch(const PinfoldEngine *engine) {
  bytes_prefetch(engine, offsetof(PinfoldEngine, stream.mix.routes));
}

void pinfold_process(PinfoldEngine *engine, const float *const *in, float *const *out,
                     size_t frames) {
  engine_prefetch(engine);
  stream_process(&engine->stream, in, out, frames);
}

void pinfold_reset(PinfoldEngine *engine) {
  pthread_mutex_lock(&engine->swap_lock);
  // Other threads seize the stream only under this lock, and no call is under way.
  if (stream_seize(&engine->stream)) {
    stream_reset(&engine->stream);
    stream_release(&engine->stream);
  }
  pthread_mutex_unlock(&engine->swap_lock);
  steward_wake();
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
    steward_wake();
  }
}

void pinfold_stats(const PinfoldEngine *engine, PinfoldStats *stats) {
  const Stream *stream = &engine->stream;
  *stats = (PinfoldStats){.settling = stream_is_settling(stream),
                          .backend = engine->backend,
                          .timing = engine->timing,
                          .health = engine->health,
                          .latency = engine->latency,
                          .plans = engine->plans,
                          .misses = stream->misses,
                          .stand_ins = stream->stand_ins,
                          .bad_samples = stream->bad_samples};
}

void pinfold_current_plan(PinfoldEngine *engine, PinfoldPlan *plan) {
  pthread_mutex_lock(&engine->report_lock);
  *plan = engine->reported_plan;
  pthread_mutex_unlock(&engine->report_lock);
}
