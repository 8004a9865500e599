// SPDX-License-Identifier: ISC
// Finds the files that a configuration names, also where it was written on another machine.
#ifndef PINFOLD_IR_CONFIGS_CIRCUIT_FILES_H
#define PINFOLD_IR_CONFIGS_CIRCUIT_FILES_H

#include "ir/configs/circuit.h"

/// Sets `name` to what the result calls the file, and `path` to where it is. `folder` is the way
/// from the first configuration to the one that is being read, as the text spells it.
bool circuit_find(Circuit *circuit, const char *folder, const char *spelling, Path *name,
                  Path *path);

/// Finds and opens a file of taps. NULL after an error.
const Clip *circuit_open(Circuit *circuit, const char *folder, const char *spelling,
                         const Coding *coding);

#endif
