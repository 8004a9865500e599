// SPDX-License-Identifier: ISC
// The settings' names, as flags and environment variables spell them.
#include "plan/settings.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <strings.h>

enum { DEFAULT_BLOCK = 64, LARGEST_BLOCK = 1 << 20, LONGEST_SLACK_MS = 500 };

static const char *const backends[] = {"auto", "cpu", "resident", "cufft", "memcpy"};
static const char *const timings[] = {"auto", "direct", "hybrid", "pipelined"};
static const char *const lates[] = {"auto", "wait", "drop"};

const char *pinfold_backend_name(PinfoldBackend backend) {
  return (size_t)backend < COUNT_OF(backends) ? backends[backend] : "unknown";
}

const char *pinfold_timing_name(PinfoldTiming timing) {
  return (size_t)timing < COUNT_OF(timings) ? timings[timing] : "unknown";
}

const char *pinfold_late_name(PinfoldLate late) {
  return (size_t)late < COUNT_OF(lates) ? lates[late] : "unknown";
}

static int find(const char *name, const char *const *names, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (strcasecmp(name, names[i]) == 0)
      return (int)i;
  return -1;
}

PinfoldStatus pinfold_backend_parse(const char *name, PinfoldBackend *backend, PinfoldError *why) {
  // The baseline is the benchmark's own, and no user's choice.
  const int found = find(name, backends, PINFOLD_BACKEND_BASELINE);
  if (found < 0)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "'%s' is no back end: use auto, cpu, resident or cufft",
                name);
  *backend = (PinfoldBackend)found;
  return PINFOLD_OK;
}

PinfoldStatus pinfold_timing_parse(const char *name, PinfoldTiming *timing, PinfoldError *why) {
  const int found = find(name, timings, COUNT_OF(timings));
  if (found < 0)
    return FAIL(why, PINFOLD_BAD_ARGUMENT,
                "'%s' is no timing: use auto, direct, hybrid or pipelined", name);
  *timing = (PinfoldTiming)found;
  return PINFOLD_OK;
}

PinfoldStatus pinfold_late_parse(const char *name, PinfoldLate *late, PinfoldError *why) {
  const int found = find(name, lates, COUNT_OF(lates));
  if (found < 0)
    return FAIL(why, PINFOLD_BAD_ARGUMENT,
                "'%s' is no rule for late results: use auto, wait or drop", name);
  *late = (PinfoldLate)found;
  return PINFOLD_OK;
}

PinfoldStatus settings_complete(const PinfoldSettings *given, uint32_t block_hint,
                                PinfoldSettings *settings, PinfoldError *why) {
  *settings = given ? *given : (PinfoldSettings){0};
  if ((unsigned)settings->backend > PINFOLD_BACKEND_BASELINE ||
      (unsigned)settings->timing > PINFOLD_TIMING_PIPELINED ||
      (unsigned)settings->late > PINFOLD_LATE_DROP)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no such back end, timing or rule for late results");
  if (!(settings->slack_ms >= 0 && settings->slack_ms <= LONGEST_SLACK_MS))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a slack of %g ms is outside 0 to %d ms",
                (double)settings->slack_ms, LONGEST_SLACK_MS);
  if (settings->block == 0)
    settings->block = block_hint ? block_hint : DEFAULT_BLOCK;
  settings->block = MIN(settings->block, LARGEST_BLOCK);
  if (settings->backend == PINFOLD_BACKEND_BASELINE)
    settings->timing = PINFOLD_TIMING_DIRECT;

  const char *late = getenv("PINFOLD_LATE");
  PinfoldError bad_name;
  if (settings->late == PINFOLD_LATE_AUTO && late && *late &&
      pinfold_late_parse(late, &settings->late, &bad_name))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "PINFOLD_LATE: %s", bad_name.message);
  return PINFOLD_OK;
}
