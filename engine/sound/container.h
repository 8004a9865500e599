// SPDX-License-Identifier: ISC
// What a header says that libsndfile keeps to itself or gets wrong. [one thread at a time]
#ifndef PINFOLD_SOUND_CONTAINER_H
#define PINFOLD_SOUND_CONTAINER_H

#include "sound/bytes.h"
#include "sound/speakers.h"

typedef enum {
  CONTAINER_OTHER,
  CONTAINER_WAV, ///< Also RIFX and RF64.
  CONTAINER_W64,
  CONTAINER_AIFF, ///< Also Amiga's IFF.
  CONTAINER_CAF,
  CONTAINER_AU,
  CONTAINER_FLAC, ///< From here on, the samples are in no chunk.
  CONTAINER_OGG,
  CONTAINER_MPEG,
} ContainerKind;

typedef struct {
  ContainerKind kind;
  bool big_endian;      ///< Its sizes are.
  uint64_t start;       ///< Past an ID3 tag, but for MPEG, whose decoder reads that.
  uint64_t samples_at;  ///< 0 if they were not found.
  uint64_t samples_end; ///< UNKNOWN_SIZE if the writer could not know.
  Speakers speakers;
  bool ambisonic;
  bool holds_mpeg; ///< Also inside WAV.
  /// Bytes to show libsndfile in place of some that it would misread.
  struct {
    uint64_t at;
    size_t size;
    unsigned char bytes[8];
  } patch;
} Container;

/// Reads no further than the first samples.
Container container_read(Bytes *bytes);

/// A chunk of WAV, W64, AIFF or CAF, or a block of FLAC, whose `id[0]` is its type.
typedef struct {
  char id[5];
  uint64_t at, size; ///< Of its content.
  uint64_t next;
} FileChunk;

/// Steps to the next chunk, or to the first if `chunk` is all zeros. False if there is none.
bool container_next(Bytes *bytes, const Container *container, FileChunk *chunk);

enum { FLAC_COMMENTS = 4, FLAC_CUE_SHEET = 5, FLAC_PICTURE = 6, FLAC_LAST_BLOCK = 0x80 };

#define FLAC_SPEAKERS_TAG "WAVEFORMATEXTENSIBLE_CHANNEL_MASK="

#endif
