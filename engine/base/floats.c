// SPDX-License-Identifier: ISC
#include "base/floats.h"

#include "base/samples.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

float *floats_new(size_t count) {
  const size_t bytes = MAX(count, 1) * sizeof(float);
  void *floats = NULL;
  if (posix_memalign(&floats, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, bytes) != 0)
    return NULL;
  // Huge pages are quicker to fault in and to stream through. They are only a hint.
  if (bytes >= HUGE_PAGE)
    madvise(floats, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
  return floats;
}

float *floats_new_zero(size_t count) {
  float *floats = floats_new(count);
  if (floats)
    memset(floats, 0, count * sizeof *floats);
  return floats;
}
