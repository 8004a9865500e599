// SPDX-License-Identifier: ISC
// Paths as a host's saved state holds them. Each text is released with free. [not audio]
#ifndef PINFOLD_LV2_SESSION_FILES_H
#define PINFOLD_LV2_SESSION_FILES_H

#include "common/copies.h"

#include <lv2/state/state.h>

/// Any of the features may be NULL.
typedef struct {
  const LV2_State_Map_Path *map;
  const LV2_State_Make_Path *make;
  const LV2_State_Free_Path *release;
  Copying copying;
} SessionFiles;

SessionFiles session_files(const LV2_Feature *const *features, Copies *copies);

/// What to save for the file at `path`. Where the host offers a folder, that is a copy in it: hosts
/// would only link to the original, which a moved session leaves behind.
char *session_keep(SessionFiles *session, const char *path);

/// Where a saved path is now.
char *session_find(const SessionFiles *session, const char *saved);

/// The real path of the folder that the state lies in; NULL if the host does not say.
char *session_folder(const SessionFiles *session);

#endif
