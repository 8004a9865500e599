// SPDX-License-Identifier: ISC
// The slot file, which gives numbers to impulse responses, as LADSPA ports carry only numbers.
// [not audio]
#ifndef PINFOLD_LADSPA_SLOTS_H
#define PINFOLD_LADSPA_SLOTS_H

#include "common/blend.h"

#include <pinfold/player.h>

#include <limits.h>
#include <stdio.h>

#define SLOT_LAST 128u
#define SLOT_STAGES 32u

/// It points into itself, so it is never copied.
typedef struct {
  PinfoldIrOptions options;
  PinfoldSettings settings;
  PinfoldMotion motion;
  Blend blend;
  const char *files[PINFOLD_PLAYER_FILES], *stages[SLOT_STAGES];
  size_t path_count;
  char paths[PINFOLD_PLAYER_FILES + SLOT_STAGES + PINFOLD_LAYERS][PATH_MAX];
} Slot;

/// The slot file in the user's XDG config folder. False if there is no home to look in.
bool slots_path(char path[PATH_MAX]);

/// Reads slot `number` from the file at `path`, whose folder relative names start in. Faults in
/// other slots do not count. An error gives file and line.
PinfoldStatus slots_read(const char *path, uint32_t number, Slot *slot, PinfoldError *why);

/// The same, from a file that is open.
PinfoldStatus slots_parse(FILE *file, const char *path, uint32_t number, Slot *slot,
                          PinfoldError *why);

#endif
