// SPDX-License-Identifier: ISC
#include "rig.h"

int main(void) {
  return run_blend_cases() + run_control_cases() + run_layer_cases() + run_safety_cases() > 0;
}
