// SPDX-License-Identifier: ISC
// One call of the audio thread: how it treats results that are late, and what came of that.
#ifndef PINFOLD_STREAM_CALL_H
#define PINFOLD_STREAM_CALL_H

#include <pinfold/engine.h>

#include <sched.h>

typedef struct {
  PinfoldLate late; ///< Auto until somebody has to know.
  /// Nothing says that the host is live, but its calls have kept time with the clock.
  bool keeps_time;
  bool missed;       ///< The output lacks a late part.
  bool strained;     ///< A part was late, whether or not the CPU stood in for it.
  int64_t period_ns; ///< The host's, as far as its calls show.
} Call;

static inline Call call_begin(PinfoldLate late, PinfoldPace pace) {
  if (pace == PINFOLD_PACE_FREEWHEEL)
    late = PINFOLD_LATE_WAIT;
  else if (pace == PINFOLD_PACE_LIVE && late == PINFOLD_LATE_AUTO)
    late = PINFOLD_LATE_DROP;
  return (Call){.late = late};
}

/// Whether late parts are left out. It may make a system call, so ask only about one that is not
/// there. [the calling thread]
static inline bool call_drops(Call *call) {
  if (call->late == PINFOLD_LATE_AUTO) {
    const int policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;
    const bool real_time = policy == SCHED_FIFO || policy == SCHED_RR || policy == SCHED_DEADLINE;
    call->late = real_time ? PINFOLD_LATE_DROP : PINFOLD_LATE_WAIT;
  }
  return call->late == PINFOLD_LATE_DROP;
}

/// Whether somebody may be listening, so that neither a GPU nor a loader is waited for at length.
/// [the calling thread]
static inline bool call_is_live(Call *call) {
  return call->keeps_time || call_drops(call);
}

#endif
