// SPDX-License-Identifier: ISC
// The header of a WAV or RF64 file. libsndfile's cannot go to a pipe, nor take chunks as they are,
// and it makes up a channel mask where there is none. [any thread]
#ifndef PINFOLD_COMMON_WAVE_HEADER_H
#define PINFOLD_COMMON_WAVE_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t channels, rate, sample_bytes;
  bool integer;
  uint32_t speakers; ///< A channel mask, or 0.
  bool ambisonic;
  bool may_grow;    ///< Leaves room to become RF64, and does so past 4 GiB.
  bool always_rf64; ///< With `may_grow`.
  size_t tags_size; ///< The chunks that the caller puts between the two parts.
} WaveFormat;

typedef struct {
  unsigned char start[128]; ///< Up to the tags.
  size_t start_size;
  unsigned char data[8]; ///< From there to the samples.
} WaveHeader;

/// Its size does not depend on `frames`. UINT64_MAX, or too many to state, gives sizes of all ones.
WaveHeader wave_header(const WaveFormat *format, uint64_t frames);

#endif
