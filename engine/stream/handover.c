// SPDX-License-Identifier: ISC
// How convolvers come to a stream, and leave it.
#include "base/error.h"
#include "base/samples.h"
#include "stream/steward.h"
#include "stream/stream.h"

PinfoldStatus stream_init(Stream *stream, Convolver *first, PinfoldError *why) {
  const uint32_t outputs = first->outputs;
  *stream = (Stream){.current = first,
                     .inputs = first->history.channels,
                     .outputs = outputs,
                     .fresh = true,
                     .wet = calloc(2 * (size_t)outputs, sizeof(float *)),
                     .scratch = samples_new(((size_t)outputs + 1) * STREAM_SCRATCH_FRAMES)};
  if (!stream->wet || !stream->scratch)
    return FAIL_NO_MEMORY(why);
  stream->fading = stream->wet + outputs;
  mix_init(&stream->mix, stream->inputs, outputs, first->rate);
  return PINFOLD_OK;
}

Convolver *stream_withdraw(Stream *stream) {
  atomic_store(&stream->is_withdrawn, true);
  return atomic_exchange(&stream->pending, NULL);
}

void stream_offer(Stream *stream, Convolver *convolver) {
  atomic_store(&stream->pending, convolver);
  atomic_store(&stream->is_withdrawn, false);
}

bool stream_is_settling(const Stream *stream) {
  // In the order in which a convolver passes through them.
  return atomic_load(&stream->is_withdrawn) || atomic_load(&stream->pending) ||
         atomic_load(&stream->is_fading);
}

void stream_discard(Stream *stream, Convolver *convolver) {
  const bool had_gpu_stage = convolver && convolver->on_gpu;
  convolver_free(convolver);
  stream->gpu_stages -= had_gpu_stage;
}

void stream_collect(Stream *stream) {
  for (Convolver *old = atomic_exchange(&stream->retired, NULL), *next; old; old = next) {
    next = old->next_retired;
    stream_discard(stream, old);
  }
}

void stream_free(Stream *stream) {
  stream_collect(stream);
  convolver_free(stream->pending);
  convolver_free(stream->incoming);
  convolver_free(stream->current);
  free((void *)stream->wet);
  free(stream->scratch);
}

void stream_finish_fade(Stream *stream) {
  Convolver *old = stream->current;
  stream->current = stream->incoming;
  stream->incoming = NULL;
  stream->strikes = 0;
  old->next_retired = atomic_load(&stream->retired);
  while (!atomic_compare_exchange_weak(&stream->retired, &old->next_retired, old)) {
  }
  atomic_store(&stream->is_fading, false);
  steward_wake();
}

bool stream_adopt(Stream *stream, uint64_t frame) {
  atomic_store(&stream->is_fading, true);
  stream->incoming = atomic_exchange(&stream->pending, NULL);
  if (!stream->incoming) {
    atomic_store(&stream->is_fading, false);
    return false;
  }
  stream->faded = stream->warmed = 0;
  stream->silent_run = 0;
  convolver_follow(stream->incoming, stream->current, frame);
  return true;
}

void stream_settle(Stream *stream) {
  if (stream->incoming)
    stream_finish_fade(stream);
  if (stream_adopt(stream, convolver_end(stream->current)))
    stream_finish_fade(stream);
  stream->slept = 0;
}

void stream_reset(Stream *stream) {
  stream_settle(stream);
  if (!stream->fresh)
    convolver_clear(stream->current);
  stream->fresh = true;
  stream->silent_run = 0;
}
