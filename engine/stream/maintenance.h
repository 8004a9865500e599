// SPDX-License-Identifier: ISC
// The threads that do what audio threads ask for and must not do themselves. Each GPU has its own,
// so that one that hangs holds up no other, and the CPU has one.
#ifndef PINFOLD_STREAM_MAINTENANCE_H
#define PINFOLD_STREAM_MAINTENANCE_H

#include <pinfold/settings.h>

typedef struct MaintenanceThread MaintenanceThread;

typedef struct Maintenance Maintenance;
struct Maintenance {
  /// Does whatever is due, and returns the time on the clock at which to come again, or INT64_MAX.
  int64_t (*run)(void *context);
  void *context;
  MaintenanceThread *_Atomic thread; ///< NULL until it is assigned.
  Maintenance *next;
};

/// Moves it to the thread for those settings, which its first task starts. On failure it stays
/// where it was. `run` must not wait for the caller. [not audio]
PinfoldStatus maintenance_assign(Maintenance *task, const PinfoldSettings *settings,
                                 PinfoldError *why);

/// Returns once the task no longer runs. A thread's last task joins it. [not audio]
void maintenance_end(Maintenance *task);

/// Has the task run soon, if it is assigned. [any thread]
PINFOLD_REALTIME void maintenance_wake(const Maintenance *task);

/// [any thread]
void maintenance_wake_all(void);

#endif
