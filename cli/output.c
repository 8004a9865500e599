// SPDX-License-Identifier: ISC
#include "output.h"

#include "common/console.h"
#include "input.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/// What 32-bit chunk sizes can hold, with room for the header.
#define MAX_CHUNK_BYTES (UINT32_MAX - 0x20000U)

enum { MAX_FLAC_CHANNELS = 8, QUANTISED_SAMPLES = 32768 };

static const struct {
  int code;
  unsigned bytes;
  bool integer;
} formats[] = {
    [FORMAT_F32] = {SF_FORMAT_FLOAT, 4, false}, [FORMAT_F64] = {SF_FORMAT_DOUBLE, 8, false},
    [FORMAT_S16] = {SF_FORMAT_PCM_16, 2, true}, [FORMAT_S24] = {SF_FORMAT_PCM_24, 3, true},
    [FORMAT_S32] = {SF_FORMAT_PCM_32, 4, true},
};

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
  while (known[i].extension && strcasecmp(extension, known[i].extension) != 0)
    i++;
  return known[i].type;
}

static unsigned frame_bytes(const OutputShape *shape) {
  return formats[shape->format].bytes * shape->channels;
}

static bool fits_a_chunk(const OutputShape *shape, uint64_t frames) {
  return frames <= MAX_CHUNK_BYTES / frame_bytes(shape);
}

static bool refuse_long_aiff(const char *name) {
  return FAILED("%s: AIFF holds at most 4 GiB: write WAV or FLAC", name);
}

static bool check_shape(const OutputShape *shape, const Target *target) {
  if (shape->type == TYPE_FLAC && shape->format != FORMAT_S16 && shape->format != FORMAT_S24)
    return FAILED("%s: FLAC holds only the formats s16 and s24", target->name);
  if (shape->type == TYPE_FLAC && shape->channels > MAX_FLAC_CHANNELS)
    return FAILED("%s: FLAC holds at most %d channels, not %u: write WAV", target->name,
                  MAX_FLAC_CHANNELS, shape->channels);
  if (shape->type == TYPE_AIFF && shape->frames != UNKNOWN_FRAMES &&
      !fits_a_chunk(shape, shape->frames))
    return refuse_long_aiff(target->name);
  if (target->is_stream && (shape->type == TYPE_AIFF || shape->type == TYPE_RF64))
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

/// Drops what an encoder goes back to amend: that part has left.
static sf_count_t stream_write(const void *data, sf_count_t size, void *context) {
  Output *output = context;
  for (sf_count_t done = output->end - output->position; done < size;) {
    const ssize_t written =
        write(output->target.descriptor, (const char *)data + done, (size_t)(size - done));
    if (written < 0) {
      output->error = errno;
      return 0;
    }
    done += written;
    output->end += written;
  }
  output->position += size;
  return size;
}

/// libsndfile writes a WAV's length last, which a pipe cannot take. An unknown one is all ones.
static void write_wav_header(Output *output) {
  enum { INTEGER_TAG = 1, FLOAT_TAG = 3 };
  const OutputShape *shape = &output->shape;
  const bool known = fits_a_chunk(shape, shape->frames);
  const uint32_t bytes = (uint32_t)(shape->frames * frame_bytes(shape));
  struct __attribute__((packed)) {
    char riff[4];
    uint32_t riff_bytes;
    char wave_fmt[8];
    uint32_t fmt_bytes;
    uint16_t tag, channels;
    uint32_t rate, bytes_per_second;
    uint16_t frame_bytes, bits, extension_bytes;
    char data[4];
    uint32_t data_bytes;
  } header = {
      .riff = {'R', 'I', 'F', 'F'},
      .riff_bytes = known ? htole32(bytes + (uint32_t)sizeof header - 8) : UINT32_MAX,
      .wave_fmt = {'W', 'A', 'V', 'E', 'f', 'm', 't', ' '},
      .fmt_bytes = htole32(18),
      .tag = htole16(formats[shape->format].integer ? INTEGER_TAG : FLOAT_TAG),
      .channels = htole16((uint16_t)shape->channels),
      .rate = htole32(shape->rate),
      .bytes_per_second = htole32(shape->rate * frame_bytes(shape)),
      .frame_bytes = htole16((uint16_t)frame_bytes(shape)),
      .bits = htole16((uint16_t)(formats[shape->format].bytes * 8)),
      .data = {'d', 'a', 't', 'a'},
      .data_bytes = known ? htole32(bytes) : UINT32_MAX,
  };
  stream_write(&header, sizeof header, output);
  output->position = output->end = 0;
}

static int container_of(const Output *output) {
  const OutputShape *shape = &output->shape;
  if (shape->type == TYPE_FLAC)
    return SF_FORMAT_FLAC;
  if (shape->type == TYPE_AIFF)
    return SF_FORMAT_AIFF;
  if (shape->type == TYPE_RAW || output->target.is_stream)
    return SF_FORMAT_RAW | SF_ENDIAN_LITTLE;
  return shape->type == TYPE_WAV && fits_a_chunk(shape, shape->frames) ? SF_FORMAT_WAV
                                                                       : SF_FORMAT_RF64;
}

static bool start_encoder(Output *output) {
  const OutputShape *shape = &output->shape;
  SF_INFO info = {.samplerate = (int)shape->rate,
                  .channels = (int)shape->channels,
                  .format = container_of(output) | formats[shape->format].code};
  SF_VIRTUAL_IO stream = {.get_filelen = stream_length,
                          .seek = stream_seek,
                          .write = stream_write,
                          .tell = stream_tell};
  if (output->target.is_stream && shape->type == TYPE_WAV)
    write_wav_header(output);
  output->file = output->target.is_stream
                     ? sf_open_virtual(&stream, SFM_WRITE, &info, output)
                     : sf_open_fd(output->target.descriptor, SFM_WRITE, &info, SF_FALSE);
  if (!output->file)
    return FAILED("%s: %s", output->target.name, sf_strerror(NULL));
  if (container_of(output) == SF_FORMAT_RF64)
    sf_command(output->file, SFC_RF64_AUTO_DOWNGRADE, NULL, shape->type == TYPE_WAV);
  else // The chunk costs a pass over the samples, and its date makes equal renders differ.
    sf_command(output->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
  return true;
}

bool output_open(Output *output, const char *path, const OutputShape *shape) {
  *output = (Output){.shape = *shape};
  if (shape->format == FORMAT_AUTO)
    output->shape.format = shape->type == TYPE_FLAC ? FORMAT_S24 : FORMAT_F32;
  if (!target_open(&output->target, path))
    return false;
  return (check_shape(&output->shape, &output->target) && start_encoder(output)) ||
         target_close(&output->target, false);
}

/// Rounds to the nearest step, at the top of 32 bits. libsndfile would round down when it clips.
static void quantise(Output *output, const float *samples, size_t count, int32_t *steps) {
  const int bits = (int)formats[output->shape.format].bytes * 8;
  const double scale = ldexp(1, bits - 1), step = ldexp(1, 32 - bits);
  for (size_t i = 0; i < count; i++) {
    const float size = fabsf(samples[i]);
    const double nearest = rint(samples[i] * scale);
    output->peak = MAX(size, output->peak);
    output->clipped += fabs(nearest) > scale;
    steps[i] = (int32_t)(MIN(MAX(nearest, -scale), scale - 1) * step);
  }
}

static bool write_integers(Output *output, const float *samples, size_t frames) {
  const size_t channels = output->shape.channels;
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
  if (output->shape.type == TYPE_AIFF && !fits_a_chunk(&output->shape, output->frames_written))
    return refuse_long_aiff(output->target.name);
  errno = 0;
  const bool written =
      formats[output->shape.format].integer
          ? write_integers(output, samples, frames)
          : sf_writef_float(output->file, samples, (sf_count_t)frames) == (sf_count_t)frames;
  const int error = output->error ? output->error : errno;
  if (written && !output->error)
    return true;
  return FAILED("%s: %s", output->target.name, error ? strerror(error) : sf_strerror(output->file));
}

static bool finish_encoder(Output *output) {
  // FLAC writes its last frame now, and libsndfile does not pass on a failure.
  errno = 0;
  const int result = sf_close(output->file);
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
    output->error = errno;
  if (!output->error && output->shape.durable && fsync(output->target.descriptor) != 0)
    output->error = errno;
  return result == SF_ERR_NO_ERROR && !output->error;
}

bool output_close(Output *output, bool keep) {
  if (!finish_encoder(output) && keep)
    keep = FAILED("%s: %s", output->target.name, strerror(output->error ? output->error : EIO));
  keep = target_close(&output->target, keep);
  if (keep && output->clipped) {
    const double peak_db = 20 * log10f(output->peak);
    console_say("warning: %s: %" PRIu64 " samples clipped; the peak is %+.1f dBFS: lower --gain by "
                "%.1f dB, or write 32-bit float",
                output->target.name, output->clipped, peak_db, ceil(peak_db * 10) / 10);
  }
  return keep;
}
