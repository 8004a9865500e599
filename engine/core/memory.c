// SPDX-License-Identifier: ISC
#include "core/memory.h"

#include "core/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// In bytes; 0 if the kernel does not say.
static uint64_t available_memory(void) {
  static const char key[] = "MemAvailable:";
  FILE *file = fopen("/proc/meminfo", "re");
  if (!file)
    return 0;
  uint64_t kilobytes = 0;
  char line[128];
  while (!kilobytes && fgets(line, sizeof line, file))
    if (strncmp(line, key, sizeof key - 1) == 0)
      kilobytes = strtoull(line + sizeof key - 1, NULL, 10);
  (void)fclose(file);
  return kilobytes * 1024;
}

PinfoldStatus memory_check(uint64_t bytes, PinfoldError *why) {
  const uint64_t worth_asking = UINT64_C(64) << 20;
  const uint64_t available = bytes > worth_asking ? available_memory() : 0;
  if (available && bytes > available)
    return FAIL(why, PINFOLD_NO_MEMORY, "the filter needs %.0f MB of memory, and %.0f MB are free",
                (double)bytes / 1e6, (double)available / 1e6);
  return PINFOLD_OK;
}
