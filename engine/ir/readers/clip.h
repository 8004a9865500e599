// SPDX-License-Identifier: ISC
// The channels of taps in one file, whatever its format.
#ifndef PINFOLD_IR_READERS_CLIP_H
#define PINFOLD_IR_READERS_CLIP_H

#include "base/error.h"
#include "ir/common/memo.h"
#include "ir/readers/file.h"

/// No filter has a larger tap, and bytes that are read as the wrong kind of float soon give one.
#define LARGEST_TAP 1e12F

typedef struct {
  uint32_t bytes;        ///< 0: text.
  uint32_t integer_bits; ///< The lowest of them; 0 for a float.
  uint32_t big_endian;
} SampleCode;

/// What a configuration says of a file with no header. It has no padding.
typedef struct {
  uint32_t given; ///< If not, the content decides.
  SampleCode code;
  uint64_t skipped_bytes, skipped_lines;
  uint64_t count; ///< The bytes to read, or the lines of text. 0: all.
} Coding;

typedef struct {
  char *name, *path; ///< As in PinfoldIrFile.
  FileFacts facts;
  Coding coding;
  Key key;      ///< Stands for its samples.
  bool put_off; ///< An earlier load read the same, so it is decoded only if it is asked for.
  char format[96];
  uint32_t channels;
  uint32_t rate; ///< 0: the file does not say.
  uint64_t frames;
  int packed_inputs; ///< From mcfx's tag: -1 is a diagonal matrix, and 0 no tag.
  bool ambisonic;    ///< The header says B-format.
  float *samples;    ///< One channel after another; NULL while they are only in the file.
} Clip;

static inline PinfoldStatus clip_fail_truncated(const Clip *clip, PinfoldError *why) {
  return FAIL(why, PINFOLD_BAD_FILE, "%s: truncated or damaged: it cannot be read to its end",
              clip->path);
}

/// For a file whose length is found by decoding it, which stops at the limit.
static inline PinfoldStatus clip_fail_too_long(const Clip *clip, PinfoldError *why) {
  return FAIL(why, PINFOLD_TOO_LARGE, "%s: too long: the limit is %u frames", clip->path,
              PINFOLD_MAX_TAPS);
}

#endif
