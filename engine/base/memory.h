// SPDX-License-Identifier: ISC
// The host memory that this process may have. [not audio]
#ifndef PINFOLD_BASE_MEMORY_H
#define PINFOLD_BASE_MEMORY_H

#include <pinfold/status.h>

#include <stdint.h>

/// In bytes; UINT64_MAX where the kernel does not say.
typedef struct {
  uint64_t total;
  uint64_t available; ///< Counts caches that the kernel would give up.
} MemoryRoom;

/// The least of the machine's and that of each control group around the process, such as a
/// container or a systemd unit. `root` is the folder that holds /proc and /sys: "" but in tests.
MemoryRoom memory_room(const char *root);

/// Refuses more than is available. Linux would grant it, and kill the host when the pages are
/// touched.
PinfoldStatus memory_check(uint64_t bytes, PinfoldError *why);

#endif
