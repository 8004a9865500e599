// SPDX-License-Identifier: ISC
// What the editor has changed, on its way from the main thread to the audio thread. Later changes
// replace earlier ones, so it never fills up.
#ifndef PINFOLD_CLAP_EDITS_H
#define PINFOLD_CLAP_EDITS_H

#include "common/ports.h"

#include <limits.h>
#include <stdatomic.h>

/// The first layer's files, and then one for each other layer.
enum { EDITED_FILES = PINFOLD_PLAYER_FILES + PINFOLD_LAYERS - 1 };

enum {
  EDIT_MOVED = 1,
  EDIT_TOUCHED = 2, ///< It was taken in hand, if only for a moment.
  EDIT_HELD = 4,    ///< It is in hand now.
};

/// It starts as zeros.
typedef struct {
  atomic_bool are_due;
  atomic_uint controls[PORT_COUNT]; ///< Bits from EDIT_MOVED on.
  bool gestures[PORT_COUNT];        ///< Those that the host knows to have begun. [audio thread]
  atomic_bool files_are_taken;      ///< By the thread that may use the next two.
  bool is_named[EDITED_FILES];
  char files[EDITED_FILES][PATH_MAX];
} Edits;

#endif
