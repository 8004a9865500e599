// SPDX-License-Identifier: ISC
// Keeping the workers just below the audio threads. The system calls are all the workers'.
#ifndef PINFOLD_CPU_PRIORITY_H
#define PINFOLD_CPU_PRIORITY_H

#include <stdbool.h>
#include <sys/types.h>

/// The kernel's id of this thread, with no system call. [any thread]
pid_t priority_thread_id(void);

/// A thread's real-time priority; 0 if it has none or is gone. [not audio]
int priority_of(pid_t thread);

/// Puts this thread just below `priority`, or as near as is allowed; 0 is ordinary scheduling.
/// Returns whether it now runs in real time. [not audio]
bool priority_go_below(int priority);

#endif
