// SPDX-License-Identifier: ISC
// BruteFIR's configurations.
#ifndef PINFOLD_IR_CONFIGS_BRUTEFIR_H
#define PINFOLD_IR_CONFIGS_BRUTEFIR_H

#include "ir/configs/circuit.h"

bool brutefir_recognise(const char *text);

void brutefir_read(Circuit *circuit, const char *text);

#endif
