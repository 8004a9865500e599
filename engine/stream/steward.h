// SPDX-License-Identifier: ISC
// One thread for the process that does what audio threads ask for and must not do themselves.
#ifndef PINFOLD_STREAM_STEWARD_H
#define PINFOLD_STREAM_STEWARD_H

#include <pinfold/status.h>

#include <stdint.h>

typedef struct Ward Ward;
struct Ward {
  /// Does whatever is due, and returns the time on the clock at which to come again, or INT64_MAX.
  int64_t (*tend)(void *context);
  void *context;
  Ward *next;
};

/// The first ward starts the thread. [not audio]
PinfoldStatus steward_add(Ward *ward, PinfoldError *why);

/// Returns once the ward is no longer being tended. The last one joins the thread. [not audio]
void steward_remove(Ward *ward);

/// Has every ward tended soon. [any thread]
PINFOLD_REALTIME void steward_wake(void);

#endif
