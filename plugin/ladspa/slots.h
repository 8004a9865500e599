// SPDX-License-Identifier: ISC
// The slot file, which gives numbers to impulse responses, as LADSPA ports carry only numbers.
// [not audio]
#ifndef PINFOLD_LADSPA_SLOTS_H
#define PINFOLD_LADSPA_SLOTS_H

#include <pinfold/player.h>

#include <limits.h>
#include <stdio.h>

#define SLOT_LAST 128u

typedef struct {
  char files[PINFOLD_PLAYER_FILES][PATH_MAX];
  PinfoldIrOptions options; ///< All but `files`, which the user points at the above.
  PinfoldSettings settings;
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
