// SPDX-License-Identifier: ISC
// What a load works on, whichever way its files become a recipe.
#ifndef PINFOLD_IR_LAYOUTS_LOAD_CONTEXT_H
#define PINFOLD_IR_LAYOUTS_LOAD_CONTEXT_H

#include "ir/layouts/recipe.h"

typedef struct {
  const PinfoldIrOptions *options;
  const char *name; ///< Of the first file, as in PinfoldIrFile.
  const char *path;
  Recipe *recipe;
  Report *report;
  size_t stage;    ///< Of a chain, from 0.
  uint64_t memory; ///< Bytes for taps.
} Load;

/// Whether that many inputs are stereo, 5.1 or 7.1.
static inline bool is_speaker_count(uint32_t inputs) {
  return inputs == 2 || inputs == 6 || inputs == 8;
}

#endif
