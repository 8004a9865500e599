// SPDX-License-Identifier: ISC
// The benchmark's filters and input. Each path is a stretch of one pool of noise, at its own offset
// and gain, so a matrix of any size is read at the speed of memory. Each input is one loop of
// noise, from its own place, so it costs nothing to make and the output repeats too.
#ifndef PINFOLD_BENCH_NOISE_H
#define PINFOLD_BENCH_NOISE_H

#include <pinfold/filter.h>

#define BENCH_RATE 48000u

/// The frames after which the input repeats. It is prime, so no slip by whole blocks or partitions
/// brings it back into step.
#define NOISE_LOOP 8191u

typedef struct {
  uint32_t inputs, outputs;
  size_t taps;
  float *pool;
  double *folds; ///< The sum of pool[k], pool[k - NOISE_LOOP], and so on down.
  float *loop;   ///< Repeated, so that a block can be read from any place in it.
} Noise;

/// One filter and its input. Different seeds give different ones.
typedef struct {
  const Noise *noise;
  uint32_t filter_seed, input_seed;
} NoiseMatrix;

typedef struct {
  size_t offset;
  float gain;
} NoisePath;

/// Free it whatever the result.
PinfoldStatus noise_init(Noise *noise, uint32_t inputs, uint32_t outputs, size_t taps,
                         uint32_t block, PinfoldError *why);
void noise_free(Noise *noise);

/// Evenly spread over [-1, 1), and the same for the same `index`.
float noise_sample(uint64_t index);

NoisePath noise_path(const NoiseMatrix *matrix, uint32_t input, uint32_t output);

/// Where in the loop an input is at frame 0.
uint32_t noise_input_start(const NoiseMatrix *matrix, uint32_t input);

/// A filter that reads the pool, which must outlive it.
PinfoldStatus noise_filter(const NoiseMatrix *matrix, PinfoldFilter **filter, PinfoldError *why);

/// Writes the pool as a file in `folder`.
PinfoldStatus noise_write_pool(const Noise *noise, const char *folder, PinfoldError *why);

/// Writes a .conf that takes the paths from the pool's file beside it.
PinfoldStatus noise_write_conf(const NoiseMatrix *matrix, const char *path, PinfoldError *why);

/// Writes the paths, ordered by input, as the channels of a float WAV file that claims `rate`.
PinfoldStatus noise_write(const NoiseMatrix *matrix, uint32_t rate, const char *path,
                          PinfoldError *why);

#endif
