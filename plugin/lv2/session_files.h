// SPDX-License-Identifier: ISC
// Paths as a host's saved state holds them.
#ifndef PINFOLD_LV2_SESSION_FILES_H
#define PINFOLD_LV2_SESSION_FILES_H

#include <lv2/state/state.h>

#include <sys/types.h>

/// Any of the features may be NULL.
typedef struct {
  const LV2_State_Map_Path *map;
  const LV2_State_Make_Path *make;
  const LV2_State_Free_Path *release;
  off_t room; ///< The bytes that may still be copied.
} SessionFiles;

SessionFiles session_files(const LV2_Feature *const *features);

/// What to save for the file at `path`. Where the host offers a folder, that is a copy in it: hosts
/// would only link to the original, which a moved session leaves behind. Release it with free.
char *session_keep(SessionFiles *session, const char *path);

/// Where a saved path is now. Release it with free.
char *session_find(const SessionFiles *session, const char *saved);

#endif
