// SPDX-License-Identifier: ISC
#include "stream/stream.h"

#include "base/error.h"
#include "base/hot.h"
#include "base/samples.h"
#include "stream/render.h"

PinfoldStatus stream_init(Stream *stream, Convolver *first, PinfoldError *why) {
  const uint32_t outputs = first->outputs;
  *stream = (Stream){.current = first,
                     .state = first->state,
                     .inputs = first->state->history.channels,
                     .outputs = outputs,
                     .frame_ns = 1e9F / (float)first->state->rate,
                     .fresh = true,
                     .wet = calloc(2 * (size_t)outputs, sizeof(float *)),
                     .scratch = samples_new(((size_t)outputs + 1) * STREAM_SCRATCH_FRAMES)};
  if (!stream->wet || !stream->scratch)
    return FAIL_NO_MEMORY(why);
  stream->fading = stream->wet + outputs;
  mix_init(&stream->mix, outputs, first->state->rate);
  return PINFOLD_OK;
}

void stream_free(Stream *stream) {
  for (Convolver *old = stream->retired, *next; old; old = next) {
    next = old->next_retired;
    convolver_free(old);
  }
  convolver_free(stream->pending);
  convolver_free(stream->incoming);
  convolver_free(stream->current);
  free((void *)stream->wet);
  free(stream->scratch);
  wet_path_free(stream->wet_path);
}

Convolver *stream_withdraw(Stream *stream) {
  atomic_store(&stream->is_withdrawn, true);
  return atomic_exchange(&stream->pending, NULL);
}

Convolver *stream_offer(Stream *stream, Convolver *convolver) {
  Convolver *overtaken = atomic_exchange(&stream->pending, convolver);
  atomic_store(&stream->is_withdrawn, false);
  return overtaken;
}

HOT bool stream_is_settling(const Stream *stream) {
  // In the order in which a convolver passes through them.
  return atomic_load(&stream->is_withdrawn) || atomic_load(&stream->pending) ||
         atomic_load(&stream->is_fading);
}

bool stream_is_idle(Stream *stream) {
  if (stream_is_settling(stream) || !stream_seize(stream))
    return false;
  const State *state = stream->state;
  bool is_idle = true;
  for (uint32_t l = 0; l < state->layout.lane_count; l++)
    is_idle = is_idle && *state->stage->lanes[l].submitted == *state->stage->lanes[l].completed;
  stream_release(stream);
  return is_idle;
}

void stream_retire(Stream *stream, Convolver *convolver) {
  convolver->next_retired = atomic_load(&stream->retired);
  while (!atomic_compare_exchange_weak(&stream->retired, &convolver->next_retired, convolver)) {
  }
}

void stream_finish_fade(Stream *stream) {
  Convolver *old = stream->current;
  stream->current = stream->incoming;
  stream->state = stream->current->state;
  stream->incoming = NULL;
  stream->strikes = 0;
  stream->waited_in_vain = false;
  convolver_attach(stream->current, NULL);
  stream_retire(stream, old);
  atomic_store(&stream->is_fading, false);
  maintenance_wake(&stream->maintenance);
}

bool stream_adopt(Stream *stream, uint64_t frame) {
  atomic_store(&stream->is_fading, true);
  stream->incoming = atomic_exchange(&stream->pending, NULL);
  if (!stream->incoming) {
    atomic_store(&stream->is_fading, false);
    return false;
  }
  stream->is_warm = false;
  stream->faded = stream->warmed = 0;
  stream->silent_run = 0;
  convolver_attach(stream->incoming, stream->current);
  if (stream->incoming->state != stream->state)
    convolver_follow(stream->incoming, stream->state, frame);
  return true;
}

void stream_warm(Stream *stream, bool may_lag, Call *call) {
  const Convolver *current = stream->current;
  Convolver *incoming = stream->incoming;
  const bool shares_state = incoming->state == stream->state;
  if (!shares_state)
    convolver_follow(incoming, stream->state, state_end(stream->state));
  stream->is_warm = convolver_catch_up(incoming, may_lag, call) || !may_lag;
  if (stream->is_warm && shares_state && incoming->cpu_head && current->cpu_head)
    cpu_head_take_over(incoming->cpu_head, current->cpu_head);
}

static void skip_fade(Stream *stream, bool forgets, Call *call) {
  if (forgets)
    convolver_forget(stream->incoming);
  stream_warm(stream, false, call);
  stream_finish_fade(stream);
}

void stream_settle(Stream *stream, Call *call) {
  // A pending convolver follows the newest, so each must have forgotten before the next looks.
  const bool forgets = stream->fresh;
  if (forgets) {
    convolver_forget(stream->current);
    stream->silent_run = 0;
  }
  if (stream->incoming)
    skip_fade(stream, forgets, call);
  if (stream_adopt(stream, state_end(stream->state)))
    skip_fade(stream, forgets, call);
  stream->slept = 0;
}
