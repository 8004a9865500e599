// SPDX-License-Identifier: ISC
// The expressions of Equalizer APO's If, Eval and backticks, as far as they deal in numbers.
#ifndef PINFOLD_IR_CONFIGS_APO_EXPRESSION_H
#define PINFOLD_IR_CONFIGS_APO_EXPRESSION_H

#include "ir/configs/circuit.h"

typedef struct {
  struct {
    char name[48];
    double value;
  } all[256];
  size_t count;
} Variables;

/// True is 1, and false 0.
double expression_value(Circuit *circuit, Variables *variables, const char *text);

/// A copy of `text` with the value of what stands between backticks; NULL after an error. Release
/// it with free.
char *expression_fill_in(Circuit *circuit, Variables *variables, const char *text);

#endif
