// SPDX-License-Identifier: ISC
// Which of a bank's rows a job multiplies by: the companion of its control record. The kernels read
// it too.
#ifndef PINFOLD_LANE_TRANSITION_H
#define PINFOLD_LANE_TRANSITION_H

#include "lane/control.h"

#include <stddef.h>

typedef struct {
  uint32_t input, row;
  float weight;
} SelectedRow;

typedef enum { SELECTION_AFTER, SELECTION_BEFORE, SELECTION_COUNT } SelectionKind;

/// A job's block starts as the result of the selection before, and fades linearly to that of the
/// one after. The parts of both follow it in memory, each selection's by input.
typedef struct __attribute__((aligned(16))) {
  uint64_t serial;      ///< Those with the same are equal.
  uint32_t fade_frames; ///< With 0, there is no selection before.
  uint16_t counts[SELECTION_COUNT];
} Transition;

static inline ON_BOTH_SIDES SelectedRow *transition_parts(const Transition *transition,
                                                          uint32_t kind) {
  return (SelectedRow *)(transition + 1) +
         (kind == SELECTION_BEFORE ? transition->counts[SELECTION_AFTER] : 0);
}

/// What one with so many parts takes, in units of its own size.
static inline ON_BOTH_SIDES uint32_t transition_length_for(uint32_t parts) {
  return 1 +
         (uint32_t)((parts * sizeof(SelectedRow) + sizeof(Transition) - 1) / sizeof(Transition));
}

static inline ON_BOTH_SIDES uint32_t transition_length(const Transition *transition) {
  return transition_length_for((uint32_t)transition->counts[SELECTION_AFTER] +
                               transition->counts[SELECTION_BEFORE]);
}

/// A lane's transitions. It has none unless it is a bank's.
typedef struct {
  Transition *first;
  uint32_t stride; ///< As transition_length counts.
  uint32_t job_mask;
} TransitionRing;

static inline ON_BOTH_SIDES Transition *transition_of_job(const TransitionRing *ring,
                                                          uint32_t job) {
  return ring->first + (size_t)(job & ring->job_mask) * ring->stride;
}

#endif
