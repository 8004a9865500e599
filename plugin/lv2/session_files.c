// SPDX-License-Identifier: ISC
#include "session_files.h"

#include <lv2/core/lv2_util.h>

#include <stdlib.h>
#include <string.h>

SessionFiles session_files(const LV2_Feature *const *features, Copies *copies) {
  return (SessionFiles){.map = lv2_features_data(features, LV2_STATE__mapPath),
                        .make = lv2_features_data(features, LV2_STATE__makePath),
                        .release = lv2_features_data(features, LV2_STATE__freePath),
                        .copying = {.copies = copies}};
}

/// Turns a path that the host allocated into one of our own.
static char *adopt(const SessionFiles *session, char *path) {
  if (!path || !session->release)
    return path;
  char *copy = strdup(path);
  session->release->free_path(session->release->handle, path);
  return copy;
}

static char *place(void *context, const char *name) {
  const SessionFiles *session = context;
  return adopt(session, session->make->path(session->make->handle, name));
}

char *session_keep(SessionFiles *session, const char *path) {
  if (!session->map || !*path)
    return strdup(path);
  session->copying.place = place;
  session->copying.context = session;
  char *copy = session->make ? copies_make(&session->copying, path) : NULL;
  // The host would put a link of that name in place of its own file.
  const char *name = basename(path);
  if (!copy && (strcmp(name, "state.ttl") == 0 || strcmp(name, "manifest.ttl") == 0))
    return strdup(path);
  char *saved =
      adopt(session, session->map->abstract_path(session->map->handle, copy ? copy : path));
  free(copy);
  return saved ? saved : strdup(path);
}

char *session_find(const SessionFiles *session, const char *saved) {
  char *path = session->map
                   ? adopt(session, session->map->absolute_path(session->map->handle, saved))
                   : NULL;
  return path ? path : strdup(saved);
}

char *session_folder(const SessionFiles *session) {
  char *here = session_find(session, ".");
  char *folder = here && *here == '/' ? realpath(here, NULL) : NULL;
  free(here);
  return folder;
}
