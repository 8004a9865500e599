// SPDX-License-Identifier: ISC
#include "ir/readers/clip_cache.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/list.h"
#include "ir/readers/coded.h"
#include "ir/readers/coefficients.h"
#include "ir/readers/mpeg.h"

#include <search.h>
#include <string.h>

static int compare_names(const void *a, const void *b) {
  const Clip *first = a, *second = b;
  const int order = strcmp(first->name, second->name);
  return order ? order : memcmp(&first->coding, &second->coding, sizeof first->coding);
}

void clip_cache_clear(ClipCache *cache) {
  for (size_t i = 0; i < cache->count; i++) {
    Clip *clip = cache->clips[i];
    if (clip->name)
      tdelete(clip, &cache->by_name, compare_names);
    free(clip->name);
    free(clip->path);
    free(clip->samples);
    free(clip);
  }
  free(cache->clips);
  free(cache->window);
  *cache = (ClipCache){0};
}

static Clip *find(const ClipCache *cache, const char *name, const Coding *coding) {
  const Clip key = {.name = (char *)name, .coding = *coding};
  Clip **found = tfind(&key, &cache->by_name, compare_names);
  return found ? *found : NULL;
}

Clip *clip_cache_find(const ClipCache *cache, const char *name) {
  return find(cache, name, &(Coding){0});
}

static PinfoldStatus add(ClipCache *cache, const char *name, const char *path, const Coding *coding,
                         Report *report, Clip **clip, PinfoldError *why) {
  Clip **clips = list_grow(cache->clips, cache->count, sizeof(Clip *));
  if (!clips)
    return FAIL_NO_MEMORY(why);
  cache->clips = clips;
  Clip *made = calloc(1, sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  *clip = clips[cache->count++] = made;
  made->coding = *coding;
  made->key = key_unique();
  made->name = strdup(name);
  made->path = strdup(path);
  if (!made->name || !made->path || !tsearch(made, &cache->by_name, compare_names))
    return FAIL_NO_MEMORY(why);
  if (report)
    report_file(report, name, path);
  return PINFOLD_OK;
}

PinfoldStatus clip_cache_add(ClipCache *cache, const char *name, const char *path, Report *report,
                             Clip **clip, PinfoldError *why) {
  return add(cache, name, path, &(Coding){0}, report, clip, why);
}

static PinfoldStatus read_coefficients(Clip *clip, Report *report, PinfoldError *why) {
  char *text;
  PinfoldStatus status = file_read_text(clip->path, &text, why);
  if (!status)
    status = coefficients_parse(clip, text, report, why);
  free(text);
  return status;
}

static PinfoldStatus open_clip(Clip *clip, Report *report, PinfoldError *why) {
  if (clip->coding.given)
    return coded_read(clip, report, why);
  switch (clip->facts.kind) {
  case FILE_AUDIO:
  case FILE_RAW:
    return audio_open(clip, why);
  case FILE_MPEG:
    return mpeg_read(clip, why);
  case FILE_TEXT:
    return read_coefficients(clip, report, why);
  default:
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: a %s file cannot be combined with other files",
                clip->path, clip->facts.kind == FILE_SOFA ? "SOFA" : ".conf");
  }
}

/// A file that was written within the last tick of its clock may change again, and not show it.
static bool has_settled(const struct stat *file) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const double seconds = (double)(now.tv_sec - file->st_ctim.tv_sec) +
                         (double)(now.tv_nsec - file->st_ctim.tv_nsec) / NS_PER_S;
  return seconds > (file->st_ctim.tv_nsec ? 0.02 : 2);
}

static Key key_of(const Clip *clip) {
  const struct stat *file = &clip->facts.status;
  const int64_t identity[] = {(int64_t)file->st_dev, (int64_t)file->st_ino, file->st_size,
                              file->st_mtim.tv_sec,  file->st_mtim.tv_nsec, file->st_ctim.tv_sec,
                              file->st_ctim.tv_nsec, clip->facts.kind,      clip->facts.raw_format};
  Key key = {0};
  KEY_ADD(&key, identity);
  KEY_ADD(&key, clip->coding);
  return key;
}

/// Takes the header from the earlier load, if that met the same file and had nothing to say of it.
static PinfoldStatus recall_or_open(Clip *clip, Report *report, PinfoldError *why) {
  if (has_settled(&clip->facts.status))
    clip->key = key_of(clip);
  const Clip *known = report->earlier ? memo_get(&report->earlier->memo, clip->key) : NULL;
  const size_t warned = report->warned;
  PinfoldStatus status = PINFOLD_OK;
  if (known) {
    const Clip own = *clip;
    *clip = *known;
    clip->name = own.name;
    clip->path = own.path;
    clip->samples = NULL;
    clip->put_off = true;
  } else {
    status = open_clip(clip, report, why);
  }
  if (!status && report->warned == warned)
    report->incomplete |= !memo_put(&report->memo, clip->key, clip, sizeof *clip);
  return status;
}

static PinfoldStatus open_as(ClipCache *cache, const char *name, const char *path,
                             PinfoldRawFormat raw_format, const Coding *coding, Report *report,
                             Clip **clip, PinfoldError *why) {
  *clip = find(cache, name, coding);
  if (*clip)
    return PINFOLD_OK;
  PinfoldStatus status = add(cache, name, path, coding, report, clip, why);
  if (!status)
    status = coding->given ? file_stat(path, &(*clip)->facts.status, why)
                           : file_examine(path, raw_format, &(*clip)->facts, why);
  if (!status)
    status = recall_or_open(*clip, report, why);
  if (status)
    return status;
  const uint32_t rate = (*clip)->rate;
  if ((*clip)->frames == 0)
    return FAIL(why, PINFOLD_BAD_FILE, "%s: the file holds no samples", path);
  if ((*clip)->frames > (uint64_t)PINFOLD_MAX_TAPS * PINFOLD_MAX_CHANNELS)
    return FAIL(why, PINFOLD_TOO_LARGE, "%s: %llu frames: the limit is %u taps a path", path,
                (unsigned long long)(*clip)->frames, PINFOLD_MAX_TAPS);
  if (rate && (rate < PINFOLD_MIN_RATE || rate > PINFOLD_MAX_RATE))
    return FAIL(why, PINFOLD_BAD_FILE, "%s: its sample rate of %u Hz is outside %u to %u Hz", path,
                rate, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE);
  return PINFOLD_OK;
}

PinfoldStatus clip_cache_open(ClipCache *cache, const char *name, const char *path,
                              PinfoldRawFormat raw_format, Report *report, Clip **clip,
                              PinfoldError *why) {
  return open_as(cache, name, path, raw_format, &(Coding){0}, report, clip, why);
}

PinfoldStatus clip_cache_open_coded(ClipCache *cache, const char *name, const char *path,
                                    const Coding *coding, Report *report, Clip **clip,
                                    PinfoldError *why) {
  return open_as(cache, name, path, PINFOLD_RAW_NONE, coding, report, clip, why);
}

static PinfoldStatus decode(const Clip *clip, const Region *region, float **samples,
                            PinfoldError *why) {
  *samples = malloc(region->frames * region->channels * sizeof **samples);
  if (!*samples)
    return FAIL(why, PINFOLD_NO_MEMORY, "%s: out of memory", clip->path);
  return audio_read(clip, region, *samples, why);
}

static bool is_read_in_parts(const Clip *clip) {
  return !clip->coding.given && (clip->facts.kind == FILE_AUDIO || clip->facts.kind == FILE_RAW);
}

static PinfoldStatus decode_whole(Clip *clip, PinfoldError *why) {
  Clip read = *clip;
  PinfoldStatus status;
  if (is_read_in_parts(clip)) {
    status = decode(clip, &(Region){0, clip->frames, 0, clip->channels}, &read.samples, why);
  } else {
    Report *unheard = report_new();
    if (!unheard)
      return FAIL_NO_MEMORY(why);
    status = open_clip(&read, unheard, why);
    pinfold_ir_free((PinfoldIr *)unheard);
  }
  if (!status && (read.frames != clip->frames || read.channels != clip->channels))
    status = FAIL(why, PINFOLD_IO_ERROR, "%s: changed while it was in use", clip->path);
  if (status)
    free(read.samples);
  else
    clip->samples = read.samples;
  return status;
}

/// Gives the clip a path that holds when the working folder changes.
static PinfoldStatus keep_in_file(Clip *clip, PinfoldError *why) {
  float last;
  const PinfoldStatus status =
      clip->put_off ? PINFOLD_OK
                    : audio_read(clip, &(Region){clip->frames - 1, 1, 0, 1}, &last, why);
  Path absolute;
  path_absolute(&absolute, clip->path);
  free(clip->path);
  clip->path = strdup(absolute.text);
  if (!clip->path)
    return FAIL(why, PINFOLD_NO_MEMORY, "%s: out of memory", absolute.text);
  return status;
}

PinfoldStatus clip_cache_load(ClipCache *cache, PinfoldError *why) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < cache->count; i++)
    bytes += cache->clips[i]->frames * cache->clips[i]->channels * sizeof(float);
  PinfoldStatus status = PINFOLD_OK;
  for (size_t i = 0; !status && i < cache->count; i++) {
    Clip *clip = cache->clips[i];
    if (bytes > cache->memory && is_read_in_parts(clip))
      clip->put_off = false;
    if (!clip->samples && (bytes > cache->memory || clip->put_off))
      status = keep_in_file(clip, why);
    else if (!clip->samples)
      status = decode_whole(clip, why);
  }
  return status;
}

/// Decoding one channel reads them all, so a window takes in the channels that follow. For a reader
/// that goes along one channel of a packed file, it takes their whole length.
static Region next_window(const ClipCache *cache, const Clip *clip, uint32_t channel,
                          uint64_t first, uint64_t frames) {
  const uint64_t samples = cache->memory / sizeof(float);
  if (cache->window_clip == clip && cache->last_channel == channel && clip->frames <= samples) {
    first = 0;
    frames = clip->frames;
  }
  return (Region){first, frames, channel,
                  (uint32_t)MIN(MAX(samples / frames, 1), clip->channels - channel)};
}

PinfoldStatus clip_cache_samples(ClipCache *cache, const Clip *clip, uint32_t channel,
                                 uint64_t first, uint64_t frames, const float **samples,
                                 PinfoldError *why) {
  if (clip->put_off && !clip->samples) {
    const PinfoldStatus status = decode_whole((Clip *)clip, why);
    if (status)
      return status;
  }
  if (clip->samples) {
    *samples = clip->samples + channel * clip->frames + first;
    return PINFOLD_OK;
  }
  Region *held = &cache->window_region;
  if (cache->window_clip != clip || first < held->first ||
      first + frames > held->first + held->frames || channel < held->channel ||
      channel >= held->channel + held->channels) {
    *held = next_window(cache, clip, channel, first, frames);
    cache->window_clip = NULL;
    free(cache->window);
    const PinfoldStatus status = decode(clip, held, &cache->window, why);
    if (status)
      return status;
    cache->window_clip = clip;
  }
  cache->last_channel = channel;
  *samples = cache->window + (channel - held->channel) * held->frames + (first - held->first);
  return PINFOLD_OK;
}
