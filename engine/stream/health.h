// SPDX-License-Identifier: ISC
// An engine's health: where it runs, and what it does about a GPU that fails, comes back or is
// late.
#ifndef PINFOLD_STREAM_HEALTH_H
#define PINFOLD_STREAM_HEALTH_H

#include <stdint.h>

typedef enum {
  HEALTH_ON_CPU,       ///< By choice.
  HEALTH_ON_GPU,       ///< All is well there.
  HEALTH_FAILED,       ///< The GPU has failed, and the CPU is being made ready.
  HEALTH_AWAITING_GPU, ///< On the CPU, until a retry succeeds.
  HEALTH_WITHOUT_GPU,  ///< On the CPU, as the GPU will not serve this filter in this process.
  HEALTH_STRANDED,     ///< The GPU has failed, and not even silence could take its place.
} HealthState;

typedef enum {
  EVENT_NONE,
  // From the audio thread.
  EVENT_FAILED,        ///< In a call that waits for the rescue.
  EVENT_FAILED_LIVE,   ///< In one that cannot.
  EVENT_OVERLOADED,    ///< The host is live, and the CPU has more than it can carry.
  EVENT_KEEPS_LATE,    ///< The GPU has been late several times.
  EVENT_BLOCK_CHANGED, ///< The host has another period.
  // From the clock.
  EVENT_RETRY_DUE,
  EVENT_CENSUS_CHANGED, ///< A GPU has become worth it to the process, or has ceased to be.
  // From a load, or from an action.
  EVENT_LOADED_ON_CPU,
  EVENT_LOADED_ON_GPU,
  EVENT_FELL_BACK,          ///< For a reason that may pass.
  EVENT_FELL_BACK_FOR_GOOD, ///< For one that will not.
  EVENT_RESCUED,
  EVENT_NOT_RESCUED,
  EVENT_RETURNED,
  EVENT_REFUSED,
  EVENT_REFUSED_FOR_GOOD,
} HealthEvent;

typedef enum {
  ACTION_NONE,
  ACTION_RESCUE,      ///< Move the whole filter to the CPU.
  ACTION_RESCUE_LIVE, ///< Move as much of it as the CPU carries.
  ACTION_CUT,         ///< The same, for a filter that is there already.
  ACTION_TRY_GPU,
  ACTION_ADVISE_RESTART,
  ACTION_ADD_SLACK,
  ACTION_REPLAN,
} HealthAction;

typedef struct {
  HealthState state;
  int64_t retry_at; ///< On the clock, while it awaits the GPU.
  int64_t pause_ns; ///< Before that retry. It grows until the user loads a filter.
} Health;

/// The one transition function. It does no more than say what is to be done. [owner]
HealthAction health_step(Health *health, HealthEvent event, int64_t now);

#endif
