// SPDX-License-Identifier: ISC
// The settings' names, as flags and environment variables spell them.
#include "core/error.h"
#include "core/numbers.h"

#include <pinfold/settings.h>

#include <strings.h>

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
