// SPDX-License-Identifier: ISC
#include "sound/sound.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/numbers.h"
#include "sound/legacy.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/// The length that libsndfile is told where there is none. It multiplies by small numbers.
#define ENDLESS (UINT64_C(1) << 50)

/// Encoders of MP3 and Ogg may miscount by a packet or two.
#define LOSSY_SLIP 2304

static sf_count_t view_length(void *context) {
  const Sound *sound = context;
  return (sf_count_t)(MAX(sound->end, sound->first) - sound->first);
}

static sf_count_t view_tell(void *context) {
  const Sound *sound = context;
  return (sf_count_t)(sound->position - sound->first);
}

/// While it opens a file, libsndfile looks behind the samples. A pipe must not wait for that.
static bool is_out_of_reach(const Sound *sound, uint64_t position) {
  enum { SKIPPED_AT_MOST = 4096 };
  const Bytes *bytes = &sound->bytes;
  return position > (bytes->is_pipe ? bytes->end + SKIPPED_AT_MOST : bytes->size);
}

static sf_count_t view_seek(sf_count_t offset, int whence, void *context) {
  Sound *sound = context;
  const uint64_t from = whence == SEEK_CUR   ? sound->position
                        : whence == SEEK_END ? sound->end
                                             : sound->first;
  const uint64_t to = from + (uint64_t)offset;
  // It would search backwards for an Ogg stream's last page until it found one.
  if (to < sound->first || to > INT64_MAX ||
      (sound->container.kind == CONTAINER_OGG && is_out_of_reach(sound, to)))
    return -1;
  sound->position = to;
  return view_tell(sound);
}

static sf_count_t view_read(void *data, sf_count_t count, void *context) {
  Sound *sound = context;
  const uint64_t at = sound->position;
  size_t size = MIN((size_t)count, sound->end - MIN(at, sound->end));
  if (!is_out_of_reach(sound, at))
    size = bytes_read(&sound->bytes, at, data, size);
  else if (sound->container.holds_mpeg) // Its decoder insists on a look at the end.
    memset(data, 0, size);
  else
    size = 0;
  for (size_t i = 0; i < sound->container.patch.size; i++)
    if (sound->container.patch.at + i - at < size)
      ((unsigned char *)data)[sound->container.patch.at + i - at] = sound->container.patch.bytes[i];
  sound->position += size;
  // Some of its parsers stop only where the length says, so a pipe's end must look like that.
  if (count && !size && sound->bytes.is_pipe && sound->container.kind != CONTAINER_OGG &&
      !sound->container.holds_mpeg)
    sound->position = MAX(sound->position, sound->end);
  return (sf_count_t)size;
}

/// Lets libsndfile open the bytes from `first` to `end`.
static PinfoldStatus open_view(Sound *sound, uint64_t first, uint64_t end, SF_INFO *info,
                               PinfoldError *why) {
  // libsndfile keeps the error of a failed open in one place for the whole process.
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  SF_VIRTUAL_IO view = {
      .get_filelen = view_length, .seek = view_seek, .read = view_read, .tell = view_tell};
  sound->position = sound->first = first;
  sound->end = MIN(end, ENDLESS);
  fork_safe_lock(&lock);
  // Sound Designer II keeps its header in a second file, which only the name leads to.
  const char *extension = strrchr(sound->name, '.');
  if (!sound->container.kind && !info->format && extension && ascii_equal(extension, ".sd2"))
    sound->decoder = sf_open(sound->name, SFM_READ, info);
  else
    sound->decoder = sf_open_virtual(&view, SFM_READ, info, sound);
  if (!sound->decoder && sf_error(NULL) == SF_ERR_UNRECOGNISED_FORMAT)
    error_format(why, "%s: not audio in a known format; if it holds raw samples, give %s",
                 sound->name, sound->raw.flag);
  else if (!sound->decoder)
    error_format(why, "%s: cannot be read as audio: libsndfile says: %s", sound->name,
                 sf_strerror(NULL));
  fork_safe_unlock(&lock);
  return sound->decoder ? PINFOLD_OK : PINFOLD_BAD_FILE;
}

static PinfoldStatus fail_truncated(const Sound *sound, PinfoldError *why) {
  return FAIL(why, PINFOLD_BAD_FILE, "%s: truncated or damaged: it cannot be read to its end",
              sound->name);
}

/// A failed read of the descriptor is the cause of whatever `status` says.
static PinfoldStatus check_descriptor(const Sound *sound, PinfoldStatus status, PinfoldError *why) {
  char words[128];
  const int error = sound->bytes.error;
  if (!error)
    return status;
  error_format(why, "%s: %s", sound->name, strerror_r(error, words, sizeof words));
  return error == ENOMEM ? PINFOLD_NO_MEMORY : PINFOLD_IO_ERROR;
}

static const struct {
  int encoding;
  unsigned bytes;
} raw_formats[] = {
    [PINFOLD_RAW_F32] = {SF_FORMAT_FLOAT, 4},      [PINFOLD_RAW_F64] = {SF_FORMAT_DOUBLE, 8},
    [PINFOLD_RAW_S16] = {SF_FORMAT_PCM_16, 2},     [PINFOLD_RAW_S24] = {SF_FORMAT_PCM_24, 3},
    [PINFOLD_RAW_S24IN32] = {SF_FORMAT_PCM_32, 4}, [PINFOLD_RAW_S32] = {SF_FORMAT_PCM_32, 4},
};

/// libsndfile shortens a truncated file to what is there. A pipe can be judged only at its end.
static PinfoldStatus check_whole(Sound *sound, PinfoldError *why) {
  const Container *container = &sound->container;
  const RawSamples *raw = &sound->raw;
  if (raw->format && sound->bytes.size % (raw_formats[raw->format].bytes * raw->channels))
    return FAIL(why, PINFOLD_BAD_FILE, "%s: %llu bytes are not a whole number of %s %s: check %s",
                sound->name, (unsigned long long)sound->bytes.size,
                pinfold_raw_format_name(raw->format), raw->channels == 1 ? "samples" : "frames",
                raw->flag);
  if (container->kind == CONTAINER_OGG) {
    ogg_pages_follow(&sound->pages, &sound->bytes, UNKNOWN_SIZE);
    if (sound->pages.chained)
      return FAIL(
          why, PINFOLD_BAD_FILE,
          "%s: is a chain of Ogg streams, of which libsndfile reads only the first: convert it",
          sound->name);
    return sound->pages.ended ? PINFOLD_OK : fail_truncated(sound, why);
  }
  // A missing pad byte loses no sample. Taggers change an MPEG file's size, so its frames count.
  const bool is_short = container->samples_end != UNKNOWN_SIZE &&
                        container->kind != CONTAINER_MPEG &&
                        !bytes_reach(&sound->bytes, container->samples_end - 1);
  return is_short ? fail_truncated(sound, why) : PINFOLD_OK;
}

static PinfoldStatus check_legacy(Sound *sound, const SF_INFO *info, PinfoldError *why) {
  const int type = info->format & SF_FORMAT_TYPEMASK;
  if (sound->bytes.is_pipe && (type == SF_FORMAT_SDS || type == SF_FORMAT_VOC))
    return FAIL(why, PINFOLD_BAD_FILE, "%s: this format cannot be read from a pipe", sound->name);
  const uint64_t block_end = type == SF_FORMAT_VOC ? legacy_voc_block_end(&sound->bytes) : 0;
  enum { VOC_SLIP = 9 }; // The terminator, and the 8 bytes that SoX leaves out of the size.
  if (block_end && block_end + VOC_SLIP < sound->bytes.size)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: is a VOC file of several blocks, which libsndfile misreads: convert it",
                sound->name);
  sound->stated_frames = legacy_stated_frames(&sound->bytes, info);
  if (sound->stated_frames > (uint64_t)info->frames || block_end > sound->bytes.size ||
      (type == SF_FORMAT_SDS && !legacy_dump_is_whole(&sound->bytes, info)))
    return fail_truncated(sound, why);
  return PINFOLD_OK;
}

static Speakers find_speakers(const Sound *sound, const SF_INFO *info) {
  const uint32_t channels = (uint32_t)info->channels;
  const Speakers named = sound->container.speakers;
  if (sound->pages.vorbis_order)
    return speakers_of_vorbis(channels);
  // FLAC has Vorbis's loudspeakers, in WAV's order.
  if (sound->container.kind == CONTAINER_FLAC && !named.mask)
    return (Speakers){.mask = speakers_of_vorbis(channels).mask};
  return !named.reorders || (uint32_t)__builtin_popcount(named.mask) == channels ? named
                                                                                 : (Speakers){0};
}

/// Plain samples are read apart from their header, so that its length is no limit, and no chunk
/// behind them is taken for sound.
static PinfoldStatus open_samples(Sound *sound, SF_INFO *info, PinfoldError *why) {
  const int encoding = info->format & SF_FORMAT_SUBMASK;
  const bool plain =
      encoding <= SF_FORMAT_DOUBLE || encoding == SF_FORMAT_ULAW || encoding == SF_FORMAT_ALAW;
  if (!plain || !sound->container.samples_at)
    return PINFOLD_OK;
  const bool swapped = sf_command(sound->header, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
  const bool big_endian = swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  info->format = SF_FORMAT_RAW | encoding | (big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
  return open_view(sound, sound->container.samples_at,
                   MIN(sound->container.samples_end, sound->bytes.size), info, why);
}

/// From an MPEG file's size, libsndfile guesses a length at which it stops, or prints that the
/// header states another. So it gets what the header states, or none.
static uint64_t shown_end(const Sound *sound) {
  const Container *container = &sound->container;
  const Bytes *bytes = &sound->bytes;
  if (container->kind == CONTAINER_MPEG)
    return MAX(container->samples_end, bytes->is_pipe ? 0 : bytes->size);
  if (bytes->size != UNKNOWN_SIZE || !container->kind || container->kind >= CONTAINER_FLAC)
    return bytes->size;
  // It checks chunks against the length, so a pipe ends with its samples, or with what was seen.
  return container->samples_at ? container->samples_end : bytes->end;
}

static PinfoldStatus open_with_header(Sound *sound, SF_INFO *info, PinfoldError *why) {
  const Container *container = &sound->container;
  sound->container = container_read(&sound->bytes);
  if (container->kind == CONTAINER_OGG)
    sound->pages = ogg_pages_start(&sound->bytes, container->start);
  PinfoldStatus status = sound->bytes.size == UNKNOWN_SIZE ? PINFOLD_OK : check_whole(sound, why);
  if (!status && container->kind == CONTAINER_OGG && !sound->pages.known_codec)
    status = FAIL(why, PINFOLD_BAD_FILE, "%s: only Vorbis and Opus are read from Ogg: convert it",
                  sound->name);
  if (!status)
    status = open_view(sound, container->start, shown_end(sound), info, why);
  if (status && sound->bytes.is_pipe && sound->bytes.size != UNKNOWN_SIZE)
    (void)check_whole(sound, why); // The pipe has ended meanwhile, which may be the cause.
  if (status)
    return status;
  sound->header = sound->decoder;
  sound->format = info->format;
  sound->speakers = find_speakers(sound, info);
  const bool stated = container->kind == CONTAINER_FLAC || container->kind == CONTAINER_OGG ||
                      (container->kind == CONTAINER_MPEG && container->samples_end != UNKNOWN_SIZE);
  if (stated && info->frames != SF_COUNT_MAX)
    sound->stated_frames =
        (uint64_t)MAX(info->frames - (container->kind == CONTAINER_FLAC ? 0 : LOSSY_SLIP), 0);
  else if (container->kind == CONTAINER_MPEG)
    info->frames = SF_COUNT_MAX;
  return container->kind ? open_samples(sound, info, why) : check_legacy(sound, info, why);
}

static PinfoldStatus open_raw(Sound *sound, SF_INFO *info, PinfoldError *why) {
  *info = (SF_INFO){.samplerate = (int)sound->raw.rate,
                    .channels = (int)sound->raw.channels,
                    .format =
                        SF_FORMAT_RAW | SF_ENDIAN_LITTLE | raw_formats[sound->raw.format].encoding};
  const PinfoldStatus status = sound->bytes.is_pipe ? PINFOLD_OK : check_whole(sound, why);
  return status ? status : open_view(sound, 0, sound->bytes.size, info, why);
}

PinfoldStatus sound_open(Sound *sound, int descriptor, const char *name, const RawSamples *raw,
                         PinfoldError *why) {
  *sound = (Sound){
      .name = name, .raw = *raw, .container.samples_end = UNKNOWN_SIZE, .pages.next = UNKNOWN_SIZE};
  bytes_open(&sound->bytes, descriptor);
  SF_INFO info = {0};
  PinfoldStatus status;
  if (!bytes_reach(&sound->bytes, 1))
    status = FAIL(why, PINFOLD_BAD_FILE, "%s: %s", name,
                  sound->bytes.is_pipe ? "holds no audio" : "the file is empty");
  else
    status = raw->format ? open_raw(sound, &info, why) : open_with_header(sound, &info, why);
  sound->channels = (uint32_t)info.channels;
  sound->rate = (uint32_t)info.samplerate;
  const bool known = !sound->bytes.is_pipe && info.frames != SF_COUNT_MAX;
  sound->frames = known ? (uint64_t)MAX(info.frames, 0) : UNKNOWN_FRAMES;
  return check_descriptor(sound, status, why);
}

static size_t decode(Sound *sound, float *samples, size_t frames) {
  if (sound->raw.format != PINFOLD_RAW_S24IN32) {
    const sf_count_t got = sf_readf_float(sound->decoder, samples, (sf_count_t)frames);
    return (size_t)MAX(got, 0);
  }
  size_t done = 0;
  for (sf_count_t got = 1; got > 0 && done < frames; done += (size_t)got) {
    int words[4096];
    got = sf_readf_int(sound->decoder, words,
                       (sf_count_t)MIN(frames - done, COUNT_OF(words) / sound->channels));
    for (size_t i = 0; i < (size_t)got * sound->channels; i++)
      *samples++ = (float)(int32_t)((uint32_t)words[i] << 8) * 0x1p-31F;
  }
  return done;
}

PinfoldStatus sound_read(Sound *sound, float *samples, size_t frames, size_t *got,
                         PinfoldError *why) {
  *got = decode(sound, samples, frames);
  sound->frames_read += *got;
  speakers_reorder(&sound->speakers, sound->channels, samples, *got);
  const bool ended = *got < frames;
  PinfoldStatus status = PINFOLD_OK;
  if (sf_error(sound->decoder) != SF_ERR_NO_ERROR ||
      (ended && sound->frames_read < sound->stated_frames))
    status = fail_truncated(sound, why);
  else if (ended && sound->bytes.is_pipe)
    status = check_whole(sound, why);
  ogg_pages_follow(&sound->pages, &sound->bytes, sound->position);
  bytes_release(&sound->bytes, sound->position);
  return check_descriptor(sound, status, why);
}

PinfoldStatus sound_seek(Sound *sound, uint64_t frame, PinfoldError *why) {
  sound->frames_read = frame;
  return sf_seek(sound->decoder, (sf_count_t)frame, SEEK_SET) < 0 ? fail_truncated(sound, why)
                                                                  : PINFOLD_OK;
}

void sound_close(Sound *sound) {
  if (sound->decoder && sound->decoder != sound->header)
    sf_close(sound->decoder);
  if (sound->header)
    sf_close(sound->header);
  bytes_close(&sound->bytes);
}
