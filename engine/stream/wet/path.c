// SPDX-License-Identifier: ISC
#include "stream/wet/path.h"

#include "base/samples.h"
#include "stream/glide.h"
#include "stream/wet/delay.h"

/// A predelay gets at least this much room, so that its knob does not ask again and again.
enum { LEAST_PREDELAY_ROOM_MS = 500 };

typedef struct {
  Glide gains[2];
  uint64_t absent_frames; ///< Since its bus was last filled.
  Delay delay;
} Layer;

struct WetPath {
  bool is_running; ///< It had the last chunk.
  bool is_plain;   ///< Its settings are.
  bool is_gliding;
  uint32_t outputs, rate, glide_frames;
  uint32_t present, running_layers;
  uint32_t last_frames;
  uint64_t silent_frames, ringing;
  float **buses[BUSES];
  Glide crossfeed;
  GlidingBiquad biquads[WET_BIQUADS];
  BiquadState *states; ///< By filter, and then by pair of outputs.
  Delay predelay;
  Layer layers[PINFOLD_LAYERS];
  WetSettings settings;
};

static uint32_t frames_in(const WetPath *path, uint32_t ms) {
  return (uint32_t)divide_up((uint64_t)path->rate * ms, 1000);
}

static size_t pairs_of(const WetPath *path) {
  return divide_up(path->outputs, 2);
}

static bool make_bus(WetPath *path, uint32_t bus) {
  if (path->buses[bus])
    return true;
  const size_t channels = 2 * (size_t)path->outputs;
  const size_t table_bytes = round_up(channels * sizeof(float *), CACHE_LINE);
  float **table = touched_new(table_bytes + channels * BUS_FRAMES * sizeof(float));
  for (size_t c = 0; table && c < channels; c++)
    table[c] = (float *)((char *)table + table_bytes) + c * BUS_FRAMES;
  path->buses[bus] = table;
  return table != NULL;
}

WetPath *wet_path_new(uint32_t outputs, uint32_t rate, const WetSettings *settings) {
  WetPath *path = touched_new(sizeof *path);
  if (!path)
    return NULL;
  path->outputs = outputs;
  path->rate = rate;
  path->glide_frames = glide_frames(rate);
  path->present = path->running_layers = 1;
  path->states = touched_new(WET_BIQUADS * pairs_of(path) * sizeof(BiquadState));
  bool is_whole =
      path->states && make_bus(path, 0) && make_bus(path, DRY_BUS) &&
      delay_init(&path->predelay, outputs, frames_in(path, PREDELAY_MS), path->glide_frames);
  for (uint32_t l = 0; is_whole && l < PINFOLD_LAYERS; l++) {
    Layer *layer = &path->layers[l];
    layer->gains[0] = layer->gains[1] = glide_at(1);
    is_whole =
        delay_init(&layer->delay, outputs, frames_in(path, 2 * LAYER_DELAY_MS), path->glide_frames);
  }
  if (!is_whole) {
    wet_path_free(path);
    return NULL;
  }
  wet_path_set(path, settings);
  return path;
}

void wet_path_free(WetPath *path) {
  if (!path)
    return;
  for (uint32_t bus = 0; bus < BUSES; bus++)
    free((void *)path->buses[bus]);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    delay_free(&path->layers[l].delay);
  delay_free(&path->predelay);
  free(path->states);
  free(path);
}

bool wet_path_reserve(WetPath *path, const WetSettings *settings, uint32_t layers) {
  const bool delays = layers > 1 || wet_settings_delay_layers(settings);
  // The first comes last, as its room stands for that of all.
  for (uint32_t l = PINFOLD_LAYERS; l-- > 0;)
    if (((layers | 1) >> l & 1) &&
        (!make_bus(path, l) || (delays && !delay_reserve(&path->layers[l].delay, UINT32_MAX))))
      return false;
  return delay_has_room(&path->predelay, settings->predelay) ||
         delay_reserve(&path->predelay, MAX(settings->predelay + settings->predelay / 2,
                                            frames_in(path, LEAST_PREDELAY_ROOM_MS)));
}

bool wet_path_has_room(const WetPath *path, const WetSettings *settings) {
  return delay_has_room(&path->predelay, settings->predelay) &&
         (!wet_settings_delay_layers(settings) || delay_reach(&path->layers[0].delay) > 0);
}

/// Sends everything on its way to the settings, over `frames` frames.
static void aim(WetPath *path, uint32_t frames) {
  const WetSettings *settings = &path->settings;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    Layer *layer = &path->layers[l];
    if (!(path->present >> l & 1))
      continue;
    const LayerMix mix = layer_mix(settings, path->present, l, path->outputs);
    const uint32_t own_frames = path->running_layers >> l & 1 ? frames : 0;
    glide_to(&layer->gains[0], mix.gains[0], own_frames);
    glide_to(&layer->gains[1], mix.gains[1], own_frames);
    layer->delay.wanted = mix.delay;
    if (own_frames == 0)
      delay_forget(&layer->delay);
  }
  glide_to(&path->crossfeed, path->outputs == 2 ? settings->crossfeed : 0, frames);
  path->ringing = path->glide_frames;
  for (uint32_t b = 0; b < WET_BIQUADS; b++) {
    biquad_glide(&path->biquads[b], &settings->biquads[b], frames);
    path->ringing += biquad_ringing(&settings->biquads[b]);
  }
  path->predelay.wanted = settings->predelay;
  path->is_gliding = frames > 0;
}

void wet_path_set(WetPath *path, const WetSettings *settings) {
  path->settings = *settings;
  path->is_plain = wet_settings_are_plain(settings);
  aim(path, path->glide_frames);
}

bool wet_path_is_idle(const WetPath *path) {
  return path->is_plain && !path->is_gliding && path->running_layers == 1 && path->present == 1 &&
         delay_reach(&path->predelay) == 0 && delay_reach(&path->layers[0].delay) == 0;
}

void wet_path_interrupt(WetPath *path) {
  path->is_running = false;
}

bool wet_path_is_at_rest(const WetPath *path) {
  return path->is_running && path->silent_frames > path->ringing + delay_reach(&path->predelay) +
                                                       delay_reach(&path->layers[0].delay);
}

float *const *wet_path_bus(const WetPath *path, uint32_t bus, Side side) {
  return path->buses[bus] + (side == SIDE_INCOMING ? path->outputs : 0);
}

/// With nothing to be heard, there is nothing to glide from.
static void start_afresh(WetPath *path) {
  aim(path, 0);
  delay_forget(&path->predelay);
  memset(path->states, 0, WET_BIQUADS * pairs_of(path) * sizeof(BiquadState));
  path->running_layers = 0;
}

static void follow_silence(WetPath *path, const WetChunk *chunk) {
  if (!chunk->follows_silence)
    path->silent_frames = 0;
  else
    path->silent_frames = path->is_running ? path->silent_frames + path->last_frames : INT64_MAX;
  if (!path->is_running)
    path->predelay.follows_silence = path->layers[0].delay.follows_silence = false;
  path->is_running = true;
  path->last_frames = chunk->frames;
}

/// A layer that has gone runs on until its delay is empty.
static void add_layer(WetPath *path, uint32_t l, const WetChunk *chunk, float *const *out) {
  Layer *layer = &path->layers[l];
  float *const *bus = wet_path_bus(path, l, SIDE_CURRENT);
  const bool is_filled = chunk->filled >> l & 1;
  layer->absent_frames = is_filled ? 0 : layer->absent_frames + chunk->frames;
  for (uint32_t c = 0; !is_filled && c < path->outputs; c++)
    samples_clear(bus[c], chunk->frames);
  delay_run(&layer->delay, bus, chunk->frames);
  for (uint32_t c = 0; c < path->outputs; c++)
    glide_add(&layer->gains[c % 2], out[c], bus[c], chunk->frames);
  glide_advance(&layer->gains[0], chunk->frames);
  glide_advance(&layer->gains[1], chunk->frames);
  if (layer->absent_frames > delay_reach(&layer->delay))
    path->running_layers &= ~(1U << l);
}

static void apply_crossfeed(Glide *crossfeed, float *left, float *right, uint32_t frames) {
  const Glide share = *crossfeed;
  for (int32_t i = 0; i < (int32_t)frames; i++) {
    const float moved = (right[i] - left[i]) * glide_value(&share, i);
    left[i] += moved;
    right[i] -= moved;
  }
  glide_advance(crossfeed, frames);
}

static bool still_glides(const WetPath *path) {
  const Glide *gains = path->layers[0].gains;
  uint32_t left = gains[0].frames_left | gains[1].frames_left | path->crossfeed.frames_left;
  for (uint32_t b = 0; b < WET_BIQUADS; b++)
    left |= path->biquads[b].frames_left;
  return left != 0;
}

void wet_path_run(WetPath *path, const WetChunk *chunk, float *const *out) {
  const uint32_t frames = chunk->frames;
  const bool has_other_layers =
      chunk->present != path->present || (chunk->filled & ~path->running_layers);
  path->present = chunk->present;
  follow_silence(path, chunk);
  if (wet_path_is_at_rest(path))
    start_afresh(path);
  else if (has_other_layers)
    aim(path, path->glide_frames);
  path->running_layers |= chunk->filled;

  // Where the sum is made, the caller's buffers are not: some of them may be the same.
  float *const *sum = wet_path_bus(path, 0, SIDE_INCOMING);
  for (uint32_t c = 0; c < path->outputs; c++)
    samples_clear(sum[c], frames);
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    if (path->running_layers >> l & 1)
      add_layer(path, l, chunk, sum);
  if (!glide_is_at(&path->crossfeed, 0))
    apply_crossfeed(&path->crossfeed, sum[0], sum[1], frames);
  for (uint32_t b = 0; b < WET_BIQUADS; b++)
    biquad_run(&path->biquads[b], path->states + b * pairs_of(path), sum, path->outputs, frames);
  delay_run(&path->predelay, sum, frames);
  for (uint32_t c = 0; c < path->outputs; c++)
    samples_copy(out[c], sum[c], frames);
  path->is_gliding = path->is_gliding && still_glides(path);
}
