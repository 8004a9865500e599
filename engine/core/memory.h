// SPDX-License-Identifier: ISC
#ifndef PINFOLD_CORE_MEMORY_H
#define PINFOLD_CORE_MEMORY_H

#include <pinfold/status.h>

#include <stdint.h>

/// Refuses more than the machine has free. Linux would grant it, and kill the host when the pages
/// are touched. [not audio]
PinfoldStatus memory_check(uint64_t bytes, PinfoldError *why);

#endif
