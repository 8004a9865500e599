// SPDX-License-Identifier: ISC
#include "output.h"

#include "base/ascii.h"
#include "common/console.h"
#include "common/wave_header.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/// What 32-bit chunk sizes can hold, with room for the header.
#define MAX_CHUNK_BYTES (UINT32_MAX - 0x20000U)

enum { MAX_FLAC_CHANNELS = 8, QUANTISED_SAMPLES = 32768 };

static const int format_codes[] = {[FORMAT_F32] = SF_FORMAT_FLOAT,
                                   [FORMAT_F64] = SF_FORMAT_DOUBLE,
                                   [FORMAT_S16] = SF_FORMAT_PCM_16,
                                   [FORMAT_S24] = SF_FORMAT_PCM_24,
                                   [FORMAT_S32] = SF_FORMAT_PCM_32};

OutputType output_type_of(const char *path) {
  static const struct {
    const char *extension;
    OutputType type;
  } known[] = {{".wav", TYPE_WAV},   {".wave", TYPE_WAV},  {".irs", TYPE_WAV},
               {".rf64", TYPE_RF64}, {".flac", TYPE_FLAC}, {".aif", TYPE_AIFF},
               {".aiff", TYPE_AIFF}, {".aifc", TYPE_AIFF}, {".raw", TYPE_RAW},
               {".pcm", TYPE_RAW},   {NULL, TYPE_AUTO}};
  const char *extension = strrchr(basename(path), '.');
  if (!extension)
    return TYPE_WAV;
  size_t i = 0;
  while (known[i].extension && !ascii_equal(extension, known[i].extension))
    i++;
  return known[i].type;
}

static unsigned frame_bytes(const OutputSpec *spec) {
  return sample_bytes(spec->format) * spec->channels;
}

static bool fits_a_chunk(const Output *output, uint64_t frames) {
  const uint64_t room = MAX_CHUNK_BYTES - MIN(output->tags.size, MAX_CHUNK_BYTES);
  return frames <= room / frame_bytes(&output->spec);
}

static bool refuse_long_aiff(const char *name) {
  return FAILED("%s: AIFF holds at most 4 GiB: write WAV or FLAC", name);
}

static bool check_spec(const Output *output) {
  const OutputSpec *spec = &output->spec;
  const Target *target = &output->target;
  if (spec->type == TYPE_FLAC && spec->format != FORMAT_S16 && spec->format != FORMAT_S24)
    return FAILED("%s: FLAC holds only the formats s16 and s24", target->name);
  if (spec->type == TYPE_FLAC && spec->channels > MAX_FLAC_CHANNELS)
    return FAILED("%s: FLAC holds at most %d channels, not %u: write WAV", target->name,
                  MAX_FLAC_CHANNELS, spec->channels);
  if (spec->type == TYPE_AIFF && spec->frames != UNKNOWN_FRAMES &&
      !fits_a_chunk(output, spec->frames))
    return refuse_long_aiff(target->name);
  if (target->is_stream && (spec->type == TYPE_AIFF || spec->type == TYPE_RF64))
    return FAILED("%s: a pipe takes only the types wav, flac and raw", target->name);
  if (isatty(target->descriptor))
    return FAILED("%s: is a terminal: name a file, or pipe the audio somewhere", target->name);
  return true;
}

static sf_count_t stream_tell(void *context) {
  return ((Output *)context)->position;
}

static sf_count_t stream_length(void *context) {
  return ((Output *)context)->end;
}

static sf_count_t stream_seek(sf_count_t offset, int whence, void *context) {
  Output *output = context;
  const int64_t from = whence == SEEK_CUR ? output->position : whence == SEEK_END ? output->end : 0;
  return output->position = from + offset;
}

static void append(Output *output, const void *data, size_t size) {
  for (size_t done = 0; done < size && !output->error;) {
    const ssize_t written =
        write(output->target.descriptor, (const char *)data + done, size - done);
    if (written < 0)
      output->error = errno;
    else
      done += (size_t)written;
  }
}

/// In a stream, that part has left.
static void amend(Output *output, uint64_t offset, const void *data, size_t size) {
  if (!output->target.is_stream && !output->error &&
      pwrite(output->target.descriptor, data, size, (off_t)offset) < 0)
    output->error = errno;
}

static sf_count_t stream_write(const void *data, sf_count_t size, void *context) {
  enum { FLAC_COMMENTS_AT = 42 };
  Output *output = context;
  // libFLAC writes its comments in one piece, after the only block that it amends.
  if (output->spec.type == TYPE_FLAC && output->position == FLAC_COMMENTS_AT)
    append(output, output->tags.bytes, output->tags.size);
  else if (output->position < output->end)
    amend(output, (uint64_t)output->position, data, (size_t)size);
  else
    append(output, data, (size_t)size);
  output->position += size;
  output->end = MAX(output->end, output->position);
  return output->error ? 0 : size;
}

static ContainerKind container_of(OutputType type) {
  static const ContainerKind kinds[] = {[TYPE_WAV] = CONTAINER_WAV,
                                        [TYPE_RF64] = CONTAINER_WAV,
                                        [TYPE_FLAC] = CONTAINER_FLAC,
                                        [TYPE_AIFF] = CONTAINER_AIFF,
                                        [TYPE_RAW] = CONTAINER_OTHER};
  return kinds[type];
}

static WaveHeader header_for(const Output *output, uint64_t frames) {
  const OutputSpec *spec = &output->spec;
  const bool may_grow = spec->type == TYPE_RF64 || !fits_a_chunk(output, spec->frames);
  return wave_header(&(WaveFormat){.channels = spec->channels,
                                   .rate = spec->rate,
                                   .sample_bytes = sample_bytes(spec->format),
                                   .integer = sample_is_integer(spec->format),
                                   .speakers = spec->speakers,
                                   .ambisonic = spec->ambisonic,
                                   .may_grow = may_grow && !output->target.is_stream,
                                   .always_rf64 = spec->type == TYPE_RF64,
                                   .tags_size = output->tags.size},
                     frames);
}

static bool start_encoder(Output *output) {
  const OutputSpec *spec = &output->spec;
  const int container = spec->type == TYPE_FLAC   ? SF_FORMAT_FLAC
                        : spec->type == TYPE_AIFF ? SF_FORMAT_AIFF
                                                  : SF_FORMAT_RAW | SF_ENDIAN_LITTLE;
  SF_INFO info = {.samplerate = (int)spec->rate,
                  .channels = (int)spec->channels,
                  .format = container | format_codes[spec->format]};
  SF_VIRTUAL_IO stream = {.get_filelen = stream_length,
                          .seek = stream_seek,
                          .write = stream_write,
                          .tell = stream_tell};
  if (container_of(spec->type) == CONTAINER_WAV) {
    const WaveHeader header = header_for(output, spec->frames);
    append(output, header.start, header.start_size);
    append(output, output->tags.bytes, output->tags.size);
    append(output, header.data, sizeof header.data);
  }
  output->file = spec->type == TYPE_AIFF
                     ? sf_open_fd(output->target.descriptor, SFM_WRITE, &info, SF_FALSE)
                     : sf_open_virtual(&stream, SFM_WRITE, &info, output);
  if (!output->file)
    return FAILED("%s: %s", output->target.name, sf_strerror(NULL));
  // The chunk costs a pass over the samples, and its date makes equal renders differ.
  sf_command(output->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
  return true;
}

bool output_open(Output *output, const char *path, const OutputSpec *spec, Sound *source) {
  *output = (Output){.spec = *spec};
  if (spec->format == FORMAT_AUTO)
    output->spec.format = spec->type == TYPE_FLAC ? FORMAT_S24 : FORMAT_F32;
  if (!target_open(&output->target, path))
    return false;
  if (tags_collect(&output->tags, source, container_of(spec->type), spec->speakers) &&
      check_spec(output) && start_encoder(output))
    return true;
  free(output->tags.bytes);
  return target_close(&output->target, false);
}

/// Rounds to the nearest step, at the top of 32 bits. libsndfile would round down when it clips.
static void quantise(Output *output, const float *samples, size_t count, int32_t *steps) {
  const double scale = sample_steps(output->spec.format);
  const int32_t step = (int32_t)(sample_steps(FORMAT_S32) / scale);
  for (size_t i = 0; i < count; i++) {
    const float size = fabsf(samples[i]);
    output->peak = MAX(size, output->peak);
    output->clipped += sample_clips(samples[i], scale);
    steps[i] = sample_round(samples[i], scale) * step;
  }
}

static bool write_integers(Output *output, const float *samples, size_t frames) {
  const size_t channels = output->spec.channels;
  int32_t steps[QUANTISED_SAMPLES];
  for (size_t done = 0, count; done < frames; done += count) {
    count = MIN(frames - done, QUANTISED_SAMPLES / channels);
    quantise(output, samples + done * channels, count * channels, steps);
    if (sf_writef_int(output->file, steps, (sf_count_t)count) != (sf_count_t)count)
      return false;
  }
  return true;
}

bool output_write(Output *output, const float *samples, size_t frames) {
  output->frames_written += frames;
  if (output->spec.type == TYPE_AIFF && !fits_a_chunk(output, output->frames_written))
    return refuse_long_aiff(output->target.name);
  errno = 0;
  const bool written =
      sample_is_integer(output->spec.format)
          ? write_integers(output, samples, frames)
          : sf_writef_float(output->file, samples, (sf_count_t)frames) == (sf_count_t)frames;
  const int error = output->error ? output->error : errno;
  if (written && !output->error)
    return true;
  return FAILED("%s: %s", output->target.name, error ? strerror(error) : sf_strerror(output->file));
}

static void finish_wav(Output *output) {
  const WaveHeader header = header_for(output, output->frames_written);
  // A reader that was told no length would take the pad byte for sound.
  if (output->end % 2 && (!output->target.is_stream || fits_a_chunk(output, output->spec.frames)))
    append(output, "", 1);
  amend(output, 0, header.start, header.start_size);
  amend(output, header.start_size + output->tags.size, header.data, sizeof header.data);
}

static void finish_aiff(Output *output) {
  const off_t end = lseek(output->target.descriptor, 0, SEEK_END);
  append(output, "", (size_t)end % 2);
  append(output, output->tags.bytes, output->tags.size);
  const uint32_t size = htobe32((uint32_t)((size_t)(end + end % 2) + output->tags.size - 8));
  amend(output, 4, &size, sizeof size);
}

static bool finish_encoder(Output *output) {
  // libsndfile writes more now, and does not pass on a failure.
  errno = 0;
  const int result = sf_close(output->file);
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
    output->error = errno;
  if (container_of(output->spec.type) == CONTAINER_WAV)
    finish_wav(output);
  if (output->spec.type == TYPE_AIFF)
    finish_aiff(output);
  if (!output->error && output->spec.durable && fsync(output->target.descriptor) != 0)
    output->error = errno;
  return result == SF_ERR_NO_ERROR && !output->error;
}

bool output_close(Output *output, bool keep) {
  if (!finish_encoder(output) && keep)
    keep = FAILED("%s: %s", output->target.name, strerror(output->error ? output->error : EIO));
  keep = target_close(&output->target, keep);
  free(output->tags.bytes);
  if (keep && output->tags.lost[0])
    console_say("warning: %s: these tags of the input are kept only in its own type of file:%s",
                output->target.name, output->tags.lost);
  if (keep && output->clipped) {
    const double peak_db = 20 * log10f(output->peak);
    console_say("warning: %s: %" PRIu64 " samples clipped; the peak is %+.1f dBFS: lower --gain by "
                "%.1f dB, or write 32-bit float",
                output->target.name, output->clipped, peak_db, ceil(peak_db * 10) / 10);
  }
  return keep;
}
