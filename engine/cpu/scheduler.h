// SPDX-License-Identifier: ISC
// Shares the process's workers among all lanes, earliest deadline first.
#ifndef PINFOLD_CPU_SCHEDULER_H
#define PINFOLD_CPU_SCHEDULER_H

#include "cpu/lane.h"

/// A lane as the scheduler sees it.
typedef struct Task Task;
struct Task {
  CpuLane lane;
  int64_t period_ns, slack_ns;
  uint32_t most_audible_jobs; ///< Older ones of a backlog are past their time.

  // Written by the audio thread.
  _Atomic int64_t submitted_at;
  _Atomic int64_t assisted_at; ///< When its caller last ran ahead of the workers.
  atomic_int caller;           ///< The thread that submits.
  atomic_bool queued;          ///< Who sets it links the task in, through `next`.
  Task *next;

  // Under the scheduler's lock.
  uint32_t occupants; ///< Workers inside the lane.
  int checked_caller, caller_priority;
  int64_t checked_at;
};

/// Lets a task whose lane is made be submitted. [not audio]
PinfoldStatus scheduler_add(Task *task, uint32_t rate, PinfoldError *why);

/// Returns once no worker touches the task, after one piece at most. [not audio]
void scheduler_remove(Task *task);

/// Says that the lane has a new job. [audio thread]
void scheduler_notify(Task *task);

/// Runs some of the lane's work on this thread, and returns false if there was none. [any thread]
bool scheduler_assist(Task *task);

#endif
