// SPDX-License-Identifier: ISC
#include "ir/motion/bank.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdlib.h>

PinfoldStatus bank_allocate(Bank *bank, const char *path, uint64_t sets, uint64_t emitters,
                            uint64_t receivers, PinfoldError *why) {
  if (receivers > PINFOLD_MAX_CHANNELS)
    return FAIL(why, PINFOLD_TOO_LARGE, "%s: %llu receivers: the limit is %u", path,
                (unsigned long long)receivers, PINFOLD_MAX_CHANNELS);
  if (sets > MAX_BANK_SOURCES / emitters)
    return FAIL(why, PINFOLD_TOO_LARGE,
                "%s: %llu sets of %llu emitters: the limit on their product is %u", path,
                (unsigned long long)sets, (unsigned long long)emitters, MAX_BANK_SOURCES);
  bank->sets = (uint32_t)sets;
  bank->emitters = (uint32_t)emitters;
  bank->receivers = (uint32_t)receivers;
  bank->listeners = calloc(sets, sizeof *bank->listeners);
  bank->sources = calloc(sets * emitters, sizeof *bank->sources);
  if (!bank->listeners || !bank->sources)
    return FAIL_NO_MEMORY(why);
  for (uint32_t set = 0; set < sets; set++)
    bank->listeners[set].head = UNTURNED;
  return PINFOLD_OK;
}

void bank_close(Bank *bank) {
  if (bank->context)
    bank->release(bank->context);
  free(bank->listeners);
  free(bank->sources);
  *bank = (Bank){0};
}

PinfoldStatus responses_allocate(Responses *responses, const Bank *bank, const char *path,
                                 uint64_t frames, PinfoldError *why) {
  enum { FEW_SAMPLES = 1 << 18 }; // Not worth a look at the free memory.
  if (frames > PINFOLD_MAX_TAPS)
    return FAIL(why, PINFOLD_TOO_LARGE, "%s: %llu frames: the limit is %u taps a path", path,
                (unsigned long long)frames, PINFOLD_MAX_TAPS);
  const uint64_t samples = frames * bank->receivers;
  PinfoldError cause;
  const PinfoldStatus status =
      samples > FEW_SAMPLES ? memory_check(samples * sizeof(float), &cause) : PINFOLD_OK;
  if (status)
    return FAIL(why, status, "%s: %s", path, cause.message);
  *responses = (Responses){.frames = frames, .samples = calloc(samples, sizeof(float))};
  for (uint32_t r = 0; r < bank->receivers; r++)
    responses->lengths[r] = (uint32_t)frames;
  return responses->samples ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

Variation bank_variation(const Bank *bank) {
  const double same_angle = 0.05;
  const Listener *first = &bank->listeners[0];
  const double first_roll = axes_roll(&first->head);
  Variation variation = {0};
  for (uint32_t set = 1; set < bank->sets; set++) {
    const Listener *listener = &bank->listeners[set];
    variation.turns |= vector_angle(listener->head.front, first->head.front) > same_angle;
    variation.rolls |= fabs(remainder(axes_roll(&listener->head) - first_roll, 360)) > same_angle;
    variation.walks |= vector_distance(listener->position, first->position) > SAME_PLACE;
    for (uint32_t e = 0; e < bank->emitters; e++)
      variation.shifts |=
          vector_distance(bank_source(bank, set, e), bank_source(bank, 0, e)) > SAME_PLACE;
  }
  return variation;
}
