// SPDX-License-Identifier: ISC
// CamillaDSP's YAML, of versions 2 to 4.
#ifndef PINFOLD_IR_CONFIGS_CAMILLA_H
#define PINFOLD_IR_CONFIGS_CAMILLA_H

#include "ir/configs/circuit.h"

bool camilla_recognise(const char *text);

void camilla_read(Circuit *circuit, const char *text);

#endif
