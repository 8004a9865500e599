// SPDX-License-Identifier: ISC
// Moves a layer through its folder, past files that do not load, as the plugin does for the first
// layer by itself. [UI thread]
#ifndef PINFOLD_UI_STEPPER_H
#define PINFOLD_UI_STEPPER_H

#include "model.h"

/// Starts as zeros.
typedef struct {
  int owed[LAYERS];
  struct StepTask *task; ///< Under way, or NULL.
} Stepper;

void stepper_tick(Stepper *stepper, Model *model);
void stepper_stop(Stepper *stepper);

#endif
