// SPDX-License-Identifier: ISC
#include "ir/motion/ring.h"

#include "ir/motion/set_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  ClipCache cache;
  Clip *clips[PINFOLD_MAX_CHANNELS];
} Ring;

static void release(void *context) {
  Ring *ring = context;
  clip_cache_clear(&ring->cache);
  free(ring);
}

static PinfoldStatus read_set(Bank *bank, uint32_t set, uint32_t emitter, Responses *responses,
                              PinfoldError *why) {
  Ring *ring = bank->context;
  const Clip *clip = ring->clips[emitter];
  PinfoldStatus status = responses_allocate(responses, bank, clip->path, clip->frames, why);
  responses->rate = clip->rate;
  ring->cache.memory = 2 * clip->frames * sizeof(float); // Both ears in one pass, and no more.
  for (uint32_t ear = 0; !status && ear < 2; ear++) {
    const float *samples;
    status = clip_cache_samples(&ring->cache, clip, 2 * set + ear, 0, clip->frames, &samples, why);
    if (!status)
      memcpy(responses->samples + ear * clip->frames, samples, clip->frames * sizeof *samples);
  }
  return status;
}

static PinfoldStatus open_files(const Load *load, Bank *bank, PinfoldError *why) {
  Ring *ring = calloc(1, sizeof *ring);
  *bank = (Bank){.read = read_set, .release = release, .context = ring};
  const size_t count = load->options->file_count;
  load->report->ir.layout = load->options->layout;
  if (!ring)
    return FAIL_NO_MEMORY(why);
  if (load->options->channel)
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: is read as a bank, so no channel can be chosen",
                load->path);
  if (count > PINFOLD_MAX_CHANNELS)
    return FAIL(why, PINFOLD_TOO_LARGE, "%s: %zu files, each for an input: the limit is %u",
                load->path, count, PINFOLD_MAX_CHANNELS);
  uint32_t channels = 0;
  for (size_t i = 0; i < count; i++) {
    const PinfoldStatus status =
        set_file_open(load, &ring->cache, load->options->files[i], &ring->clips[i], why);
    if (status)
      return status;
    const Clip *clip = ring->clips[i];
    if (clip->channels % 2)
      return FAIL(why, PINFOLD_BAD_LAYOUT,
                  "%s: the %s layout needs pairs of channels, but here are %u", clip->path,
                  pinfold_layout_name(load->options->layout), clip->channels);
    if (i && clip->channels != channels)
      return FAIL(why, PINFOLD_BAD_LAYOUT,
                  "%s: has %u angles, but %s has %u: all must have as many", clip->path,
                  clip->channels / 2, load->path, channels / 2);
    channels = clip->channels;
    if (!i)
      (void)snprintf(bank->format, sizeof bank->format, "%s", clip->format);
  }
  // With no memory, the cache leaves the samples in their files.
  const PinfoldStatus status = clip_cache_load(&ring->cache, why);
  return status ? status : bank_allocate(bank, load->path, channels / 2, count, 2, why);
}

bool ring_is_named(const PinfoldIrOptions *options) {
  return options->layout == PINFOLD_LAYOUT_BRS || options->layout == PINFOLD_LAYOUT_HRIR_RING;
}

PinfoldStatus ring_open(const Load *load, Bank *bank, PinfoldError *why) {
  const PinfoldStatus status = open_files(load, bank, why);
  const bool of_heads = load->options->layout == PINFOLD_LAYOUT_BRS;
  (void)snprintf(bank->convention, sizeof bank->convention, "a ring of %s angles",
                 of_heads ? "head" : "source");
  if (!of_heads)
    bank->inputs = bank->emitters > 1 ? INPUTS_FILES : INPUTS_LOUDSPEAKERS;
  for (uint32_t set = 0; !status && set < bank->sets; set++) {
    const double angle = 360.0 * set / bank->sets;
    if (of_heads)
      bank->listeners[set].head = axes_of_pose(angle, 0, 0);
    for (uint32_t e = 0; !of_heads && e < bank->emitters; e++)
      bank->sources[set * bank->emitters + e] = vector_towards(angle, 0);
  }
  return status;
}
