// SPDX-License-Identifier: ISC
#include "stream/chunk.h"

#include "base/hot.h"
#include "base/samples.h"
#include "stream/render.h"

static bool is_plain(const Convolver *convolver) {
  return !convolver || (convolver->layers == 1 && glide_is_at(&convolver->levels[0], 1) &&
                        convolver->wanted_levels[0] == 1);
}

/// Whether the wet signal is known to have been silent just before the next chunk.
static bool was_silent(const Stream *stream) {
  const State *state = stream->state;
  if (stream->incoming && stream->faded)
    return false;
  return stream->current->plan.level_count == 0 || stream->silent_run > state->reach ||
         stream->silent_run >= state_end(state) - state->history.begin;
}

HOT Chunk chunk_begin(const Stream *stream) {
  WetPath *path = atomic_load_explicit(&stream->wet_path, memory_order_acquire);
  if (!path)
    return (Chunk){0};
  if (wet_path_is_idle(path) && is_plain(stream->current) && is_plain(stream->incoming)) {
    wet_path_interrupt(path);
    return (Chunk){0};
  }
  return (Chunk){path, {.follows_silence = was_silent(stream)}};
}

/// Where a convolver's last `frames` frames go: `skip` frames into the chunk, on one side.
typedef struct {
  Side side;
  uint32_t skip, frames;
} Place;

static void render_wet(Stream *stream, Convolver *convolver, uint32_t frames, float *const *out,
                       Call *call) {
  const bool had_failed = state_has_failed(convolver->state);
  convolver_render(convolver, frames, out, call);
  if (!had_failed && state_has_failed(convolver->state))
    maintenance_wake(&stream->maintenance);
}

static void add_dry(const Stream *stream, const Convolver *convolver, Place place,
                    float *const *out) {
  const State *state = convolver->state;
  mix_add_dry(&stream->mix, place.skip, convolver->dry, &state->history,
              state_end(state) - place.frames - convolver->latency, place.frames, out);
}

static void render_straight(Stream *stream, Convolver *convolver, Place place, Call *call) {
  float **out = place.side == SIDE_CURRENT ? stream->wet : stream->fading;
  for (uint32_t c = 0; place.side == SIDE_INCOMING && c < stream->outputs; c++)
    out[c] = stream->scratch + c * STREAM_SCRATCH_FRAMES + place.skip;
  render_wet(stream, convolver, place.frames, out, call);
  if (mix_is_wet_only(&stream->mix))
    return;
  mix_scale_wet(&stream->mix, place.skip, place.frames, out);
  if (mix_has_dry(&stream->mix))
    add_dry(stream, convolver, place, out);
}

/// Returns the end of the pointers that it wrote.
static float **point_at_bus(const Stream *stream, const WetPath *path, uint32_t bus, Place place,
                            float **out) {
  float *const *channels = wet_path_bus(path, bus, place.side);
  for (uint32_t c = 0; c < stream->outputs; c++)
    *out++ = channels[c] + place.skip;
  return out;
}

static void clear(const Stream *stream, float *const *channels, uint32_t frames) {
  for (uint32_t c = 0; c < stream->outputs; c++)
    samples_clear(channels[c], frames);
}

/// Inlined, its large frame would be every call's.
__attribute__((noinline)) static void render_to_buses(Stream *stream, const WetPath *path,
                                                      Convolver *convolver, Place place,
                                                      Call *call) {
  float *out[PINFOLD_MAX_CHANNELS], **next = out;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    if (convolver->layers >> l & 1)
      next = point_at_bus(stream, path, l, place, next);
  render_wet(stream, convolver, place.frames, out, call);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    Glide *level = &convolver->levels[l];
    glide_to(level, convolver->wanted_levels[l], stream->mix.glide_frames);
    if (!(convolver->layers >> l & 1) || glide_is_at(level, 1))
      continue;
    point_at_bus(stream, path, l, place, out);
    for (uint32_t c = 0; c < stream->outputs; c++)
      glide_scale(level, out[c], out[c], place.frames);
    glide_advance(level, place.frames);
  }
  if (mix_has_dry(&stream->mix)) {
    point_at_bus(stream, path, DRY_BUS, place, out);
    clear(stream, out, place.frames);
    add_dry(stream, convolver, place, out);
  }
}

static void render(Stream *stream, const Chunk *chunk, Convolver *convolver, Place place,
                   Call *call) {
  if (chunk->path)
    render_to_buses(stream, chunk->path, convolver, place, call);
  else
    render_straight(stream, convolver, place, call);
}

HOT void chunk_render(Stream *stream, Chunk *chunk, Call *call) {
  render(stream, chunk, stream->current, (Place){SIDE_CURRENT, 0, chunk->wet.frames}, call);
  chunk->wet.filled = chunk->wet.present = stream->current->layers;
}

static void render_incoming(Stream *stream, const Chunk *chunk, Call *call) {
  State *state = stream->incoming->state;
  const uint32_t frames = chunk->wet.frames;
  for (uint32_t done = 0, run = frames; done < frames; done += run) {
    if (state != stream->state) {
      run = MIN(frames - done, state_room(state));
      history_copy(&state->history, &stream->state->history, state->followed, run);
      state->followed += run;
    }
    render(stream, chunk, stream->incoming, (Place){SIDE_INCOMING, done, run}, call);
  }
}

/// Linear, since the two signals are alike: a filter that is swapped for itself changes nothing.
static void crossfade(const Stream *stream, float *out, const float *next, uint32_t frames) {
  const float step = 1.0F / (float)stream->incoming->fade_frames;
  const int32_t faded = (int32_t)stream->faded;
  const int32_t blended = (int32_t)MIN(frames, stream->incoming->fade_frames - stream->faded);
  for (int32_t i = 0; i < blended; i++)
    out[i] += (next[i] - out[i]) * step * (float)(faded + i);
  samples_copy(out + blended, next + blended, frames - (uint32_t)blended);
}

static void crossfade_buses(const Stream *stream, Chunk *chunk) {
  const uint32_t frames = chunk->wet.frames, dry = (uint32_t)mix_has_dry(&stream->mix) << DRY_BUS;
  const uint32_t old = chunk->wet.filled | dry, new = stream->incoming->layers | dry;
  for (uint32_t bus = 0; bus < BUSES; bus++) {
    if (!((old | new) >> bus & 1))
      continue;
    float *const *out = wet_path_bus(chunk->path, bus, SIDE_CURRENT);
    float *const *next = wet_path_bus(chunk->path, bus, SIDE_INCOMING);
    if (!((old & new) >> bus & 1))
      clear(stream, old >> bus & 1 ? next : out, frames);
    for (uint32_t c = 0; c < stream->outputs; c++)
      crossfade(stream, out[c], next[c], frames);
  }
  chunk->wet.present = stream->incoming->layers;
  chunk->wet.filled |= chunk->wet.present;
}

void chunk_fade(Stream *stream, Chunk *chunk, Call *call) {
  const uint32_t frames = chunk->wet.frames;
  // A rescue brings its convolver in the middle of a chunk, and takes all of that.
  if (!chunk->path && stream->incoming->layers != 1)
    chunk->path = stream->wet_path;
  render_incoming(stream, chunk, call);
  if (chunk->path)
    crossfade_buses(stream, chunk);
  for (uint32_t c = 0; !chunk->path && c < stream->outputs; c++)
    crossfade(stream, stream->wet[c], stream->scratch + c * STREAM_SCRATCH_FRAMES, frames);
  stream->faded += MIN(frames, stream->incoming->fade_frames - stream->faded);
}

void chunk_finish(Stream *stream, Chunk *chunk) {
  const uint32_t frames = chunk->wet.frames;
  wet_path_run(chunk->path, &chunk->wet, stream->wet);
  mix_scale_wet(&stream->mix, 0, frames, stream->wet);
  float *const *dry = wet_path_bus(chunk->path, DRY_BUS, SIDE_CURRENT);
  for (uint32_t c = 0; mix_has_dry(&stream->mix) && c < stream->outputs; c++)
    samples_add(stream->wet[c], dry[c], frames);
}
