// SPDX-License-Identifier: ISC
#include "stream/health.h"

#include "base/clock.h"
#include "base/numbers.h"

#define FIRST_PAUSE_NS NS_PER_S
#define LONGEST_PAUSE_NS (60 * NS_PER_S)

#define IN(state) (1U << (state))
#define IN_ANY (~0U)
#define STAYS (-1)

/// An event that has no row for the state is ignored.
static const struct {
  HealthEvent event;
  uint32_t from;
  int to;
  HealthAction action;
} transitions[] = {
    {EVENT_LOADED_ON_CPU, IN_ANY, HEALTH_ON_CPU, ACTION_NONE},
    {EVENT_LOADED_ON_GPU, IN_ANY, HEALTH_ON_GPU, ACTION_NONE},
    {EVENT_FELL_BACK, IN_ANY, HEALTH_AWAITING_GPU, ACTION_NONE},
    {EVENT_FELL_BACK_FOR_GOOD, IN_ANY, HEALTH_WITHOUT_GPU, ACTION_NONE},

    {EVENT_FAILED, IN(HEALTH_ON_GPU), HEALTH_FAILED, ACTION_RESCUE},
    {EVENT_FAILED_LIVE, IN(HEALTH_ON_GPU), HEALTH_FAILED, ACTION_RESCUE_LIVE},
    {EVENT_RESCUED, IN(HEALTH_FAILED), HEALTH_AWAITING_GPU, ACTION_NONE},
    {EVENT_NOT_RESCUED, IN(HEALTH_FAILED), HEALTH_STRANDED, ACTION_NONE},

    {EVENT_RETRY_DUE, IN(HEALTH_AWAITING_GPU), STAYS, ACTION_TRY_GPU},
    {EVENT_RETURNED, IN(HEALTH_AWAITING_GPU), HEALTH_ON_GPU, ACTION_NONE},
    {EVENT_REFUSED, IN(HEALTH_AWAITING_GPU), HEALTH_AWAITING_GPU, ACTION_NONE},
    {EVENT_REFUSED_FOR_GOOD, IN(HEALTH_AWAITING_GPU), HEALTH_WITHOUT_GPU, ACTION_ADVISE_RESTART},

    {EVENT_OVERLOADED, IN(HEALTH_AWAITING_GPU) | IN(HEALTH_WITHOUT_GPU), STAYS, ACTION_CUT},
    {EVENT_KEEPS_LATE, IN(HEALTH_ON_GPU), STAYS, ACTION_ADD_SLACK},
    {EVENT_BLOCK_CHANGED, IN(HEALTH_ON_CPU) | IN(HEALTH_ON_GPU) | IN(HEALTH_WITHOUT_GPU), STAYS,
     ACTION_REPLAN},
    {EVENT_CENSUS_CHANGED, IN(HEALTH_ON_CPU) | IN(HEALTH_ON_GPU), STAYS, ACTION_REPLAN},
};

HealthAction health_step(Health *health, HealthEvent event, int64_t now) {
  for (size_t t = 0; t < COUNT_OF(transitions); t++) {
    if (transitions[t].event != event || !(transitions[t].from & IN(health->state)))
      continue;
    if (transitions[t].from == IN_ANY)
      health->pause_ns = 0;
    if (transitions[t].to == HEALTH_AWAITING_GPU) {
      health->pause_ns = MIN(MAX(2 * health->pause_ns, FIRST_PAUSE_NS), LONGEST_PAUSE_NS);
      health->retry_at = now + health->pause_ns;
    }
    if (transitions[t].to != STAYS)
      health->state = (HealthState)transitions[t].to;
    return transitions[t].action;
  }
  return ACTION_NONE;
}
