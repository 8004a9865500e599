// SPDX-License-Identifier: ISC
// A bank, whichever files it is in: its sets, where each was measured, and a way to their taps.
// A set is a matrix from emitters to receivers. All count from 0. [not audio]
#ifndef PINFOLD_IR_MOTION_BANK_H
#define PINFOLD_IR_MOTION_BANK_H

#include "ir/motion/space.h"

#include <pinfold/filter.h>

/// Of sets times emitters.
#define MAX_BANK_SOURCES (1u << 20)

/// Nearer places than this, in metres, are one.
#define SAME_PLACE 0.001

typedef struct {
  Vector position;
  Axes head;
} Listener;

/// The responses of every receiver to one emitter in one set.
typedef struct {
  uint32_t rate; ///< 0: the file does not say.
  uint64_t frames;
  float *samples;                         ///< `frames` for each receiver in turn, from malloc.
  uint32_t lengths[PINFOLD_MAX_CHANNELS]; ///< How many of those count; 0 where there is no path.
  uint32_t delays[PINFOLD_MAX_CHANNELS];  ///< Frames of silence before them.
} Responses;

typedef enum {
  INPUTS_BY_GEOMETRY,  ///< Whatever differs from set to set decides, as chooser.h says.
  INPUTS_LOUDSPEAKERS, ///< Directions, even if there is only one.
  INPUTS_FILES,        ///< Directions, each among the sources of the emitter with its number.
} BankInputs;

typedef struct Bank Bank;

struct Bank {
  uint32_t sets, emitters, receivers;
  Listener *listeners; ///< For each set.
  Vector *sources;     ///< By set, and then emitter. One at the listener has no direction.
  bool has_distances;  ///< If not, the sources' directions alone are known.
  BankInputs inputs;
  char convention[64], format[96];
  /// The caller frees `responses->samples`, also on failure. Sets are quickest in rising order.
  PinfoldStatus (*read)(Bank *bank, uint32_t set, uint32_t emitter, Responses *responses,
                        PinfoldError *why);
  void (*release)(void *context);
  void *context;
};

/// Gives a zeroed bank its size, with every listener unturned at the origin, and every source too.
PinfoldStatus bank_allocate(Bank *bank, const char *path, uint64_t sets, uint64_t emitters,
                            uint64_t receivers, PinfoldError *why);

/// Also for one that failed to open.
void bank_close(Bank *bank);

/// For readers: zeroed samples, and every path at the full length.
PinfoldStatus responses_allocate(Responses *responses, const Bank *bank, const char *path,
                                 uint64_t frames, PinfoldError *why);

/// [any thread]
static inline Vector bank_source(const Bank *bank, uint32_t set, uint32_t emitter) {
  return bank->sources[(size_t)set * bank->emitters + emitter];
}

/// From the listener of a set to a source, as the head sees it. [any thread]
static inline Vector bank_heard(const Bank *bank, uint32_t set, uint32_t emitter) {
  const Listener *listener = &bank->listeners[set];
  return axes_inward(&listener->head,
                     vector_add(bank_source(bank, set, emitter), -1, listener->position));
}

/// What differs from set to set.
typedef struct {
  bool turns;  ///< Where the listener looks.
  bool rolls;  ///< The tilt of the head.
  bool walks;  ///< The listener's position.
  bool shifts; ///< The sources' positions.
} Variation;

Variation bank_variation(const Bank *bank);

#endif
