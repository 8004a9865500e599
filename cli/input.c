// SPDX-License-Identifier: ISC
#include "input.h"

#include "common/console.h"

#include <pinfold/filter.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/// Looks at a pipe's first bytes and leaves them in it.
static bool pipe_holds_flac(int descriptor) {
  int copy[2];
  if (pipe2(copy, O_CLOEXEC) != 0)
    return false;
  char magic[4];
  ssize_t size = tee(descriptor, copy[1], sizeof magic, 0);
  if (size > 0)
    size = read(copy[0], magic, (size_t)size);
  close(copy[0]);
  close(copy[1]);
  return size > 0 && memcmp(magic, "fLaC", (size_t)size) == 0;
}

static sf_count_t replay_length(void *context) {
  (void)context;
  return SF_COUNT_MAX;
}

static sf_count_t replay_tell(void *context) {
  return ((Input *)context)->replay.position;
}

static sf_count_t replay_seek(sf_count_t offset, int whence, void *context) {
  Input *input = context;
  if (whence != SEEK_SET || offset > input->replay.consumed ||
      input->replay.consumed > (sf_count_t)sizeof input->replay.head)
    return -1;
  return input->replay.position = offset;
}

static sf_count_t replay_read(void *data, sf_count_t size, void *context) {
  Input *input = context;
  unsigned char *bytes = data;
  sf_count_t done = 0;
  while (done < size && input->replay.position < input->replay.consumed)
    bytes[done++] = input->replay.head[input->replay.position++];
  for (ssize_t got;
       done < size && (got = read(input->descriptor, bytes + done, (size_t)(size - done))) > 0;) {
    const sf_count_t room = (sf_count_t)sizeof input->replay.head - input->replay.consumed;
    if (room > 0)
      memcpy(input->replay.head + input->replay.consumed, bytes + done, (size_t)MIN(room, got));
    input->replay.position = input->replay.consumed += got;
    done += got;
  }
  return done;
}

/// libsndfile reads FLAC only from what can seek, since it starts again after the first bytes.
static SNDFILE *open_flac_pipe(Input *input) {
  SF_VIRTUAL_IO io = {
      .get_filelen = replay_length, .seek = replay_seek, .read = replay_read, .tell = replay_tell};
  return sf_open_virtual(&io, SFM_READ, &input->info, input);
}

static int container_of(const Input *input) {
  const int container = input->info.format & SF_FORMAT_TYPEMASK;
  return container == SF_FORMAT_WAVEX ? SF_FORMAT_WAV : container;
}

/// The bytes of plain samples that a WAV or AIFF header promises; else 0.
static uint32_t promised_bytes(const Input *input) {
  const bool aiff = container_of(input) == SF_FORMAT_AIFF;
  const int encoding = input->info.format & SF_FORMAT_SUBMASK;
  if ((!aiff && container_of(input) != SF_FORMAT_WAV) || encoding > SF_FORMAT_DOUBLE)
    return 0;
  SF_CHUNK_INFO chunk = {.id_size = 4};
  memcpy(chunk.id, aiff ? "SSND" : "data", 4);
  const SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(input->file, &chunk);
  if (!found || sf_get_chunk_size(found, &chunk) != SF_ERR_NO_ERROR)
    return 0;
  const uint32_t preamble = aiff ? 8 : 0;
  return chunk.datalen > preamble ? chunk.datalen - preamble : 0;
}

/// Programs that write to a pipe claim nearly 2 or 4 GiB, as they cannot know.
static bool is_placeholder(uint32_t bytes) {
  return (bytes >= 0x7EFF0000 && bytes <= 0x80000000) || bytes >= 0xFFFF0000;
}

/// Goes on from the end of a WAV header as raw samples, so that its length is no limit.
static SNDFILE *reopen_unbounded(Input *input) {
  const int order = input->info.format & SF_FORMAT_ENDMASK;
  input->info.format =
      SF_FORMAT_RAW | (input->info.format & SF_FORMAT_SUBMASK) | (order ? order : SF_ENDIAN_LITTLE);
  sf_close(input->file);
  return sf_open_fd(input->descriptor, SFM_READ, &input->info, SF_FALSE);
}

static bool refuse_truncated(const Input *input, uint64_t found, uint64_t promised) {
  return FAILED("%s: truncated: it holds %" PRIu64 " of %" PRIu64 " frames", input->name, found,
                promised);
}

static bool check_whole(const Input *input) {
  const uint32_t bytes = promised_bytes(input);
  const int frame_bytes = sf_current_byterate(input->file) / input->info.samplerate;
  if (input->frames == UNKNOWN_FRAMES || is_placeholder(bytes) || frame_bytes <= 0)
    return true;
  const uint64_t promised = bytes / (uint32_t)frame_bytes;
  return input->frames >= promised || refuse_truncated(input, input->frames, promised);
}

static bool decode_header(Input *input) {
  struct stat status;
  if (fstat(input->descriptor, &status) != 0)
    return FAILED("%s: %s", input->name, strerror(errno));
  if (S_ISDIR(status.st_mode))
    return FAILED("%s: %s", input->name, strerror(EISDIR));
  if (isatty(input->descriptor))
    return FAILED("%s: is a terminal, not audio", input->name);
  const bool piped = !S_ISREG(status.st_mode);
  if (!piped && status.st_size == 0)
    return FAILED("%s: the file is empty", input->name);
  input->file = piped && pipe_holds_flac(input->descriptor)
                    ? open_flac_pipe(input)
                    : sf_open_fd(input->descriptor, SFM_READ, &input->info, SF_FALSE);
  if (input->file && piped && container_of(input) == SF_FORMAT_WAV &&
      is_placeholder(promised_bytes(input)))
    input->file = reopen_unbounded(input);
  if (!input->file)
    return FAILED("%s: cannot be read as audio: %s", input->name, sf_strerror(NULL));
  input->channels = (uint32_t)input->info.channels;
  input->rate = (uint32_t)input->info.samplerate;
  input->frames =
      piped || input->info.frames == SF_COUNT_MAX ? UNKNOWN_FRAMES : (uint64_t)input->info.frames;
  return true;
}

static bool check_limits(const Input *input) {
  if (input->channels > PINFOLD_MAX_CHANNELS)
    return FAILED("%s: %u channels: the limit is %u", input->name, input->channels,
                  PINFOLD_MAX_CHANNELS);
  if (input->rate < PINFOLD_MIN_RATE || input->rate > PINFOLD_MAX_RATE)
    return FAILED("%s: a sample rate of %u Hz is outside %u to %u Hz", input->name, input->rate,
                  PINFOLD_MIN_RATE, PINFOLD_MAX_RATE);
  return true;
}

bool input_open(Input *input, const char *path) {
  const bool standard = strcmp(path, "-") == 0;
  *input = (Input){.name = standard ? "standard input" : path};
  input->descriptor =
      standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
  if (input->descriptor < 0)
    return FAILED("%s: %s", input->name, strerror(errno));
  if (decode_header(input) && check_limits(input) && check_whole(input))
    return true;
  input_close(input);
  return false;
}

bool input_read(Input *input, float *samples, size_t frames, size_t *got) {
  const sf_count_t count = sf_readf_float(input->file, samples, (sf_count_t)frames);
  *got = (size_t)MAX(count, 0);
  input->frames_read += *got;
  const bool ended = *got < frames;
  // FLAC states its length exactly, unless it was written to a pipe; lossy formats only guess.
  if (ended && container_of(input) == SF_FORMAT_FLAC && input->info.frames != SF_COUNT_MAX &&
      input->frames_read < (uint64_t)input->info.frames)
    return refuse_truncated(input, input->frames_read, (uint64_t)input->info.frames);
  if (sf_error(input->file) != SF_ERR_NO_ERROR)
    return FAILED("%s: damaged: %s", input->name, sf_strerror(input->file));
  return input->frames_read > 0 || FAILED("%s: holds no audio", input->name);
}

void input_close(Input *input) {
  if (input->file)
    sf_close(input->file);
  close(input->descriptor);
}
