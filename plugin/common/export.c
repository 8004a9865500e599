// SPDX-License-Identifier: ISC
#include "common/export.h"

#include "base/clock.h"
#include "base/error.h"
#include "common/wave_header.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  PIECE_SAMPLES = 1 << 18,
  FADE_SHARE = 16, // The fade takes this part of the file,
  FADE_MS = 10,    // or at most this long.
};

typedef struct {
  const PinfoldFilter *filter;
  const ExportSpec *spec;
  ExportResult *result;
  size_t fade_frames; ///< 0 where nothing is cut.
  size_t piece_frames;
  float *taps, *piece; ///< Of one path; of all channels, interleaved.
} Export;

static PinfoldLayout layout_of(const PinfoldFilter *filter) {
  const uint32_t inputs = pinfold_filter_inputs(filter);
  uint32_t straight = 0;
  for (uint32_t i = 0; inputs == pinfold_filter_outputs(filter) && i < inputs; i++)
    straight += pinfold_filter_path_length(filter, i, i) > 0;
  if (inputs == pinfold_filter_outputs(filter) && straight == pinfold_filter_paths(filter))
    return PINFOLD_LAYOUT_PARALLEL;
  return inputs == 1 ? PINFOLD_LAYOUT_SPREAD : PINFOLD_LAYOUT_MATRIX;
}

static ExportResult shape_of(const PinfoldFilter *filter, const ExportSpec *spec) {
  const PinfoldLayout layout = spec->mono ? PINFOLD_LAYOUT_PARALLEL : layout_of(filter);
  const uint32_t rows = layout == PINFOLD_LAYOUT_MATRIX ? pinfold_filter_inputs(filter) : 1;
  return (ExportResult){.channels = spec->mono ? 1 : rows * pinfold_filter_outputs(filter),
                        .frames = spec->frames ? spec->frames
                                               : (uint32_t)MAX(pinfold_filter_length(filter), 1),
                        .layout = layout};
}

static PinfoldStatus read_piece(const Export *job, size_t first, size_t count, PinfoldError *why) {
  const uint32_t outputs = pinfold_filter_outputs(job->filter), channels = job->result->channels;
  const float weight = job->spec->mono ? 1 / (float)outputs : 1;
  memset(job->piece, 0, count * channels * sizeof *job->piece);
  for (uint32_t cell = 0; cell < pinfold_filter_inputs(job->filter) * outputs; cell++) {
    if (pinfold_filter_path_length(job->filter, cell / outputs, cell % outputs) <= first)
      continue;
    const PinfoldStatus status = pinfold_filter_read(job->filter, cell / outputs, cell % outputs,
                                                     first, count, job->taps, why);
    if (status)
      return status;
    for (size_t i = 0; i < count; i++)
      job->piece[i * channels + cell % channels] += weight * job->taps[i];
  }
  return PINFOLD_OK;
}

/// Half a cosine, which reaches zero on the first frame that is cut.
static double fade_at(const Export *job, size_t frame) {
  if (frame >= job->result->frames)
    return 0;
  const size_t left = job->result->frames - frame;
  if (left >= job->fade_frames)
    return 1;
  return 0.5 - 0.5 * cos(M_PI * (double)left / (double)job->fade_frames);
}

static PinfoldStatus measure(const Export *job, PinfoldError *why) {
  ExportResult *result = job->result;
  const size_t length = pinfold_filter_length(job->filter);
  double all = 0, kept = 0;
  for (size_t first = 0; first < length; first += job->piece_frames) {
    const size_t count = MIN(job->piece_frames, length - first);
    const PinfoldStatus status = read_piece(job, first, count, why);
    if (status)
      return status;
    const float *sample = job->piece;
    for (size_t i = 0; i < count; i++) {
      const double fade = fade_at(job, first + i);
      for (uint32_t c = 0; c < result->channels; c++, sample++) {
        const double faded = *sample * fade;
        all += (double)*sample * *sample;
        kept += faded * faded;
        result->peak = MAX(result->peak, (float)fabs(faded));
      }
    }
  }
  result->lost_share = all > 0 ? (float)(1 - kept / all) : 0;
  return PINFOLD_OK;
}

static void put_sample(FILE *to, SampleFormat format, double sample) {
  const union {
    float value;
    uint32_t bits;
  } narrow = {(float)sample};
  const union {
    double value;
    uint64_t bits;
  } wide = {sample};
  const uint64_t bits =
      htole64(sample_is_integer(format) ? (uint32_t)sample_round(sample, sample_steps(format))
              : format == FORMAT_F64    ? wide.bits
                                        : narrow.bits);
  (void)fwrite_unlocked(&bits, sample_bytes(format), 1, to);
}

static PinfoldStatus put_samples(const Export *job, double gain, FILE *to, PinfoldError *why) {
  const ExportResult *result = job->result;
  for (size_t first = 0; first < result->frames && !ferror(to); first += job->piece_frames) {
    const size_t count = MIN(job->piece_frames, result->frames - first);
    const PinfoldStatus status = read_piece(job, first, count, why);
    if (status)
      return status;
    for (size_t i = 0; i < count; i++) {
      const double scale = gain * fade_at(job, first + i);
      for (uint32_t c = 0; c < result->channels; c++)
        put_sample(to, job->spec->format, job->piece[i * result->channels + c] * scale);
    }
  }
  return PINFOLD_OK;
}

static PinfoldStatus put_file(const Export *job, FILE *to, const char *name, PinfoldError *why) {
  const ExportSpec *spec = job->spec;
  ExportResult *result = job->result;
  const bool integer = sample_is_integer(spec->format);
  const bool clips = integer && sample_clips(result->peak, sample_steps(spec->format));
  const double excess_db = clips ? 20 * log10f(result->peak) : 0;
  if (clips && !spec->turn_down)
    return FAIL(why, PINFOLD_TOO_LARGE,
                "%s: integer samples would clip: lower the gain by %.1f dB, or write 32-bit float",
                name, ceil(excess_db * 10) / 10);
  result->turned_down_db = (float)excess_db;
  const uint64_t frame_bytes = (uint64_t)result->channels * sample_bytes(spec->format);
  const uint64_t bytes = frame_bytes * result->frames;
  if (!spec->raw && frame_bytes > UINT16_MAX)
    return FAIL(why, PINFOLD_TOO_LARGE, "%s: WAV cannot hold %u such channels", name,
                result->channels);
  const WaveHeader header = wave_header(&(WaveFormat){.channels = result->channels,
                                                      .rate = pinfold_filter_rate(job->filter),
                                                      .sample_bytes = sample_bytes(spec->format),
                                                      .integer = integer,
                                                      .may_grow = bytes > INT32_MAX},
                                        result->frames);
  if (!spec->raw) {
    (void)fwrite(header.start, header.start_size, 1, to);
    (void)fwrite(header.data, sizeof header.data, 1, to);
  }
  const PinfoldStatus status = put_samples(job, clips ? 1.0 / result->peak : 1, to, why);
  if (!spec->raw && bytes % 2)
    (void)fputc(0, to);
  if (!status && (fflush(to) != 0 || ferror(to)))
    return FAIL(why, PINFOLD_IO_ERROR, "%s: %s", name, strerror(errno));
  return status;
}

PinfoldStatus export_write(const PinfoldFilter *filter, const ExportSpec *spec, FILE *to,
                           const char *name, ExportResult *result, PinfoldError *why) {
  *result = shape_of(filter, spec);
  Export job = {filter, spec, result, .piece_frames = PIECE_SAMPLES / result->channels};
  if (result->frames < pinfold_filter_length(filter))
    job.fade_frames =
        MIN(result->frames / FADE_SHARE, pinfold_filter_rate(filter) * FADE_MS / 1000);
  job.piece = malloc((PIECE_SAMPLES + job.piece_frames) * sizeof *job.piece);
  if (!job.piece)
    return FAIL_NO_MEMORY(why);
  job.taps = job.piece + PIECE_SAMPLES;
  PinfoldStatus status = measure(&job, why);
  if (!status)
    status = put_file(&job, to, name, why);
  free(job.piece);
  return status;
}

PinfoldStatus export_save(const PinfoldFilter *filter, const ExportSpec *spec, const char *path,
                          bool replace, ExportResult *result, PinfoldError *why) {
  struct stat old;
  if (lstat(path, &old) == 0 && !replace)
    return FAIL(why, PINFOLD_BUSY, "%s: is there already", path);
  // mkstemp would hide the file from the group, and a plugin must not touch the umask.
  char temporary[PATH_MAX + 32];
  (void)snprintf(temporary, sizeof temporary, "%.*s.pinfold-%" PRId64, (int)(basename(path) - path),
                 path, clock_now());
  FILE *file = fopen(temporary, "wxe");
  if (!file)
    return FAIL(why, PINFOLD_IO_ERROR, "%s: %s", path, strerror(errno));
  PinfoldStatus status = export_write(filter, spec, file, path, result, why);
  if ((fclose(file) != 0 && !status) || (!status && rename(temporary, path) != 0))
    status = FAIL(why, PINFOLD_IO_ERROR, "%s: %s", path, strerror(errno));
  if (status)
    unlink(temporary);
  return status;
}
