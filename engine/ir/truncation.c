// SPDX-License-Identifier: ISC
#include "ir/truncation.h"

#include <stdint.h>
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

bool header_shows_truncation(SNDFILE *file, const SF_INFO *info) {
  if ((info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG && info->frames == SF_COUNT_MAX)
    return true; // It ends inside a page.
  static const char *const verdicts[] = {"Ogg: Last page lacks", "Ogg : Last page lacks",
                                         "*** File seems to be truncated",
                                         "Seems to be a truncated file", NULL};
  static const char *const samples[] = {"data ", "SSND ", "Data Size", NULL};
  static const char *const wide_file[] = {"riff ", "Riff size", NULL};
  static const char *const whole_file[] = {"RIFF ", "RIFX ", "FORM ", NULL};
  char log[16384] = "";
  sf_command(file, SFC_GET_LOG_INFO, log, sizeof log);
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
