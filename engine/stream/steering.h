// SPDX-License-Identifier: ISC
// What an engine has been told of the listener and of each input's sets. Any thread may write it,
// and a reader never waits: it tries again later.
#ifndef PINFOLD_STREAM_STEERING_H
#define PINFOLD_STREAM_STEERING_H

#include <pinfold/bank.h>

#include <stdatomic.h>

typedef struct {
  atomic_bool is_given;
  _Atomic float values[3];
} Triple;

typedef struct {
  Triple direction;
  _Atomic uint32_t count;
  _Atomic uint32_t sets[PINFOLD_MAX_WEIGHTS];
  _Atomic float weights[PINFOLD_MAX_WEIGHTS];
} InputSteering;

typedef struct {
  _Atomic uint32_t begun, done; ///< Writes. One is under way while they differ.
  atomic_bool ends_set;
  Triple pose, position;
  uint32_t input_count;
  InputSteering inputs[];
} Steering;

/// NULL if there is no memory. Release it with free. [not audio]
Steering *steering_new(uint32_t inputs);

/// False, with nothing changed, unless all are finite.
bool steering_place(Steering *steering, Triple *triple, float a, float b, float c);

/// As pinfold_choose_sets.
bool steering_choose(Steering *steering, uint32_t input, const PinfoldWeight *weights,
                     uint32_t count);

/// Puts what was given over the fields of `motion`.
void steering_read_motion(const Steering *steering, PinfoldMotion *motion);

/// Returns how many there are.
uint32_t steering_read_weights(const Steering *steering, uint32_t input,
                               PinfoldWeight weights[PINFOLD_MAX_WEIGHTS]);

#endif
