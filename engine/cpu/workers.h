// SPDX-License-Identifier: ISC
// The process's worker threads: starting, sleeping, waking and stopping.
#ifndef PINFOLD_CPU_WORKERS_H
#define PINFOLD_CPU_WORKERS_H

#include <pinfold/status.h>

#include <stdbool.h>
#include <stdint.h>

/// Does a short stretch of work, and returns false if there was none.
typedef bool WorkFunction(void);

/// The first call starts a worker for each core, which calls `work` while it is awake.
/// [not audio]
PinfoldStatus workers_acquire(WorkFunction *work, PinfoldError *why);

/// The last call joins the workers. [not audio]
void workers_release(void);

/// Makes sure that a worker looks for work after this. It never blocks, and makes no system call
/// if one is awake. [any thread]
void workers_alert(void);

/// Wakes one more worker if fewer than `wanted` are awake. [any thread]
void workers_recruit(uint32_t wanted);

/// How many workers there are, awake or not. [worker]
uint32_t workers_count(void);

/// Makes each worker go below this real-time priority before its next work; 0 for none.
/// [any thread]
void workers_follow_priority(int priority);

/// Has a worker look for work at `at` on the clock without being alerted. [worker]
void workers_expect(int64_t at, int64_t now);

/// Whether a worker will look for work by then in any case. [any thread]
bool workers_look_by(int64_t deadline);

#endif
