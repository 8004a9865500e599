// SPDX-License-Identifier: ISC
#include "settings_flags.h"

#include <pinfold/devices.h>

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_SLACK_MS = 500 }; // What the engine takes.

static bool read_late(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_late_parse(text, flag->target, why);
}

static bool read_megabytes(const Flag *flag, const char *text, PinfoldError *why) {
  char *unit;
  const double size = strtod(text, &unit);
  const bool giga = strcasecmp(unit, "G") == 0 || strcasecmp(unit, "GB") == 0;
  const bool mega = !*unit || strcasecmp(unit, "M") == 0 || strcasecmp(unit, "MB") == 0;
  if (unit == text || !(giga || mega) || !(size >= 0 && size <= 1e9))
    return flag_error(why, "'%s' is not a size such as 256 (MB) or 2G", text);
  // To the engine, 0 is no cap.
  *(uint64_t *)flag->target = (uint64_t)fmax(ldexp(size, giga ? 30 : 20), 1);
  return true;
}

void settings_flags_add(CommandLine *line, PinfoldSettings *settings) {
  const Flag flags[] = {
      {"late", "auto|wait|drop", "what to do about a result that is not there in time", read_late,
       .target = &settings->late},
      {"device", "N", "which GPU, as 'pinfold devices' counts them", flag_count,
       .target = &settings->device, 0, PINFOLD_MAX_DEVICES - 1},
      {"slack", "MS", "how long the GPU may take, in hybrid and pipelined timing", flag_number,
       .target = &settings->slack_ms, 0, LONGEST_SLACK_MS},
      {"gpu-memory", "MB", "the most GPU memory for a filter; the rest stays on the host",
       read_megabytes, .target = &settings->gpu_memory},
      {0}};
  flags_add(line, NULL, flags);
}
