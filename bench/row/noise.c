// SPDX-License-Identifier: ISC
#include "row/noise.h"

#include "base/error.h"
#include "base/numbers.h"
#include "child.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POOL_FILE "pool.wav"
#define OFFSETS (1u << 18)
#define OFFSET_STEP 40503u // Odd, so that OFFSETS paths in a row have different offsets.
#define LOOP_STREAM (UINT64_C(1) << 40)
#define GAIN_STREAM (UINT64_C(2) << 40)

// SplitMix64.
float noise_sample(uint64_t index) {
  uint64_t bits = (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
  return (float)(bits >> 40) * 0x1p-23F - 1.0F;
}

PinfoldStatus noise_init(Noise *noise, uint32_t inputs, uint32_t outputs, size_t taps,
                         uint32_t block, PinfoldError *why) {
  const size_t pool_length = taps + OFFSETS;
  const size_t loop_length = (size_t)NOISE_LOOP + block;
  *noise = (Noise){.inputs = inputs,
                   .outputs = outputs,
                   .taps = taps,
                   .pool = malloc(pool_length * sizeof *noise->pool),
                   .folds = malloc(pool_length * sizeof *noise->folds),
                   .loop = malloc(loop_length * sizeof *noise->loop)};
  if (!noise->pool || !noise->folds || !noise->loop)
    return FAIL_NO_MEMORY(why);
  for (size_t k = 0; k < pool_length; k++) {
    noise->pool[k] = noise_sample(k);
    noise->folds[k] = noise->pool[k] + (k < NOISE_LOOP ? 0 : noise->folds[k - NOISE_LOOP]);
  }
  for (size_t k = 0; k < loop_length; k++)
    noise->loop[k] = noise_sample(LOOP_STREAM + k % NOISE_LOOP) / 4;
  return PINFOLD_OK;
}

void noise_free(Noise *noise) {
  free(noise->pool);
  free(noise->folds);
  free(noise->loop);
}

NoisePath noise_path(const NoiseMatrix *matrix, uint32_t input, uint32_t output) {
  const Noise *noise = matrix->noise;
  const uint64_t number =
      ((uint64_t)matrix->filter_seed * noise->inputs + input) * noise->outputs + output;
  const float random = noise_sample(GAIN_STREAM + number);
  // Outputs are about as loud as inputs.
  const float level = 1.0F / sqrtf((float)noise->taps * (float)noise->inputs);
  return (NoisePath){.offset = number * OFFSET_STEP % OFFSETS,
                     .gain = (random + copysignf(1.0F, random)) * level};
}

uint32_t noise_input_start(const NoiseMatrix *matrix, uint32_t input) {
  return (uint32_t)(((uint64_t)matrix->input_seed * matrix->noise->inputs + input) * 3137 %
                    NOISE_LOOP);
}

static PinfoldStatus read_taps(void *context, uint32_t input, uint32_t output, size_t first,
                               size_t count, float *taps, PinfoldError *why) {
  (void)why;
  const NoiseMatrix *matrix = context;
  const NoisePath path = noise_path(matrix, input, output);
  const float *pool = matrix->noise->pool + path.offset + first;
  for (size_t k = 0; k < count; k++)
    taps[k] = path.gain * pool[k];
  child_progress();
  return PINFOLD_OK;
}

PinfoldStatus noise_filter(const NoiseMatrix *matrix, PinfoldFilter **filter, PinfoldError *why) {
  const Noise *noise = matrix->noise;
  PinfoldStatus status = pinfold_filter_new(noise->inputs, noise->outputs, BENCH_RATE, filter, why);
  if (status)
    return status;
  NoiseMatrix *copy = malloc(sizeof *copy);
  if (copy) {
    *copy = *matrix;
    const PinfoldSource source = {.read = read_taps, .release = free, .context = copy};
    status = pinfold_filter_set_source(*filter, &source, why);
  } else {
    status = FAIL_NO_MEMORY(why);
  }
  for (uint32_t cell = 0; !status && cell < noise->inputs * noise->outputs; cell++)
    status = pinfold_filter_set_sourced_path(*filter, cell % noise->inputs, cell / noise->inputs,
                                             noise->taps, why);
  if (status) {
    pinfold_filter_unref(*filter);
    *filter = NULL;
  }
  return status;
}

static bool write_paths(const NoiseMatrix *matrix, SNDFILE *file) {
  enum { CHUNK = 16384 };
  const Noise *noise = matrix->noise;
  const uint32_t channels = noise->inputs * noise->outputs;
  float samples[CHUNK];
  for (size_t first = 0; first < noise->taps; first += CHUNK / channels) {
    const size_t frames = MIN(CHUNK / channels, noise->taps - first);
    for (uint32_t c = 0; c < channels; c++) {
      const NoisePath path = noise_path(matrix, c / noise->outputs, c % noise->outputs);
      for (size_t k = 0; k < frames; k++)
        samples[k * channels + c] = path.gain * noise->pool[path.offset + first + k];
    }
    if (sf_writef_float(file, samples, (sf_count_t)frames) != (sf_count_t)frames)
      return false;
    child_progress();
  }
  return true;
}

static SNDFILE *create_wav(const char *path, uint32_t rate, uint32_t channels) {
  SF_INFO info = {.samplerate = (int)rate,
                  .channels = (int)channels,
                  .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  return sf_open(path, SFM_WRITE, &info);
}

static PinfoldStatus finish_wav(SNDFILE *file, bool written, const char *path, PinfoldError *why) {
  const PinfoldStatus status =
      written ? PINFOLD_OK : FAIL(why, PINFOLD_IO_ERROR, "%s: %s", path, sf_strerror(file));
  if (file)
    sf_close(file);
  return status;
}

PinfoldStatus noise_write(const NoiseMatrix *matrix, uint32_t rate, const char *path,
                          PinfoldError *why) {
  SNDFILE *file = create_wav(path, rate, matrix->noise->inputs * matrix->noise->outputs);
  return finish_wav(file, file && write_paths(matrix, file), path, why);
}

PinfoldStatus noise_write_pool(const Noise *noise, const char *folder, PinfoldError *why) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" POOL_FILE, folder);
  const sf_count_t frames = (sf_count_t)(noise->taps + OFFSETS);
  SNDFILE *file = create_wav(path, BENCH_RATE, 1);
  return finish_wav(file, file && sf_writef_float(file, noise->pool, frames) == frames, path, why);
}

PinfoldStatus noise_write_conf(const NoiseMatrix *matrix, const char *path, PinfoldError *why) {
  const Noise *noise = matrix->noise;
  FILE *file = fopen(path, "we");
  if (file)
    fprintf(file, "/convolver/new %u %u 64 %zu\n", noise->inputs, noise->outputs, noise->taps);
  for (uint32_t i = 0; file && i < noise->inputs; i++)
    for (uint32_t o = 0; o < noise->outputs; o++) {
      const NoisePath taps = noise_path(matrix, i, o);
      fprintf(file, "/impulse/read %u %u %.9g 0 %zu %zu 1 " POOL_FILE "\n", i + 1, o + 1,
              (double)taps.gain, taps.offset, noise->taps);
    }
  return file && fclose(file) == 0 ? PINFOLD_OK
                                   : FAIL(why, PINFOLD_IO_ERROR, "%s: %s", path, strerror(errno));
}
