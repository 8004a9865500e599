// SPDX-License-Identifier: ISC
#include "ir/readers/audio.h"

#include "base/error.h"
#include "base/numbers.h"
#include "sound/sound.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_SAMPLES = 16384 }; // libsndfile has at most 1024 channels.

static void close_sound(Sound *sound) {
  sound_close(sound);
  close(sound->bytes.descriptor);
}

static PinfoldStatus open_sound(const Clip *clip, Sound *sound, PinfoldError *why) {
  const int descriptor = open(clip->path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return file_fail(clip->path, why);
  const RawSamples raw = {clip->facts.kind == FILE_RAW ? clip->facts.raw_format : PINFOLD_RAW_NONE,
                          .channels = 1, .rate = PINFOLD_MIN_RATE, .flag = "--ir-format"};
  const PinfoldStatus status = sound_open(sound, descriptor, clip->path, &raw, why);
  if (status)
    close_sound(sound);
  return status;
}

/// For a header with no length, as an encoder writes it to a pipe.
static PinfoldStatus count_frames(Clip *clip, Sound *sound, PinfoldError *why) {
  float chunk[CHUNK_SAMPLES];
  PinfoldStatus status = PINFOLD_OK;
  for (size_t got = 1; !status && got;) {
    status = sound_read(sound, chunk, CHUNK_SAMPLES / clip->channels, &got, why);
    if (sound->frames_read > PINFOLD_MAX_TAPS)
      return clip_fail_too_long(clip, why);
  }
  clip->frames = sound->frames_read;
  return status;
}

static const char *format_name(int format) {
  SF_FORMAT_INFO info = {.format = format};
  return sf_command(NULL, SFC_GET_FORMAT_INFO, &info, sizeof info) == 0 ? info.name : "unknown";
}

/// mcfx keeps the number of inputs in the keywords tag, which libsndfile passes over.
static int read_packed_tag(Sound *sound) {
  for (FileChunk chunk = {0}; container_next(&sound->bytes, &sound->container, &chunk);) {
    if (strcmp(chunk.id, "LIST") != 0 || !bytes_match(&sound->bytes, chunk.at, "INFO"))
      continue;
    char list[4096] = {0};
    bytes_read(&sound->bytes, chunk.at, list, MIN(chunk.size, sizeof list - 16));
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

static void read_header(Clip *clip, Sound *sound) {
  const char *container_name = format_name(sound->format & SF_FORMAT_TYPEMASK);
  (void)snprintf(clip->format, sizeof clip->format, "%.*s, %s", (int)strcspn(container_name, " "),
                 container_name, format_name(sound->format & SF_FORMAT_SUBMASK));
  clip->rate = sound->rate;
  clip->ambisonic = sound->container.ambisonic;
  clip->packed_inputs = read_packed_tag(sound);
}

PinfoldStatus audio_open(Clip *clip, PinfoldError *why) {
  Sound sound = {0};
  PinfoldStatus status = open_sound(clip, &sound, why);
  if (status)
    return status;
  clip->channels = sound.channels;
  clip->frames = sound.frames;
  if (clip->facts.kind == FILE_RAW)
    (void)snprintf(clip->format, sizeof clip->format, "raw, %s",
                   pinfold_raw_format_name(clip->facts.raw_format));
  else
    read_header(clip, &sound);
  if (sound.frames == UNKNOWN_FRAMES)
    status = count_frames(clip, &sound, why);
  close_sound(&sound);
  return status;
}

static PinfoldStatus check_samples(const Clip *clip, const float *chunk, size_t count,
                                   uint64_t frame, PinfoldError *why) {
  const bool raw = clip->facts.kind == FILE_RAW;
  int bad = 0;
  for (size_t i = 0; i < count; i++)
    bad |= !(fabsf(chunk[i]) <= LARGEST_TAP);
  if (!bad)
    return PINFOLD_OK;
  size_t at = 0;
  while (fabsf(chunk[at]) <= LARGEST_TAP)
    at++;
  return FAIL(why, PINFOLD_BAD_FILE, "%s: channel %zu holds %s at frame %llu%s", clip->path,
              at % clip->channels + 1,
              isfinite(chunk[at]) ? "an impossible value" : "a NaN or an infinity",
              (unsigned long long)(frame + at / clip->channels), raw ? ": check --ir-format" : "");
}

static PinfoldStatus decode(const Clip *clip, Sound *sound, const Region *region, float *samples,
                            PinfoldError *why) {
  if (region->first && sound_seek(sound, region->first, why))
    return PINFOLD_BAD_FILE;
  float chunk[CHUNK_SAMPLES];
  for (uint64_t done = 0; done < region->frames;) {
    const size_t frames = MIN(region->frames - done, CHUNK_SAMPLES / clip->channels);
    size_t got;
    PinfoldStatus status = sound_read(sound, chunk, frames, &got, why);
    if (!status)
      status = got < frames
                   ? clip_fail_truncated(clip, why)
                   : check_samples(clip, chunk, frames * clip->channels, region->first + done, why);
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
  Sound sound = {0};
  PinfoldStatus status = open_sound(clip, &sound, why);
  const bool same_channels = status || (sound.channels && sound.channels == clip->channels);
  if (!status) {
    status = same_channels ? decode(clip, &sound, region, samples, why) : PINFOLD_OK;
    close_sound(&sound);
  }
  if (!same_channels || !is_unchanged(clip))
    return FAIL(why, PINFOLD_IO_ERROR, "%s: changed or went away while it was in use", clip->path);
  return status;
}
