// SPDX-License-Identifier: ISC
// How long a call waits for a lane.
#ifndef PINFOLD_STREAM_WAITING_H
#define PINFOLD_STREAM_WAITING_H

#include "stream/call.h"
#include "stream/lane_driver.h"

/// Waits for a job that was submitted. A live call waits until the job is due, and for a stalled
/// GPU only once in a period, however many streams it has; less if the CPU `can_stand_in` with no
/// loss. Any other waits until the lane has stood still for its timeout, which sets `timed_out`.
/// [the thread that runs the lane's state]
bool lane_await(LaneDriver *driver, uint32_t job, bool can_stand_in, Call *call);

/// The same for all jobs that are out. [the thread that runs the lane's state]
static inline bool lane_await_all(LaneDriver *driver, Call *call) {
  return lane_await(driver, driver->submitted - 1, false, call);
}

#endif
