// SPDX-License-Identifier: ISC
// The files of a saved session, whichever host keeps it. [not audio]
#ifndef PINFOLD_COMMON_SAVED_H
#define PINFOLD_COMMON_SAVED_H

#include <pinfold/player.h>

/// Those of one layer. It owns each text, from malloc.
typedef struct {
  char *files[PINFOLD_PLAYER_FILES];
  size_t file_count;
  char *origin; ///< Where the first file was before the session took a copy; or NULL.
  PinfoldIrFile *linked;
  size_t linked_count;
} Saved;

void saved_free(Saved *saved);

/// Its files as a report would give them. That points into it.
PinfoldLayerReport saved_describe(const Saved *saved);

/// Names the files, which stay named even if they fail. The controls stay as they are.
PinfoldStatus saved_request(PinfoldPlayer *player, uint32_t layer, const Saved *saved);

/// The same for the files that another player has.
PinfoldStatus saved_take_over(PinfoldPlayer *player, uint32_t layer,
                              const PinfoldLayerReport *report);

// Hosts write names into URIs, Turtle and XML, and not all of them escape what they should. A plain
// name is one that every host gives back as it is.

/// Puts an underscore for each byte that is not plain.
void saved_name_make_plain(char *name);

/// A copy from malloc, with such as "%(3A)" for each byte that is not plain; NULL without memory.
char *saved_name_escape(const char *name);

/// The reverse. Any other per cent sign stays: it may be in the name of the session's folder.
void saved_name_unescape(char *name);

#endif
