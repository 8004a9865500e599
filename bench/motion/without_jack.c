// SPDX-License-Identifier: ISC
#include "motion/clients.h"

#include "base/error.h"

PinfoldStatus client_measure_cpu(const void *task, void *result, PinfoldError *why) {
  (void)task, (void)result;
  return FAIL(why, PINFOLD_UNAVAILABLE, "Pinfold was built without JACK or without OSC");
}

PinfoldStatus client_measure_lag(const void *task, void *result, PinfoldError *why) {
  return client_measure_cpu(task, result, why);
}
