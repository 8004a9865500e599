// SPDX-License-Identifier: ISC
// The arguments of a .conf command.
#ifndef PINFOLD_IR_CONFIGS_CONF_WORDS_H
#define PINFOLD_IR_CONFIGS_CONF_WORDS_H

#include "ir/common/path.h"

#include <pinfold/status.h>

#include <stddef.h>
#include <stdint.h>

/// The rest of a line. After an error, the functions below do nothing more.
typedef struct {
  const char *rest;
  const char *usage; ///< The command and its arguments, for errors.
  PinfoldStatus status;
  PinfoldError *why;
} Words;

/// Whether an argument follows, and not a comment or the end.
bool words_remain(const Words *words);

/// A whole number; `lowest` after an error. `what` names it.
uint32_t words_integer(Words *words, const char *what, uint32_t lowest, uint32_t highest);

/// Steps over a minus, if the next argument is a negative number.
bool words_take_minus(Words *words);

double words_gain(Words *words);

/// A quoted string, or a bare one that ends at a blank.
void words_string(Words *words, const char *what, Path *string);

/// The ways to read a file or folder name that ends a line, the likeliest first.
typedef struct {
  Path ways[4];
  size_t count;
} Spellings;

void words_name(Words *words, Spellings *spellings);

#endif
