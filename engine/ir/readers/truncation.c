// SPDX-License-Identifier: ISC
#include "ir/readers/truncation.h"

#include "ir/readers/file.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Whether a size in a header is only what a program puts there when it writes to a pipe: the
/// largest of 31, 32 or 63 bits, give or take a header and a rounding to whole blocks.
static bool is_placeholder(unsigned long long size) {
  return (size >= 0x7effff00 && size <= 0x80000100) || (size >= 0xfffff000 && size <= 0xffffffff) ||
         size >= INT64_MAX - 0xffff;
}

static bool starts_with_any(const char *line, const char *const *starts) {
  for (; *starts; starts++)
    if (strncmp(line, *starts, strlen(*starts)) == 0)
      return true;
  return false;
}

/// Reads a line such as "data : 1000 (should be 600)".
static bool falls_short(const char *line) {
  const char *declared = strchr(line, ':'), *real = strstr(line, "(should be ");
  if (!declared || !real)
    return false;
  const unsigned long long size = strtoull(declared + 1, NULL, 10);
  // A missing pad byte loses no sample.
  return size > strtoull(real + strlen("(should be "), NULL, 10) + 1 && !is_placeholder(size);
}

static bool log_shows_truncation(char *log) {
  static const char *const verdicts[] = {"Ogg: Last page lacks", "Ogg : Last page lacks",
                                         "*** File seems to be truncated",
                                         "Seems to be a truncated file", NULL};
  static const char *const samples[] = {"data ", "SSND ", "Data Size", NULL};
  static const char *const wide_file[] = {"riff ", "Riff size", NULL};
  static const char *const whole_file[] = {"RIFF ", "RIFX ", "FORM ", NULL};
  // Writers often get the whole size wrong, so it counts only where tags have filled the log.
  bool whole_falls_short = false;
  for (char *rest = log, *line; (line = strsep(&rest, "\n"));) {
    line += strspn(line, " ");
    if (starts_with_any(line, verdicts))
      return true;
    if (starts_with_any(line, samples) || (starts_with_any(line, wide_file) && falls_short(line)))
      return falls_short(line);
    if (starts_with_any(line, whole_file))
      whole_falls_short = falls_short(line);
  }
  return whole_falls_short;
}

/// The number after the last `label` in `text`; else 0.
static long long number_after(const char *text, const char *label) {
  long long number = 0;
  for (const char *at = text; (at = strstr(at, label));) {
    at += strlen(label);
    number = strtoll(at + strspn(at, " :"), NULL, 10);
  }
  return number;
}

static long long nist_stated_frames(const char *path) {
  char header[1024] = "";
  size_t size = sizeof header - 1;
  return file_read_bytes(path, 0, header, &size, NULL) ? 0
                                                       : number_after(header, "\nsample_count -i");
}

/// A MIDI sample dump is a row of packets. libsndfile would play a bad one, and print to stdout.
static bool has_whole_packets(const char *path, long long frames, long long frames_in_packet) {
  enum { HEADER_BYTES = 21, PACKET_BYTES = 127 };
  FILE *file = fopen(path, "rbe");
  if (!file)
    return false;
  char packet[PACKET_BYTES];
  bool is_whole = frames_in_packet > 0 && fseek(file, HEADER_BYTES, SEEK_SET) == 0;
  for (long long done = 0; is_whole && done < frames; done += frames_in_packet)
    is_whole = fread(packet, sizeof packet, 1, file) == 1 && memcmp(packet, "\xf0\x7e", 2) == 0;
  (void)fclose(file);
  return is_whole;
}

bool header_shows_truncation(const char *path, SNDFILE *file, const SF_INFO *info) {
  char log[16384] = "";
  sf_command(file, SFC_GET_LOG_INFO, log, sizeof log);
  switch (info->format & SF_FORMAT_TYPEMASK) {
  case SF_FORMAT_OGG: // With no length, it ends inside a page.
    return info->frames == SF_COUNT_MAX || log_shows_truncation(log);
  case SF_FORMAT_AVR:
  case SF_FORMAT_MPC2K:
    return number_after(log, "\n  Frames") > info->frames;
  case SF_FORMAT_MAT5:
    return number_after(log, "    Cols") > info->frames;
  case SF_FORMAT_WVE:
    return number_after(log, "\nData length") > info->frames;
  case SF_FORMAT_NIST:
    return nist_stated_frames(path) > info->frames;
  case SF_FORMAT_SDS:
    return !has_whole_packets(path, info->frames, number_after(log, "\nSamples/Block"));
  default:
    return log_shows_truncation(log);
  }
}
