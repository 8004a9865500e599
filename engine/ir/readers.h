// SPDX-License-Identifier: ISC
// The three ways from files to a recipe.
#ifndef PINFOLD_IR_READERS_H
#define PINFOLD_IR_READERS_H

#include "ir/recipe.h"

typedef struct {
  const PinfoldIrOptions *options;
  const char *name; ///< Of the first file, as in PinfoldIrFile.
  const char *path;
  Recipe *recipe;
  Report *report;
} Load;

/// Lays out the channels of `clips`, which stand side by side.
PinfoldStatus layout_read(const Load *load, Clip *const *clips, size_t count, PinfoldError *why);

/// Warns if those clips are four channels that look like B-format. They must be loaded.
void layout_check_b_format(const Load *load, Clip *const *clips, size_t count);

/// Follows the commands of a .conf, whose text it overwrites.
PinfoldStatus conf_read(const Load *load, char *text, PinfoldError *why);

/// Takes virtual loudspeakers from a SOFA file.
PinfoldStatus sofa_read(const Load *load, PinfoldError *why);

/// Whether that many inputs are stereo, 5.1 or 7.1.
static inline bool is_speaker_count(uint32_t inputs) {
  return inputs == 2 || inputs == 6 || inputs == 8;
}

#endif
