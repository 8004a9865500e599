// SPDX-License-Identifier: ISC
// Equalizer APO's configurations, and so the filter lists of REW and AutoEQ.
#ifndef PINFOLD_IR_CONFIGS_APO_H
#define PINFOLD_IR_CONFIGS_APO_H

#include "ir/configs/circuit.h"

bool apo_recognise(const char *text);

void apo_read(Circuit *circuit, const char *text);

#endif
