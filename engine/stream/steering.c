// SPDX-License-Identifier: ISC
#include "stream/steering.h"

#include "base/samples.h"

#include <math.h>

Steering *steering_new(uint32_t inputs) {
  Steering *steering = touched_new(sizeof *steering + inputs * sizeof(InputSteering));
  if (steering)
    steering->input_count = inputs;
  return steering;
}

bool steering_place(Steering *steering, Triple *triple, float a, float b, float c) {
  if (!isfinite(a) || !isfinite(b) || !isfinite(c))
    return false;
  steering->begun++;
  triple->values[0] = a;
  triple->values[1] = b;
  triple->values[2] = c;
  triple->is_given = steering->ends_set = true;
  steering->done++;
  return true;
}

bool steering_choose(Steering *steering, uint32_t input, const PinfoldWeight *weights,
                     uint32_t count) {
  const bool is_all = input == PINFOLD_ALL;
  bool is_valid = count <= PINFOLD_MAX_WEIGHTS && (is_all || input < steering->input_count);
  for (uint32_t k = 0; is_valid && k < count; k++)
    is_valid = weights[k].set > 0 && isfinite(weights[k].weight);
  if (!is_valid)
    return false;
  steering->begun++;
  for (uint32_t i = is_all ? 0 : input; i < (is_all ? steering->input_count : input + 1); i++) {
    InputSteering *own = &steering->inputs[i];
    for (uint32_t k = 0; k < count; k++) {
      atomic_store_explicit(&own->sets[k], weights[k].set, memory_order_release);
      atomic_store_explicit(&own->weights[k], weights[k].weight, memory_order_release);
    }
    atomic_store_explicit(&own->count, count, memory_order_release);
  }
  if (count == 0)
    steering->ends_set = true;
  steering->done++;
  return true;
}

void steering_read_motion(const Steering *steering, PinfoldMotion *motion) {
  const _Atomic float *pose = steering->pose.values, *position = steering->position.values;
  if (steering->ends_set)
    motion->set = 0;
  if (steering->pose.is_given)
    motion->pose = (PinfoldPose){pose[0], pose[1], pose[2]};
  if (steering->position.is_given) {
    motion->has_position = true;
    motion->position = (PinfoldPosition){position[0], position[1], position[2]};
  }
  for (uint32_t i = 0; i < steering->input_count; i++) {
    const Triple *direction = &steering->inputs[i].direction;
    if (direction->is_given)
      motion->directions[i] = (PinfoldDirection){direction->values[0], direction->values[1]};
  }
}

uint32_t steering_read_weights(const Steering *steering, uint32_t input,
                               PinfoldWeight weights[PINFOLD_MAX_WEIGHTS]) {
  const InputSteering *own = &steering->inputs[input];
  const uint32_t count = own->count;
  for (uint32_t k = 0; k < count; k++)
    weights[k] = (PinfoldWeight){own->sets[k], own->weights[k]};
  return count;
}
