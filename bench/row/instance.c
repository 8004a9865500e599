// SPDX-License-Identifier: ISC
#include "row/instance.h"

#include "base/error.h"
#include "base/numbers.h"
#include "child.h"

#include <stdlib.h>
#include <string.h>

#define CACHE_LINE 64u

PinfoldStatus instance_init(Instance *instance, const RowSpec *spec, const Noise *noise,
                            uint32_t number, PinfoldError *why) {
  *instance = (Instance){.spec = spec,
                         .matrix = instance_matrix(noise, number),
                         .in = calloc(spec->inputs, sizeof *instance->in),
                         .out = calloc(spec->outputs, sizeof *instance->out),
                         .places = calloc(spec->inputs, sizeof *instance->places)};
  if (!instance->in || !instance->out || !instance->places)
    return FAIL_NO_MEMORY(why);
  const size_t stride = round_up(spec->settings.block, CACHE_LINE / sizeof(float));
  const size_t bytes = stride * spec->outputs * sizeof(float);
  float *samples = instance->out[0] = aligned_alloc(CACHE_LINE, bytes);
  if (!samples)
    return FAIL_NO_MEMORY(why);
  memset(samples, 0, bytes);
  for (size_t o = 1; o < spec->outputs; o++)
    instance->out[o] = samples + o * stride;
  instance_rewind(instance);
  return PINFOLD_OK;
}

static NoiseMatrix matrix_after(const Instance *instance, uint32_t swaps) {
  NoiseMatrix matrix = instance->matrix;
  matrix.filter_seed += swaps % 2;
  return matrix;
}

PinfoldStatus instance_expect(Instance *instance, PinfoldError *why) {
  if (instance->spec->kind == ROW_FLOOR)
    return reference_echo(&instance->steady[0], &instance->matrix, why);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t swaps = 0; !status && swaps <= instance->spec->swaps; swaps++) {
    const NoiseMatrix matrix = matrix_after(instance, swaps);
    status = reference_steady(&instance->steady[swaps], &matrix, why);
    instance->steady[swaps].compact = row_wants_compact(instance->spec);
  }
  return status;
}

PinfoldStatus instance_open(Instance *instance, PinfoldError *why) {
  static SubjectOpener *const openers[] = {[ROW_API] = subject_open_engine,
                                           [ROW_LADSPA] = subject_open_ladspa,
                                           [ROW_LV2] = subject_open_lv2,
                                           [ROW_FLOOR] = subject_open_echo};
  const RowSpec *spec = instance->spec;
  SubjectOpener *open = spec->kind == ROW_ZITA ? spec->open
                        : spec->sets           ? subject_open_bank
                                               : openers[spec->kind];
  const PinfoldStatus status = open(spec, &instance->matrix, &instance->subject, why);
  child_progress();
  return status;
}

void instance_close(Instance *instance) {
  if (instance->subject)
    instance->subject->close(instance->subject);
  reference_free(&instance->steady[0]);
  reference_free(&instance->steady[1]);
  if (instance->out)
    free(instance->out[0]);
  free(instance->out);
  free(instance->in);
  free(instance->places);
}

void instance_rewind(Instance *instance) {
  instance->frame = 0;
  for (uint32_t i = 0; i < instance->spec->inputs; i++)
    instance->places[i] = noise_input_start(&instance->matrix, i);
}

void instance_feed(Instance *instance, const float *loop) {
  const uint32_t block = instance->spec->settings.block;
  for (uint32_t i = 0; i < instance->spec->inputs; i++) {
    instance->in[i] = loop + instance->places[i];
    instance->places[i] = (instance->places[i] + block) % NOISE_LOOP;
  }
  instance->frame += block;
}

PinfoldStats instance_stats(const Instance *instance) {
  PinfoldStats stats = {.stand_ins = NOT_COUNTED};
  instance->subject->stats(instance->subject, &stats);
  return stats;
}

void instance_set_live(Instance *instance, bool live) {
  if (instance->subject->set_live)
    instance->subject->set_live(instance->subject, live);
}

bool instance_strays(const Instance *instance, const PinfoldStats *stats) {
  const PinfoldBackend wanted = instance->spec->settings.backend;
  return stats->health || (wanted && stats->backend != wanted);
}

void instance_watch(Instance *instance) {
  // In this order: a load that has returned is either settling or done.
  instance->swaps_before = atomic_load(&instance->swaps_loaded);
  instance->subject->stats(instance->subject, &instance->before);
  instance->strayed |= instance_strays(instance, &instance->before);
}

void instance_check(const Instance *instance, const Reference *onset, bool silent, uint32_t first,
                    uint32_t count, Tally *tally) {
  const PinfoldStats after = instance_stats(instance);
  if (after.misses != instance->before.misses)
    return;
  if (instance->subject->keep) {
    instance->subject->keep(instance->subject, instance->out);
    return;
  }
  const uint32_t block = instance->spec->settings.block;
  const uint32_t swaps = instance->swaps_before;
  const bool fading =
      atomic_load(&instance->swaps_begun) != swaps || (swaps > 0 && instance->before.settling);
  const Reference *reference = onset ? onset : &instance->steady[swaps % 2];
  const Reference *other = fading ? &instance->steady[1 - swaps % 2] : NULL;
  const int64_t frame = (silent ? 0 : instance->frame - after.latency) - block;
  for (uint32_t o = first; o < first + count; o++)
    reference_compare(reference, other, o, frame, instance->out[o], block, tally);
}

PinfoldStatus instance_swap(Instance *instance, PinfoldError *why) {
  const uint32_t swaps = atomic_fetch_add(&instance->swaps_begun, 1) + 1;
  const NoiseMatrix matrix = matrix_after(instance, swaps);
  const PinfoldStatus status = subject_load(instance->subject, instance->spec, &matrix, why);
  if (!status)
    atomic_store(&instance->swaps_loaded, swaps);
  return status;
}
