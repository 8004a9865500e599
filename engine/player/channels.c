// SPDX-License-Identifier: ISC
#include "player/channels.h"

#include "base/samples.h"
#include "player/meters.h"

/// A microphone that rings has to come down at once.
enum { GLIDES_PER_SECOND = 200, PIECE = 4096 };

struct Channels {
  uint32_t inputs, outputs, glide_frames;
  float *scaled; ///< A piece of each input.
  Channel all[]; ///< The inputs, and then the outputs.
};

Channels *channels_new(uint32_t inputs, uint32_t outputs, uint32_t rate) {
  Channels *channels = touched_new(sizeof *channels + ((size_t)inputs + outputs) * sizeof(Channel));
  float *scaled = channels ? samples_new((size_t)inputs * PIECE) : NULL;
  if (!scaled) {
    free(channels);
    return NULL;
  }
  *channels = (Channels){inputs, outputs, rate / GLIDES_PER_SECOND, scaled};
  for (uint32_t c = 0; c < inputs + outputs; c++)
    channels->all[c].gain = 1;
  return channels;
}

void channels_free(Channels *channels) {
  if (channels)
    free(channels->scaled);
  free(channels);
}

Channel *channels_find(Channels *channels, PinfoldSide side, uint32_t channel) {
  if (!channels || channel >= (side == PINFOLD_INPUT ? channels->inputs : channels->outputs))
    return NULL;
  return &channels->all[side == PINFOLD_INPUT ? channel : channels->inputs + channel];
}

static void measure(Channel *channel, const float *samples, uint32_t frames) {
  const float peak = meters_peak(&samples, 1, frames);
  if (peak > atomic_load_explicit(&channel->peak, memory_order_relaxed))
    atomic_store_explicit(&channel->peak, peak, memory_order_relaxed);
}

/// Returns where the result is: in `to`, unless there was nothing to do.
static const float *scale(Channel *channel, uint32_t glide_frames, float *to, const float *from,
                          uint32_t frames) {
  glide_to(&channel->glide, channel->is_muted ? 0 : channel->gain, glide_frames);
  const bool scales = from && !glide_is_at(&channel->glide, 1);
  if (scales)
    glide_scale(&channel->glide, to, from, frames);
  glide_advance(&channel->glide, frames);
  return scales ? to : from;
}

void channels_process(Channels *channels, PinfoldEngine *engine, const float *const *in,
                      float *const *out, size_t frames, bool is_first) {
  const uint32_t glide_frames = is_first ? 0 : channels->glide_frames;
  Channel *inputs = channels->all, *outputs = inputs + channels->inputs;
  const float *from[PINFOLD_MAX_CHANNELS];
  float *to[PINFOLD_MAX_CHANNELS];
  for (size_t done = 0; done < frames; done += PIECE) {
    const uint32_t run = (uint32_t)MIN(frames - done, PIECE);
    for (uint32_t c = 0; c < channels->inputs; c++) {
      const float *samples = in && in[c] ? in[c] + done : NULL;
      measure(&inputs[c], samples, run);
      from[c] = scale(&inputs[c], glide_frames, channels->scaled + (size_t)c * PIECE, samples, run);
    }
    for (uint32_t c = 0; c < channels->outputs; c++)
      to[c] = out && out[c] ? out[c] + done : NULL;
    pinfold_process(engine, from, to, run);
    for (uint32_t c = 0; c < channels->outputs; c++)
      measure(&outputs[c], scale(&outputs[c], glide_frames, to[c], to[c], run), run);
  }
}
