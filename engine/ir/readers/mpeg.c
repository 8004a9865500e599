// SPDX-License-Identifier: ISC
// MP3 and its kin, through libmpg123. libsndfile has the same decoder, but lets it print to stderr,
// pass over damage, and stop at a length that it has only guessed.
#include "ir/readers/mpeg.h"

#include "base/error.h"

#ifdef PINFOLD_HAVE_MPEG

#include "base/numbers.h"

#include <mpg123.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Without a look at the end of the file, the only length that it gives is one that is stated.
#define DECODER_FLAGS                                                                              \
  (MPG123_QUIET | MPG123_FORCE_FLOAT | MPG123_GAPLESS | MPG123_NO_RESYNC | MPG123_NO_PEEK_END |    \
   MPG123_NO_FRANKENSTEIN | MPG123_SKIP_ID3V2)

typedef struct {
  float *samples; ///< Interleaved.
  size_t count, capacity;
} Decoded;

static bool append(Decoded *decoded, const unsigned char *bytes, size_t size) {
  const size_t count = decoded->count + size / sizeof(float);
  if (count == decoded->count)
    return true;
  if (!decoded->samples || count > decoded->capacity) {
    float *samples = reallocarray(decoded->samples, count + count / 2, sizeof *samples);
    if (!samples)
      return false;
    decoded->samples = samples;
    decoded->capacity = count + count / 2;
  }
  memcpy(decoded->samples + decoded->count, bytes, size);
  decoded->count = count;
  return true;
}

static PinfoldStatus read_header(Clip *clip, mpg123_handle *decoder, PinfoldError *why) {
  if (mpg123_param(decoder, MPG123_FLAGS, DECODER_FLAGS, 0) != MPG123_OK)
    return FAIL(why, PINFOLD_UNAVAILABLE, "%s: %s", clip->path, mpg123_strerror(decoder));
  if (mpg123_open(decoder, clip->path) != MPG123_OK)
    return file_fail(clip->path, why);
  long rate;
  int channels, encoding;
  struct mpg123_frameinfo frame;
  if (mpg123_getformat(decoder, &rate, &channels, &encoding) != MPG123_OK ||
      encoding != MPG123_ENC_FLOAT_32 || mpg123_info(decoder, &frame) != MPG123_OK)
    return FAIL(why, PINFOLD_BAD_FILE, "%s: not audio, or truncated before its first samples",
                clip->path);
  clip->rate = (uint32_t)rate;
  clip->channels = (uint32_t)channels;
  (void)snprintf(clip->format, sizeof clip->format, "MPEG, layer %d", frame.layer);
  return PINFOLD_OK;
}

/// Some programs fill a file's last sector with zeros. More of them are a download that broke off.
static bool only_padding_follows(const Clip *clip, off_t offset) {
  enum { SECTOR_BYTES = 4096, ID3V1_BYTES = 128 };
  char rest[SECTOR_BYTES + ID3V1_BYTES + 1];
  size_t size = sizeof rest;
  if (file_read_bytes(clip->path, (long)offset, rest, &size, NULL) || size == sizeof rest)
    return false;
  if (size >= ID3V1_BYTES && memcmp(rest + size - ID3V1_BYTES, "TAG", 3) == 0)
    size -= ID3V1_BYTES;
  while (size > 0 && rest[size - 1] == 0)
    size--;
  return size == 0;
}

static PinfoldStatus decode(Clip *clip, mpg123_handle *decoder, Decoded *decoded,
                            PinfoldError *why) {
  const off_t stated_frames = mpg123_length(decoder);
  int result = MPG123_OK;
  off_t decoded_to = 0;
  while (result == MPG123_OK) {
    unsigned char *bytes = NULL;
    size_t size = 0;
    result = mpg123_decode_frame(decoder, NULL, &bytes, &size);
    if (result == MPG123_OK)
      decoded_to = mpg123_tell_stream(decoder);
    if (!append(decoded, bytes, size))
      return FAIL_NO_MEMORY(why);
    clip->frames = decoded->count / clip->channels;
    if (MAX((off_t)clip->frames, stated_frames) > PINFOLD_MAX_TAPS)
      return clip_fail_too_long(clip, why);
  }
  const bool has_ended = result == MPG123_DONE || only_padding_follows(clip, decoded_to);
  if (!has_ended || (off_t)clip->frames < stated_frames)
    return clip_fail_truncated(clip, why);
  return PINFOLD_OK;
}

static PinfoldStatus deinterleave(Clip *clip, const Decoded *decoded, PinfoldError *why) {
  clip->samples = malloc((decoded->count + 1) * sizeof *clip->samples);
  if (!clip->samples)
    return FAIL_NO_MEMORY(why);
  for (size_t i = 0; i < decoded->count; i++)
    clip->samples[i % clip->channels * clip->frames + i / clip->channels] = decoded->samples[i];
  return PINFOLD_OK;
}

PinfoldStatus mpeg_read(Clip *clip, PinfoldError *why) {
  mpg123_handle *decoder = mpg123_new(NULL, NULL);
  if (!decoder)
    return FAIL_NO_MEMORY(why);
  Decoded decoded = {0};
  PinfoldStatus status = read_header(clip, decoder, why);
  if (!status)
    status = decode(clip, decoder, &decoded, why);
  if (!status)
    status = deinterleave(clip, &decoded, why);
  free(decoded.samples);
  mpg123_delete(decoder);
  return status;
}

#else

PinfoldStatus mpeg_read(Clip *clip, PinfoldError *why) {
  return FAIL(why, PINFOLD_UNAVAILABLE, "%s: this Pinfold was built without libmpg123", clip->path);
}

#endif
