// SPDX-License-Identifier: ISC
#include "ir/readers/audio.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/readers/truncation.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SAMPLES = 16384 }; // libsndfile has at most 1024 channels.

static const struct {
  int encoding;
  unsigned bytes;
} raw_formats[] = {
    [PINFOLD_RAW_F32] = {SF_FORMAT_FLOAT, 4},      [PINFOLD_RAW_F64] = {SF_FORMAT_DOUBLE, 8},
    [PINFOLD_RAW_S16] = {SF_FORMAT_PCM_16, 2},     [PINFOLD_RAW_S24] = {SF_FORMAT_PCM_24, 3},
    [PINFOLD_RAW_S24IN32] = {SF_FORMAT_PCM_32, 4}, [PINFOLD_RAW_S32] = {SF_FORMAT_PCM_32, 4},
};

static PinfoldStatus open_file(const Clip *clip, SNDFILE **file, SF_INFO *info, PinfoldError *why) {
  // libsndfile keeps the error of a failed open in one place for the whole process.
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  const bool raw = clip->facts.kind == FILE_RAW;
  *info = (SF_INFO){0};
  if (raw)
    *info = (SF_INFO){.samplerate = 48000,
                      .channels = 1,
                      .format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE |
                                raw_formats[clip->facts.raw_format].encoding};
  pthread_mutex_lock(&lock);
  *file = sf_open(clip->path, SFM_READ, info);
  const bool damaged = !*file && sf_error(NULL) != SF_ERR_UNRECOGNISED_FORMAT;
  if (damaged)
    error_format(why, "%s: cannot be read as audio: %s", clip->path, sf_strerror(NULL));
  pthread_mutex_unlock(&lock);
  if (damaged)
    return PINFOLD_BAD_FILE;
  // It takes any bytes for telephone audio if their name ends in .au, .gsm or .vox.
  if (*file && (raw || (info->format & SF_FORMAT_TYPEMASK) != SF_FORMAT_RAW))
    return PINFOLD_OK;
  if (*file)
    sf_close(*file);
  *file = NULL;
  return FAIL(why, PINFOLD_BAD_FILE,
              "%s: not audio in a known format; if it holds raw samples, give --ir-format",
              clip->path);
}

/// For a header with no length, as an encoder writes it to a pipe.
static PinfoldStatus count_frames(Clip *clip, SNDFILE *file, PinfoldError *why) {
  float chunk[CHUNK_SAMPLES];
  clip->frames = 0;
  for (sf_count_t got = 1; got > 0;) {
    got = sf_readf_float(file, chunk, CHUNK_SAMPLES / clip->channels);
    if (sf_error(file) != SF_ERR_NO_ERROR)
      return clip_fail_truncated(clip, why);
    clip->frames += (uint64_t)got;
    if (clip->frames > PINFOLD_MAX_TAPS)
      return clip_fail_too_long(clip, why);
  }
  return PINFOLD_OK;
}

static const char *format_name(int format) {
  SF_FORMAT_INFO info = {.format = format};
  return sf_command(NULL, SFC_GET_FORMAT_INFO, &info, sizeof info) == 0 ? info.name : "unknown";
}

/// mcfx keeps the number of inputs in the keywords tag, which libsndfile passes over.
static int read_packed_tag(SNDFILE *file) {
  SF_CHUNK_INFO chunk = {.id = "LIST", .id_size = 4};
  for (SF_CHUNK_ITERATOR *at = sf_get_chunk_iterator(file, &chunk); at;
       at = sf_next_chunk_iterator(at)) {
    char list[4096] = {0};
    if (sf_get_chunk_size(at, &chunk) != 0)
      continue;
    chunk.data = list;
    chunk.datalen = MIN(chunk.datalen, sizeof list - 16);
    if (sf_get_chunk_data(at, &chunk) != 0 || memcmp(list, "INFO", 4) != 0)
      continue;
    const char *tag = memmem(list, sizeof list - 16, "IKEY", 4);
    if (!tag)
      continue;
    char value[8] = {0}, *end;
    memcpy(value, tag + 8, MIN((unsigned char)tag[4], sizeof value - 1));
    const long inputs = strtol(value, &end, 10);
    return !*end && inputs >= -1 && inputs <= PINFOLD_MAX_CHANNELS ? (int)inputs : 0;
  }
  return 0;
}

static PinfoldStatus read_header(Clip *clip, SNDFILE *file, const SF_INFO *info,
                                 PinfoldError *why) {
  const char *container_name = format_name(info->format & SF_FORMAT_TYPEMASK);
  (void)snprintf(clip->format, sizeof clip->format, "%.*s, %s", (int)strcspn(container_name, " "),
                 container_name, format_name(info->format & SF_FORMAT_SUBMASK));
  if (header_shows_truncation(clip->path, file, info))
    return clip_fail_truncated(clip, why);
  clip->rate = (uint32_t)info->samplerate;
  clip->ambisonic = sf_command(file, SFC_WAVEX_GET_AMBISONIC, NULL, 0) == SF_AMBISONIC_B_FORMAT;
  clip->packed_inputs = read_packed_tag(file);
  return info->frames == SF_COUNT_MAX ? count_frames(clip, file, why) : PINFOLD_OK;
}

PinfoldStatus audio_open(Clip *clip, PinfoldError *why) {
  SNDFILE *file;
  SF_INFO info;
  PinfoldStatus status = open_file(clip, &file, &info, why);
  if (status)
    return status;
  clip->channels = (uint32_t)info.channels;
  clip->frames = (uint64_t)MAX(info.frames, 0);
  if (clip->facts.kind == FILE_RAW) {
    const char *name = pinfold_raw_format_name(clip->facts.raw_format);
    (void)snprintf(clip->format, sizeof clip->format, "raw, %s", name);
    if (clip->facts.status.st_size % raw_formats[clip->facts.raw_format].bytes)
      status = FAIL(why, PINFOLD_BAD_FILE,
                    "%s: %lld bytes are not a whole number of %s samples: check --ir-format",
                    clip->path, (long long)clip->facts.status.st_size, name);
  } else {
    status = read_header(clip, file, &info, why);
  }
  sf_close(file);
  return status;
}

static sf_count_t read_chunk(const Clip *clip, SNDFILE *file, float *chunk, sf_count_t frames) {
  if (clip->facts.kind != FILE_RAW || clip->facts.raw_format != PINFOLD_RAW_S24IN32)
    return sf_readf_float(file, chunk, frames);
  int words[CHUNK_SAMPLES];
  frames = sf_readf_int(file, words, frames);
  for (sf_count_t i = 0; i < frames; i++)
    chunk[i] = (float)(int32_t)((uint32_t)words[i] << 8) * 0x1p-31F;
  return frames;
}

static PinfoldStatus check_samples(const Clip *clip, const float *chunk, size_t count,
                                   uint64_t frame, PinfoldError *why) {
  // Bytes that are read as the wrong kind of float soon give a value that no filter has.
  const bool raw = clip->facts.kind == FILE_RAW;
  const float largest = raw ? 1e12F : FLT_MAX;
  int bad = 0;
  for (size_t i = 0; i < count; i++)
    bad |= !(fabsf(chunk[i]) <= largest);
  if (!bad)
    return PINFOLD_OK;
  size_t at = 0;
  while (fabsf(chunk[at]) <= largest)
    at++;
  return FAIL(why, PINFOLD_BAD_FILE, "%s: channel %zu holds %s at frame %llu%s", clip->path,
              at % clip->channels + 1,
              isfinite(chunk[at]) ? "an impossible value" : "a NaN or an infinity",
              (unsigned long long)(frame + at / clip->channels), raw ? ": check --ir-format" : "");
}

static PinfoldStatus decode(const Clip *clip, SNDFILE *file, const Region *region, float *samples,
                            PinfoldError *why) {
  if (region->first && sf_seek(file, (sf_count_t)region->first, SEEK_SET) < 0)
    return clip_fail_truncated(clip, why);
  float chunk[CHUNK_SAMPLES];
  for (uint64_t done = 0; done < region->frames;) {
    const size_t frames = MIN(region->frames - done, CHUNK_SAMPLES / clip->channels);
    if (read_chunk(clip, file, chunk, (sf_count_t)frames) != (sf_count_t)frames)
      return clip_fail_truncated(clip, why);
    const PinfoldStatus status =
        check_samples(clip, chunk, frames * clip->channels, region->first + done, why);
    if (status)
      return status;
    for (uint32_t c = 0; c < region->channels; c++) {
      float *out = samples + c * region->frames + done;
      for (size_t i = 0; i < frames; i++)
        out[i] = chunk[i * clip->channels + region->channel + c];
    }
    done += frames;
  }
  return PINFOLD_OK;
}

static bool is_unchanged(const Clip *clip) {
  const struct stat *then = &clip->facts.status;
  struct stat now;
  return stat(clip->path, &now) == 0 && now.st_size == then->st_size &&
         now.st_mtim.tv_sec == then->st_mtim.tv_sec && now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

PinfoldStatus audio_read(const Clip *clip, const Region *region, float *samples,
                         PinfoldError *why) {
  SNDFILE *file;
  SF_INFO info;
  PinfoldStatus status = open_file(clip, &file, &info, why);
  const bool same_channels = status || (uint32_t)info.channels == clip->channels;
  if (!status && same_channels)
    status = decode(clip, file, region, samples, why);
  if (file)
    sf_close(file);
  if (!same_channels || !is_unchanged(clip))
    return FAIL(why, PINFOLD_IO_ERROR, "%s: changed or went away while it was in use", clip->path);
  return status;
}
