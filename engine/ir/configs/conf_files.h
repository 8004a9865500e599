// SPDX-License-Identifier: ISC
// Finds the files that a .conf names.
#ifndef PINFOLD_IR_CONFIGS_CONF_FILES_H
#define PINFOLD_IR_CONFIGS_CONF_FILES_H

#include "ir/configs/conf_words.h"
#include "ir/layouts/load_context.h"

/// What the last /cd said.
typedef struct {
  Spellings spellings;
  uint32_t line;
} Folder;

/// Finds and opens the file that line `line` names.
PinfoldStatus conf_open(const Load *load, const Folder *folder, const Spellings *file,
                        uint32_t line, Clip **clip, PinfoldError *why);

#endif
