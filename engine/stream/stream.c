// SPDX-License-Identifier: ISC
// One call of the audio thread: its chunks, the fade between two convolvers, and sleep in silence.
#include "stream/stream.h"

#include "base/clock.h"
#include "base/float_mode.h"
#include "base/samples.h"
#include "stream/steward.h"

#define NAP_NS (100 * NS_PER_US)
enum {
  LOADER_WAIT_NAPS = 300000, // Half a minute or more, for a rescue or a primer.
  SEIZED_WAIT_NAPS = 10,
  LONGEST_WARMING_MS = 100,
  STRIKES_FOR_MORE_SLACK = 3,
  STRIKE_SPACING_MS = 20,
  STRIKE_MEMORY_MS = 5000,
};

static uint64_t frames_in(const Stream *stream, uint32_t ms) {
  return (uint64_t)stream->current->rate * ms / 1000;
}

static void count(_Atomic uint64_t *counter, uint64_t more) {
  atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + more,
                        memory_order_relaxed);
}

/// Renders the last `frames` frames of a convolver's history, `skip` frames into the chunk.
static void render_mixed(Stream *stream, Convolver *convolver, uint32_t skip, uint32_t frames,
                         float *const *out, Call *call) {
  const bool had_failed = convolver_has_failed(convolver);
  convolver_render(convolver, frames, out, call);
  if (!had_failed && convolver_has_failed(convolver))
    steward_wake();
  if (!mix_is_wet_only(&stream->mix))
    mix_apply(&stream->mix, skip, &convolver->history,
              convolver_end(convolver) - frames - convolver->latency, frames, out);
}

/// Renders `incoming` for the chunk that `current` has just taken in, to the scratch buffers.
static void render_incoming(Stream *stream, uint32_t frames, Call *call) {
  Convolver *incoming = stream->incoming;
  for (uint32_t done = 0, run; done < frames; done += run) {
    run = MIN(frames - done, convolver_room(incoming));
    history_copy(&incoming->history, &stream->current->history, incoming->followed, run);
    incoming->followed += run;
    for (uint32_t c = 0; c < stream->outputs; c++)
      stream->fading[c] = stream->scratch + c * STREAM_SCRATCH_FRAMES + done;
    render_mixed(stream, incoming, done, run, stream->fading, call);
  }
}

/// Linear, since the two signals are alike: a filter that is swapped for itself changes nothing.
static void crossfade(Stream *stream, uint32_t frames) {
  const float step = 1.0F / (float)stream->incoming->fade_frames;
  const uint32_t left = stream->incoming->fade_frames - stream->faded;
  const int32_t blended = (int32_t)MIN(frames, left);
  for (uint32_t c = 0; c < stream->outputs; c++) {
    float *out = stream->wet[c];
    const float *next = stream->scratch + c * STREAM_SCRATCH_FRAMES;
    for (int32_t i = 0; i < blended; i++)
      out[i] += (next[i] - out[i]) * step * (float)((int32_t)stream->faded + i);
    samples_copy(out + blended, next + blended, frames - (uint32_t)blended);
  }
  stream->faded += (uint32_t)blended;
}

/// In a call that may wait, a failed GPU must change no sample: waits for the convolver that takes
/// over. The chunk is then rendered again.
static bool await_rescue(Stream *stream, uint32_t frames) {
  Convolver *failed = stream->current;
  for (int nap = 0; nap < LOADER_WAIT_NAPS && !atomic_load(&failed->hopeless); nap++) {
    if (atomic_load(&stream->pending) && stream_adopt(stream, convolver_end(failed) - frames))
      return true;
    clock_nap(NAP_NS);
  }
  atomic_store(&failed->hopeless, true);
  return false;
}

/// Holds the fade back while a live stream's new lanes work off what came in since priming.
static bool is_warming(Stream *stream, uint32_t frames, Call *call) {
  if (stream->faded || stream->warmed > frames_in(stream, LONGEST_WARMING_MS) ||
      convolver_is_ready(stream->incoming) || !call_drops(call))
    return false;
  stream->warmed += frames;
  convolver_follow(stream->incoming, stream->current, convolver_end(stream->current));
  return true;
}

static bool needs_rescue(const Stream *stream, Call *call) {
  return convolver_has_failed(stream->current) && !call_drops(call);
}

static void fade_chunk(Stream *stream, uint32_t frames, Call *call) {
  render_incoming(stream, frames, call);
  crossfade(stream, frames);
  if (stream->faded == stream->incoming->fade_frames ||
      (convolver_has_failed(stream->incoming) && !call_drops(call)))
    stream_finish_fade(stream);
}

/// Renders the chunk that the current convolver has just taken in.
static void render_chunk(Stream *stream, uint32_t frames, Call *call) {
  const bool missed_before = call->missed;
  render_mixed(stream, stream->current, 0, frames, stream->wet, call);
  if (stream->incoming && !needs_rescue(stream, call) && !is_warming(stream, frames, call))
    fade_chunk(stream, frames, call);
  while (needs_rescue(stream, call) && (stream->incoming || await_rescue(stream, frames))) {
    call->missed = missed_before;
    stream->faded = stream->incoming->fade_frames;
    fade_chunk(stream, frames, call);
  }
}

static void wait_for_primer(const Convolver *convolver, Call *call) {
  for (int nap = 0; nap < LOADER_WAIT_NAPS; nap++) {
    const uint64_t end = convolver_end(convolver);
    const uint64_t limit = atomic_load_explicit(&convolver->write_limit, memory_order_acquire);
    if (end <= limit || call_drops(call))
      return;
    clock_nap(NAP_NS);
  }
}

static void publish_position(Convolver *convolver) {
  atomic_store_explicit(&convolver->played, convolver_end(convolver), memory_order_release);
}

/// Processes one chunk, from `skip` frames into the call, and returns its length. NULL stands for
/// all inputs silent, or all outputs unwanted.
static uint32_t process_chunk(Stream *stream, const float *const *in, float *const *out,
                              size_t skip, size_t most, Call *call) {
  uint32_t frames = (uint32_t)MIN(most, convolver_room(stream->current));
  bool uses_scratch = stream->incoming != NULL;
  float *unwanted = stream->scratch + stream->outputs * STREAM_SCRATCH_FRAMES;
  for (uint32_t c = 0; c < stream->outputs; c++) {
    const bool wanted = out && out[c];
    stream->wet[c] = wanted ? out[c] + skip : unwanted;
    uses_scratch = uses_scratch || !wanted;
  }
  if (uses_scratch)
    frames = MIN(frames, STREAM_SCRATCH_FRAMES);
  wait_for_primer(stream->incoming ? stream->incoming : stream->current, call);

  convolver_prefetch(stream->current, frames);
  const Appended appended = history_append(&stream->current->history, in, skip, frames);
  stream->silent_run = appended.sounded ? 0 : stream->silent_run + frames;
  if (appended.bad_samples)
    count(&stream->bad_samples, appended.bad_samples);
  render_chunk(stream, frames, call);
  publish_position(stream->incoming ? stream->incoming : stream->current);
  return frames;
}

/// Once the tail has died away all state is zero, and time may stand still. Not on a GPU, which
/// would park and answer the next sound late, nor while a successor takes over the history.
static bool may_sleep(const Stream *stream) {
  const Convolver *current = stream->current;
  return stream->silent_run > current->reach && !stream->incoming && !current->on_gpu &&
         atomic_load(&current->write_limit) == NO_LIMIT && !atomic_load(&stream->pending);
}

static void sleep_through(Stream *stream, size_t frames) {
  Convolver *current = stream->current;
  atomic_store_explicit(&current->slept_at, convolver_end(current), memory_order_relaxed);
  stream->slept = (uint32_t)((stream->slept + frames) & (current->grain - 1));
  mix_advance(&stream->mix, frames);
}

/// Asks for more slack after a few separate late spells in a row.
static void note_strain(Stream *stream) {
  const uint64_t now = convolver_end(stream->current);
  if (stream->strikes && now - stream->last_strike < frames_in(stream, STRIKE_SPACING_MS))
    return;
  if (now - stream->last_strike > frames_in(stream, STRIKE_MEMORY_MS))
    stream->strikes = 0;
  stream->last_strike = now;
  if (++stream->strikes == STRIKES_FOR_MORE_SLACK) {
    stream->strikes = 0;
    atomic_store(&stream->current->wants_slack, true);
    steward_wake();
  }
}

static void run_call(Stream *stream, const float *const *in, float *const *out, size_t frames) {
  const FloatMode host_mode = float_mode_flush();
  if (stream->fresh) {
    stream_settle(stream);
    mix_advance(&stream->mix, SIZE_MAX);
    stream->fresh = false;
  }
  Call call =
      call_begin(stream->current->late, atomic_load_explicit(&stream->pace, memory_order_relaxed));
  // What was slept of a grain is made up, so that calls keep ending on block boundaries.
  while (stream->slept)
    stream->slept -= process_chunk(stream, NULL, NULL, 0, stream->slept, &call);

  for (size_t done = 0; done < frames;) {
    if (!stream->incoming && atomic_load_explicit(&stream->pending, memory_order_relaxed))
      stream_adopt(stream, convolver_end(stream->current));
    const uint32_t run = process_chunk(stream, in, out, done, frames - done, &call);
    mix_advance(&stream->mix, run);
    done += run;
  }
  if (call.missed)
    count(&stream->misses, 1);
  else if (call.strained)
    count(&stream->stand_ins, 1);
  if (stream->current->overloads && call_drops(&call)) {
    atomic_store(&stream->current->wants_cut, true);
    steward_wake();
  }
  if (call.strained)
    note_strain(stream);
  float_mode_restore(host_mode);
}

/// Another thread holds the stream only when calls have stopped, and then for a moment.
static bool seize_for_call(Stream *stream) {
  for (int nap = 0; nap < LOADER_WAIT_NAPS; nap++) {
    if (stream_seize(stream))
      return true;
    Call call = call_begin(PINFOLD_LATE_AUTO, atomic_load(&stream->pace));
    if (nap >= SEIZED_WAIT_NAPS && call_drops(&call))
      break;
    clock_nap(NAP_NS);
  }
  return false;
}

static void write_silence(const Stream *stream, float *const *out, size_t frames) {
  for (uint32_t c = 0; out && c < stream->outputs; c++)
    if (out[c])
      samples_clear(out[c], frames);
}

void stream_process(Stream *stream, const float *const *in, float *const *out, size_t frames) {
  if (frames == 0)
    return;
  count(&stream->calls, 1);
  if (!seize_for_call(stream)) {
    write_silence(stream, out, frames);
    count(&stream->misses, 1);
    return;
  }
  __builtin_prefetch((const void *)stream->wet);
  convolver_prefetch_fields(stream->current);
  if (may_sleep(stream) && input_is_silent(in, stream->inputs, frames)) {
    write_silence(stream, out, frames);
    sleep_through(stream, frames);
  } else {
    run_call(stream, in, out, frames);
  }
  stream_release(stream);
}
