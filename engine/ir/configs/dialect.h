// SPDX-License-Identifier: ISC
// The configurations that describe a circuit: which one a file is, and reading it to a matrix.
#ifndef PINFOLD_IR_CONFIGS_DIALECT_H
#define PINFOLD_IR_CONFIGS_DIALECT_H

#include "ir/configs/circuit.h"

typedef struct {
  const char *format; ///< In words.
  bool (*recognise)(const char *text);
  void (*read)(Circuit *circuit, const char *text);
} Dialect;

/// Sets `dialect` to NULL for any other file, and leaves it to that file's reader to refuse it.
PinfoldStatus dialect_of_file(const char *path, PinfoldRawFormat raw_format,
                              const Dialect **dialect, PinfoldError *why);

/// Reads the load's file to a matrix at the stream's rate, whose paths the caller frees, also on
/// failure. `circuit` then tells what was found.
PinfoldStatus dialect_read(const Dialect *dialect, const Load *load, Formulas *formulas,
                           Matrix *matrix, Circuit *circuit, PinfoldError *why);

#endif
