// SPDX-License-Identifier: ISC
#include "engine/fake_gpu/job.h"

#include "base/numbers.h"
#include "support/require.h"

#include <string.h>

void fake_read_window(const MappedRing *ring, const InputSpectra *line, uint32_t input,
                      const Control *job, float *window) {
  const uint32_t frames = 2U << line->shift;
  const uint32_t channel = line->channels ? *REACH(line->channels + input) : input;
  const uint32_t segment = 1U << ring->segment_shift;
  const uint64_t start = (job->block - 1) << line->shift;
  if (job->fresh % 4 || job->fresh > frames)
    test_die("a job has %u fresh frames", job->fresh);
  pinfold_fake_gpu.transforms++;
  memset(window, 0, frames * sizeof *window);
  for (uint32_t frame = frames - job->fresh, run; frame < frames; frame += run) {
    run = MIN(frames - frame, segment - (uint32_t)((start + frame) % segment));
    memcpy(window + frame,
           fake_reach(mapped_ring_at(ring, start + frame, channel), run * sizeof(float)),
           run * sizeof(float));
  }
}

float *fake_spectrum(const void *spectra, uint32_t stride, size_t index) {
  const size_t bytes = (size_t)stride * QUAD_BYTES;
  return fake_reach((const char *)spectra + index * bytes, bytes);
}

static void add_product(const InputSpectra *line, const Target *target, const Control *job,
                        const Product *product, uint32_t format, SelectedRow part, float *sum) {
  const uint32_t age = product->input_and_age >> 8;
  const size_t input = part.input + (product->input_and_age & 0xFF);
  const size_t tiles = (size_t)1 << (line->shift - 1 - target->tile_shift);
  const size_t words = (tiles - 1) * product->tile_stride + tile_words(format, target->tile_shift);
  const char *filter = fake_reach(product->spectrum, words * WORD_BYTES);
  if (age >= job->ages)
    return;
  const float *spectrum =
      fake_spectrum(line->delay_line, line->stride,
                    input * line->depth + (job->place + line->depth - age) % line->depth);
  for (size_t tile = 0; tile < tiles; tile++) {
    const size_t at = 4 * tile << target->tile_shift;
    fake_add_product(filter + tile * product->tile_stride * WORD_BYTES, format, spectrum + at,
                     part.weight, 1U << target->tile_shift, sum + at);
  }
}

static const Transition *transition_of(const InputSpectra *line) {
  const Transition *transition = REACH(REACH(line->bank)->transition);
  return fake_reach(REACH(line->bank)->transition,
                    transition_length(transition) * sizeof *transition);
}

void fake_copy_transition(const InputSpectra *line, const Transition *from) {
  const size_t bytes = transition_length(REACH(from)) * sizeof *from;
  memcpy(fake_reach(REACH(line->bank)->transition, bytes), fake_reach(from, bytes), bytes);
}

static void add_row(const InputSpectra *line, const Target *target, const Control *job,
                    SelectedRow part, uint32_t output, float *sum) {
  const size_t entry = (size_t)part.row * line->outputs + output;
  const uint32_t *first =
      fake_reach(target->first_product + FORMAT_COUNT * entry, (FORMAT_COUNT + 1) * sizeof *first);
  const Product *products = fake_reach(target->products, first[FORMAT_COUNT] * sizeof *products);
  for (uint32_t format = 0; format < FORMAT_COUNT; format++)
    for (uint32_t p = first[format]; p < first[format + 1] && !pinfold_fake_gpu.hollow; p++)
      add_product(line, target, job, &products[p], format, part, sum);
}

void fake_multiply(const InputSpectra *line, const Target *target, const Control *job) {
  const Transition *transition = line->bank ? transition_of(line) : NULL;
  pinfold_fake_gpu.results++;
  for (uint32_t s = 0; s < sums_of(line); s++) {
    const uint32_t kind = s / line->outputs;
    float *sum =
        memset(fake_spectrum(line->sums, line->stride, s), 0, (size_t)BIN_BYTES << line->shift);
    if (!transition)
      add_row(line, target, job, (SelectedRow){0, 0, 1}, s, sum);
    for (uint32_t k = 0; transition && k < transition->counts[kind]; k++)
      add_row(line, target, job, transition_parts(transition, kind)[k], s % line->outputs, sum);
  }
}

void fake_fade(const InputSpectra *line, const float *before, float *after) {
  const uint32_t frames = transition_of(line)->fade_frames;
  for (uint32_t f = 0; f < frames; f++)
    after[f] += (before[f] - after[f]) * (float)(frames - f) / (float)frames;
}

void fake_write_block(const MappedRing *ring, uint64_t block, uint32_t shift, uint32_t output,
                      const float *samples) {
  const uint32_t run = 1U << MIN(ring->segment_shift, shift);
  for (uint32_t frame = 0; frame < 1U << shift; frame += run) {
    float *to =
        fake_reach(mapped_ring_at(ring, (block << shift) + frame, output), run * sizeof *to);
    memset(to, 0xFF, run * sizeof *to);
    if (fake_may_work())
      memcpy(to, samples + frame, run * sizeof *to);
  }
}

void fake_complete(uint32_t *counter, uint32_t next_job) {
  if (fake_may_work())
    pinfold_fake_gpu.wraps +=
        atomic_exchange((_Atomic uint32_t *)REACH(counter), next_job) > next_job;
}
