// SPDX-License-Identifier: ISC
// Saves and restores the named files. The host saves the controls.
#include "instance.h"
#include "session_files.h"

#include <lv2/core/lv2_util.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
  STORE_FLAGS = LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE,
  MAX_LINKED = PINFOLD_MAX_CHANNELS * PINFOLD_MAX_CHANNELS,
};

typedef struct {
  LV2_URID name, path;
} LinkedKeys;

static LinkedKeys linked_keys(const Instance *self, size_t index) {
  char name[64];
  char path[64];
  (void)snprintf(name, sizeof name, STATE_KEY_LINKED_NAME, index + 1);
  (void)snprintf(path, sizeof path, STATE_KEY_LINKED_PATH, index + 1);
  return (LinkedKeys){self->map->map(self->map->handle, name),
                      self->map->map(self->map->handle, path)};
}

/// One save or restore. After the first failure, which `status` keeps, the rest does nothing.
typedef struct {
  Instance *self;
  LV2_State_Store_Function store;
  LV2_State_Retrieve_Function retrieve;
  LV2_State_Handle handle;
  SessionFiles session;
  LV2_State_Status status;
} Transfer;

static void put(Transfer *to, LV2_URID key, LV2_URID type, const void *value, size_t size) {
  if (!to->status)
    to->status = to->store(to->handle, key, value, size, type, STORE_FLAGS);
}

static void put_number(Transfer *to, LV2_URID key, size_t number) {
  const int32_t value = (int32_t)number;
  put(to, key, to->self->forge.Int, &value, sizeof value);
}

static void put_text(Transfer *to, LV2_URID key, const char *text) {
  put(to, key, to->self->forge.String, text, strlen(text) + 1);
}

static void put_file(Transfer *to, LV2_URID key, const char *path) {
  char *saved = session_keep(&to->session, path);
  if (saved)
    put(to, key, to->self->forge.Path, saved, strlen(saved) + 1);
  else
    to->status = LV2_STATE_ERR_NO_SPACE;
  free(saved);
}

static LV2_State_Status save(LV2_Handle instance, LV2_State_Store_Function store,
                             LV2_State_Handle handle, uint32_t flags,
                             const LV2_Feature *const *features) {
  (void)flags;
  Instance *self = instance;
  if (!self->map)
    return LV2_STATE_ERR_NO_FEATURE;
  PinfoldReport *report;
  if (pinfold_player_report(self->player, &report, NULL))
    return LV2_STATE_ERR_NO_SPACE;
  Transfer to = {self, .store = store, .handle = handle, .session = session_files(features)};
  put_number(&to, self->uris.version, STATE_VERSION);
  put_number(&to, self->uris.file_count, report->file_count);
  put_number(&to, self->uris.linked_count, report->linked_count);
  for (uint32_t i = 0; i < report->file_count && i < PINFOLD_PLAYER_FILES; i++)
    put_file(&to, self->uris.properties[PROPERTY_OF_FILE(i)], report->files[i]);
  if (report->file_count)
    put_text(&to, self->uris.properties[PROPERTY_ORIGIN], report->origin);
  for (size_t i = 0; i < report->linked_count; i++) {
    const LinkedKeys keys = linked_keys(self, i);
    put_text(&to, keys.name, report->linked[i].name);
    put_file(&to, keys.path, report->linked[i].path);
  }
  pinfold_report_free(report);
  return to.status;
}

typedef struct {
  const void *bytes; ///< NULL if the state has no such key.
  size_t size;
  LV2_URID type;
} Value;

static Value get(const Transfer *from, LV2_URID key) {
  Value value = {0};
  uint32_t flags = 0;
  if (!from->status)
    value.bytes = from->retrieve(from->handle, key, &value.size, &value.type, &flags);
  return value;
}

/// `most` if there is none.
static size_t get_count(Transfer *from, LV2_URID key, size_t most) {
  const Value value = get(from, key);
  if (!value.bytes)
    return most;
  int32_t count = -1;
  if (value.type == from->self->forge.Int && value.size == sizeof count)
    memcpy(&count, value.bytes, sizeof count);
  if (count < 0)
    from->status = LV2_STATE_ERR_BAD_TYPE;
  return count < 0 ? 0 : MIN((size_t)count, most);
}

/// NULL if there is none, or it is empty. Release it with free.
static char *get_text(Transfer *from, LV2_URID key) {
  const Value value = get(from, key);
  if (!value.bytes)
    return NULL;
  if (value.type != from->self->forge.Path && value.type != from->self->forge.String) {
    from->status = LV2_STATE_ERR_BAD_TYPE;
    return NULL;
  }
  if (value.size == 0 || !*(const char *)value.bytes)
    return NULL;
  // Carla leaves the terminator out of the size.
  char *text = strndup(value.bytes, value.size);
  if (!text)
    from->status = LV2_STATE_ERR_NO_SPACE;
  return text;
}

/// The same, for where a saved path is now.
static char *get_file(Transfer *from, LV2_URID key) {
  char *saved = get_text(from, key);
  char *path = saved ? session_find(&from->session, saved) : NULL;
  if (saved && !path)
    from->status = LV2_STATE_ERR_NO_SPACE;
  free(saved);
  return path;
}

typedef struct {
  char *files[PINFOLD_PLAYER_FILES];
  size_t file_count;
  char *origin;
  PinfoldIrFile *linked;
  size_t linked_count;
} Saved;

static void get_linked(Transfer *from, Saved *saved) {
  const size_t most = get_count(from, from->self->uris.linked_count, MAX_LINKED);
  size_t count = 0;
  while (count < most && get(from, linked_keys(from->self, count).name).bytes)
    count++;
  saved->linked = calloc(count + 1, sizeof *saved->linked);
  if (!saved->linked) {
    from->status = LV2_STATE_ERR_NO_SPACE;
    return;
  }
  for (; saved->linked_count < count; saved->linked_count++) {
    const LinkedKeys keys = linked_keys(from->self, saved->linked_count);
    PinfoldIrFile *file = &saved->linked[saved->linked_count];
    file->name = get_text(from, keys.name);
    file->path = get_file(from, keys.path);
  }
}

static Saved get_saved(Transfer *from) {
  const Uris *uris = &from->self->uris;
  Saved saved = {0};
  const size_t most = get_count(from, uris->file_count, PINFOLD_PLAYER_FILES);
  for (size_t i = 0; i < most; i++) {
    char *path = get_file(from, uris->properties[PROPERTY_OF_FILE(i)]);
    if (path)
      saved.files[saved.file_count++] = path;
  }
  if (saved.file_count) {
    saved.origin = get_text(from, uris->properties[PROPERTY_ORIGIN]);
    // A preset names none, and Carla gives its file as a link in a folder of its own.
    if (!saved.origin)
      saved.origin = realpath(saved.files[0], NULL);
    get_linked(from, &saved);
  }
  return saved;
}

static void free_saved(Saved *saved) {
  for (size_t i = 0; i < saved->file_count; i++)
    free(saved->files[i]);
  for (size_t i = 0; i < saved->linked_count; i++) {
    free((char *)saved->linked[i].name);
    free((char *)saved->linked[i].path);
  }
  free(saved->linked);
  free(saved->origin);
}

static LV2_State_Status request_saved(Instance *self, const Saved *saved) {
  const char *files[PINFOLD_PLAYER_FILES];
  memcpy(files, saved->files, sizeof files);
  // Where the session's copy is lost, the original may still be there.
  if (saved->origin && access(files[0], F_OK) != 0 && access(saved->origin, F_OK) == 0)
    files[0] = saved->origin;
  const PinfoldRequest request = {.options = {.files = files,
                                              .file_count = saved->file_count,
                                              .moved = saved->linked,
                                              .moved_count = saved->linked_count},
                                  .origin = saved->origin,
                                  .keep_controls = true,
                                  .keep_name = true};
  return pinfold_player_request(self->player, &request, NULL) ? LV2_STATE_ERR_NO_SPACE
                                                              : LV2_STATE_SUCCESS;
}

/// `worker` is restore's own, which a host gives where audio may go on meanwhile.
static LV2_State_Status load_saved(Instance *self, const Saved *saved,
                                   const LV2_Worker_Schedule *worker) {
  // Hosts set the controls after the state, so a load that began here would sound with the earlier
  // shaping. In mid-stream it is left to the callback, which sees them.
  const bool deferred = worker && self->worker && atomic_load(&self->running);
  atomic_store(&self->awaits_controls, deferred);
  const LV2_State_Status status = request_saved(self, saved);
  if (!status && !deferred && !(worker && schedule_work(worker)))
    (void)pinfold_player_work(self->player, NULL);
  return status;
}

/// A file that fails to load is no failure here: its name is kept, and the report says why.
static LV2_State_Status restore(LV2_Handle instance, LV2_State_Retrieve_Function retrieve,
                                LV2_State_Handle handle, uint32_t flags,
                                const LV2_Feature *const *features) {
  (void)flags;
  Instance *self = instance;
  if (!self->map)
    return LV2_STATE_ERR_NO_FEATURE;
  Transfer from = {self, .retrieve = retrieve, .handle = handle,
                   .session = session_files(features)};
  // A preset of controls alone leaves the files as they are.
  if (!get(&from, self->uris.version).bytes &&
      !get(&from, self->uris.properties[PROPERTY_IR]).bytes)
    return LV2_STATE_SUCCESS;
  Saved saved = get_saved(&from);
  if (!from.status)
    from.status = load_saved(self, &saved, lv2_features_data(features, LV2_WORKER__schedule));
  free_saved(&saved);
  return from.status;
}

const LV2_State_Interface state_interface = {save, restore};
