// SPDX-License-Identifier: ISC
#include "stream/process.h"

#include "base/clock.h"
#include "base/float_mode.h"
#include "base/hot.h"
#include "base/samples.h"
#include "stream/chunk.h"
#include "stream/health.h"
#include "stream/render.h"

#define NAP_NS (100 * NS_PER_US)
enum {
  LOADER_WAIT_NAPS = 300000, // Half a minute or more, for a rescue or a primer.
  SEIZED_WAIT_NAPS = 10,
  LONGEST_WARMING_MS = 100,
  SHORTEST_PERIOD = 16, // Shorter calls are parts of one.
  STRIKES_FOR_MORE_SLACK = 3,
  STRIKE_SPACING_MS = 20,
  STRIKE_MEMORY_MS = 5000,
};

static uint64_t frames_in(const Stream *stream, uint32_t ms) {
  return (uint64_t)stream->state->rate * ms / 1000;
}

static void count(_Atomic uint64_t *counter, uint64_t more) {
  atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + more,
                        memory_order_relaxed);
}

__attribute__((cold)) static void report(Stream *stream, HealthEvent event) {
  stream->state->events |= 1U << event;
  maintenance_wake(&stream->maintenance);
}

/// In a call that may wait, a failed GPU must change no sample: waits for the convolver that takes
/// over. The chunk is then rendered again.
__attribute__((cold)) static bool await_rescue(Stream *stream, uint32_t frames) {
  for (int nap = 0; nap < LOADER_WAIT_NAPS && !stream->waited_in_vain; nap++) {
    if (atomic_load(&stream->pending) && stream_adopt(stream, state_end(stream->state) - frames))
      return true;
    if (stream->is_stranded)
      return false;
    clock_nap(NAP_NS);
  }
  stream->waited_in_vain = true;
  return false;
}

/// A live stream's fade is held back while the new filter's lanes catch up. Those that lag do so by
/// themselves within their offset.
__attribute__((cold)) static void warm_incoming(Stream *stream, uint32_t frames, Call *call) {
  const State *state = stream->incoming->state;
  const uint32_t offset = state->lane_count ? state->lanes[state->lane_count - 1].offset : 0;
  const uint64_t longest =
      frames_in(stream, LONGEST_WARMING_MS) + (state == stream->state ? offset : 0);
  stream_warm(stream, stream->warmed <= longest && call_is_live(call), call);
  stream->warmed += frames;
}

static bool needs_rescue(const State *state, Call *call) {
  return state_has_failed(state) && !call_is_live(call);
}

static void fade_chunk(Stream *stream, Chunk *chunk, Call *call) {
  chunk_fade(stream, chunk, call);
  if (stream->faded == stream->incoming->fade_frames || needs_rescue(stream->incoming->state, call))
    stream_finish_fade(stream);
}

HOT static void render_chunk(Stream *stream, Chunk *chunk, Call *call) {
  const bool missed_before = call->missed;
  chunk_render(stream, chunk, call);
  if (stream->incoming && stream->is_warm && !needs_rescue(stream->state, call))
    fade_chunk(stream, chunk, call);
  while (needs_rescue(stream->state, call) &&
         (stream->incoming || await_rescue(stream, chunk->wet.frames))) {
    call->missed = missed_before;
    stream->faded = stream->incoming->fade_frames;
    fade_chunk(stream, chunk, call);
  }
  if (chunk->path)
    chunk_finish(stream, chunk);
}

HOT static void wait_for_primer(const State *state, Call *call) {
  for (int nap = 0; nap < LOADER_WAIT_NAPS; nap++) {
    const uint64_t limit = atomic_load_explicit(&state->write_limit, memory_order_acquire);
    if (state_end(state) <= limit || call_is_live(call))
      return;
    clock_nap(NAP_NS);
  }
}

static State *newest_state(const Stream *stream) {
  return stream->incoming ? stream->incoming->state : stream->state;
}

size_t stream_longest_chunk(const Stream *stream, float *const *out, size_t frames) {
  bool uses_scratch = !out || stream->wet_path;
  for (uint32_t c = 0; !uses_scratch && c < stream->outputs; c++)
    uses_scratch = !out[c];
  return uses_scratch ? MIN(frames, STREAM_SCRATCH_FRAMES) : frames;
}

/// Processes one chunk, from `skip` frames into the call, and returns its length. NULL stands for
/// all inputs silent, or all outputs unwanted.
static uint32_t process_chunk(Stream *stream, const float *const *in, float *const *out,
                              size_t skip, size_t most, Call *call) {
  uint32_t frames = (uint32_t)MIN(most, state_room(stream->state));
  Chunk chunk = chunk_begin(stream);
  bool uses_scratch = stream->incoming || chunk.path;
  float *unwanted = stream->scratch + stream->outputs * STREAM_SCRATCH_FRAMES;
  for (uint32_t c = 0; c < stream->outputs; c++) {
    const bool wanted = out && out[c];
    stream->wet[c] = wanted ? out[c] + skip : unwanted;
    uses_scratch = uses_scratch || !wanted;
  }
  if (uses_scratch)
    frames = MIN(frames, STREAM_SCRATCH_FRAMES);
  chunk.wet.frames = frames;
  wait_for_primer(newest_state(stream), call);
  if (stream->incoming && !stream->is_warm)
    warm_incoming(stream, frames, call);

  convolver_prefetch(stream->current, frames);
  const Appended appended = history_append(&stream->state->history, in, skip, frames);
  stream->silent_run = appended.sounded ? 0 : stream->silent_run + frames;
  if (appended.bad_samples)
    count(&stream->bad_samples, appended.bad_samples);
  render_chunk(stream, &chunk, call);
  state_publish_position(newest_state(stream));
  return frames;
}

/// Once the tail has died away all state is zero, and time may stand still. Not on a GPU, which
/// would park and answer the next sound late, nor while a successor takes over the history.
static bool may_sleep(const Stream *stream) {
  const State *state = stream->state;
  if (stream->silent_run <= state->reach || stream->incoming || state->on_gpu ||
      state->write_limit != NO_LIMIT || stream->pending || stream->fresh)
    return false;
  const WetPath *path = stream->wet_path;
  return !path || wet_path_is_idle(path) || wet_path_is_at_rest(path);
}

static void sleep_through(Stream *stream, size_t frames) {
  State *state = stream->state;
  atomic_store_explicit(&state->slept_at, state_end(state), memory_order_relaxed);
  stream->slept = (uint32_t)((stream->slept + frames) & (state->grain - 1));
  mix_advance(&stream->mix, frames);
  if (stream->current->follower)
    follower_skip(stream->current->follower);
}

/// Asks for more slack after a few separate late spells in a row.
__attribute__((cold)) static void note_strain(Stream *stream) {
  const uint64_t now = state_end(stream->state);
  if (stream->strikes && now - stream->last_strike < frames_in(stream, STRIKE_SPACING_MS))
    return;
  if (now - stream->last_strike > frames_in(stream, STRIKE_MEMORY_MS))
    stream->strikes = 0;
  stream->last_strike = now;
  if (++stream->strikes == STRIKES_FOR_MORE_SLACK) {
    stream->strikes = 0;
    report(stream, EVENT_KEEPS_LATE);
  }
}

static Call begin_call(const Stream *stream) {
  const PinfoldLate late = atomic_load_explicit(&stream->late, memory_order_relaxed);
  Call call = call_begin(late, atomic_load_explicit(&stream->pace, memory_order_relaxed));
  call.keeps_time = call.late == PINFOLD_LATE_AUTO &&
                    atomic_load_explicit(&stream->keeps_time, memory_order_relaxed);
  return call;
}

/// A host splits a period where a control changes, so one call may be shorter than it.
static int64_t note_period(Stream *stream, size_t frames) {
  const size_t before = MIN(stream->last_frames, stream->current->block);
  stream->last_frames = (uint32_t)MIN(frames, UINT32_MAX);
  return (int64_t)((float)MAX(MAX(frames, before), SHORTEST_PERIOD) * stream->frame_ns);
}

static void run_call(Stream *stream, const float *const *in, float *const *out, size_t frames) {
  const FloatMode host_mode = float_mode_flush();
  Call call = begin_call(stream);
  call.period_ns = note_period(stream, frames);
  if (stream->fresh) {
    stream_settle(stream, &call);
    mix_advance(&stream->mix, SIZE_MAX);
    if (stream->wet_path)
      wet_path_interrupt(stream->wet_path);
    stream->fresh = false;
  }
  // What was slept of a grain is made up, so that calls keep ending on block boundaries.
  while (stream->slept)
    stream->slept -= process_chunk(stream, NULL, NULL, 0, stream->slept, &call);

  for (size_t done = 0; done < frames;) {
    if (!stream->incoming && atomic_load_explicit(&stream->pending, memory_order_relaxed))
      stream_adopt(stream, state_end(stream->state));
    const uint32_t run = process_chunk(stream, in, out, done, frames - done, &call);
    mix_advance(&stream->mix, run);
    done += run;
  }
  if (call.missed)
    count(&stream->misses, 1);
  else if (call.strained)
    count(&stream->stand_ins, 1);
  if (stream->current->overloads && call_is_live(&call))
    report(stream, EVENT_OVERLOADED);
  if (call.strained)
    note_strain(stream);
  float_mode_restore(host_mode);
}

/// Another thread holds the stream only when calls have stopped, and then for a moment.
static bool seize_for_call(Stream *stream) {
  for (int nap = 0; nap < LOADER_WAIT_NAPS; nap++) {
    if (stream_seize(stream))
      return true;
    Call call = begin_call(stream);
    if (nap >= SEIZED_WAIT_NAPS && call_is_live(&call))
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

void stream_miss(Stream *stream, float *const *out, size_t frames) {
  write_silence(stream, out, frames);
  count(&stream->misses, 1);
}

HOT void stream_process(Stream *stream, const float *const *in, float *const *out, size_t frames) {
  if (frames == 0)
    return;
  count(&stream->calls, 1);
  if (!seize_for_call(stream)) {
    stream_miss(stream, out, frames);
    return;
  }
  __builtin_prefetch((const void *)stream->wet);
  convolver_prefetch_fields(stream->current, stream->state);
  if (may_sleep(stream) && input_is_silent(in, stream->inputs, frames)) {
    write_silence(stream, out, frames);
    sleep_through(stream, frames);
  } else {
    run_call(stream, in, out, frames);
  }
  stream_release(stream);
}
