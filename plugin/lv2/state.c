// SPDX-License-Identifier: ISC
#include "state.h"

#include "common/saved.h"
#include "instance.h"
#include "salvage.h"
#include "session_files.h"

#include <lv2/core/lv2_util.h>

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKED = PINFOLD_MAX_CHANNELS * PINFOLD_MAX_CHANNELS };

typedef struct {
  char uri[80];
} Key;

/// `format` is one of the LAYER_KEYs.
__attribute__((format(printf, 2, 3))) static Key layer_key(unsigned layer, const char *format,
                                                           ...) {
  Key key = {PINFOLD_URN};
  if (layer)
    (void)snprintf(key.uri, sizeof key.uri, "%s:", property_table[property_of_layer(layer)].uri);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(key.uri + strlen(key.uri), sizeof key.uri - strlen(key.uri), format, arguments);
  va_end(arguments);
  return key;
}

/// Only the first layer has files side by side.
static size_t most_files(unsigned layer) {
  return layer ? 1 : PINFOLD_PLAYER_FILES;
}

static const char *file_key(unsigned layer, size_t index) {
  return property_table[layer ? property_of_layer(layer) : PROPERTY_OF_FILE(index)].uri;
}

static const char *origin_key(unsigned layer) {
  return property_table[PROPERTY_OF_ORIGIN(layer)].uri;
}

/// One save or restore. After the first failure, which `status` keeps, the rest does nothing.
typedef struct {
  Instance *self;
  LV2_State_Store_Function store;
  LV2_State_Retrieve_Function retrieve;
  LV2_State_Handle handle;
  SessionFiles session;
  long version;  ///< Of the state that is restored; -1 where it has none, as in a preset.
  char *folder;  ///< Where it lies, or NULL.
  char *salvage; ///< Its text, if the first release saved it; or NULL.
  LV2_State_Status status;
} Transfer;

static LV2_URID urid_of(const Transfer *transfer, const char *key) {
  return transfer->self->map->map(transfer->self->map->handle, key);
}

static void put(Transfer *to, const char *key, LV2_URID type, const void *value, size_t size) {
  // A file's name means nothing on another machine.
  const uint32_t portable = type == to->self->forge.Int ? LV2_STATE_IS_PORTABLE : 0;
  if (!to->status)
    to->status =
        to->store(to->handle, urid_of(to, key), value, size, type, LV2_STATE_IS_POD | portable);
}

static void put_number(Transfer *to, const char *key, size_t number) {
  const int32_t value = (int32_t)number;
  put(to, key, to->self->forge.Int, &value, sizeof value);
}

static void put_name(Transfer *to, const char *key, LV2_URID type, const char *name) {
  char *escaped = name ? saved_name_escape(name) : NULL;
  if (escaped)
    put(to, key, type, escaped, strlen(escaped) + 1);
  else
    to->status = LV2_STATE_ERR_NO_SPACE;
  free(escaped);
}

static void put_file(Transfer *to, const char *key, const char *path) {
  char *saved = session_keep(&to->session, path);
  put_name(to, key, to->self->forge.Path, saved);
  free(saved);
}

static void put_layer(Transfer *to, unsigned layer, const PinfoldLayerReport *report) {
  const LV2_URID string = to->self->forge.String;
  put_number(to, layer_key(layer, LAYER_KEY_FILE_COUNT).uri, report->file_count);
  put_number(to, layer_key(layer, LAYER_KEY_LINKED_COUNT).uri, report->linked_count);
  for (size_t i = 0; i < MIN(report->file_count, most_files(layer)); i++)
    put_file(to, file_key(layer, i), report->files[i]);
  if (report->file_count)
    put_name(to, origin_key(layer), string, report->origin);
  for (size_t i = 0; i < report->linked_count; i++) {
    put_name(to, layer_key(layer, LAYER_KEY_LINKED_NAME, i + 1).uri, string,
             report->linked[i].name);
    put_file(to, layer_key(layer, LAYER_KEY_LINKED_PATH, i + 1).uri, report->linked[i].path);
  }
}

LV2_State_Status state_save(LV2_Handle instance, LV2_State_Store_Function store,
                            LV2_State_Handle handle, uint32_t flags,
                            const LV2_Feature *const *features) {
  (void)flags;
  Instance *self = instance;
  if (!self->map)
    return LV2_STATE_ERR_NO_FEATURE;
  PinfoldReport *report;
  pthread_rwlock_rdlock(&self->player_lock);
  const PinfoldStatus status = pinfold_player_report(self->processor.player, &report, NULL);
  pthread_rwlock_unlock(&self->player_lock);
  if (status)
    return LV2_STATE_ERR_NO_SPACE;
  Transfer to = {self, .store = store, .handle = handle,
                 .session = session_files(features, &self->copies)};
  pthread_mutex_lock(&self->copies_lock);
  put_number(&to, STATE_KEY_VERSION, STATE_VERSION);
  for (unsigned layer = 0; layer < plugin_layers(self->processor.plugin); layer++)
    put_layer(&to, layer, report->layers[layer]);
  pthread_mutex_unlock(&self->copies_lock);
  pinfold_report_free(report);
  char memo[MEMO_BYTES];
  memo_copy(&self->memo, memo);
  if (*memo)
    put_name(&to, property_table[PROPERTY_MEMO].uri, self->forge.String, memo);
  return to.status;
}

typedef struct {
  const void *bytes; ///< NULL if the state has no such key.
  size_t size;
  LV2_URID type;
} Value;

static Value get(const Transfer *from, const char *key) {
  Value value = {0};
  uint32_t flags = 0;
  if (!from->status)
    value.bytes =
        from->retrieve(from->handle, urid_of(from, key), &value.size, &value.type, &flags);
  return value;
}

static char *get_salvaged(const Transfer *from, const char *key) {
  return from->salvage && !from->status ? salvage_value(from->salvage, key) : NULL;
}

/// -1 if there is none.
static long get_count(Transfer *from, const char *key) {
  const Value value = get(from, key);
  if (!value.bytes) {
    char *text = get_salvaged(from, key);
    const long count = text ? strtol(text, NULL, 10) : -1;
    free(text);
    return count;
  }
  int32_t count = -1;
  if (value.type == from->self->forge.Int && value.size == sizeof count)
    memcpy(&count, value.bytes, sizeof count);
  if (count < 0)
    from->status = LV2_STATE_ERR_BAD_TYPE;
  return count;
}

/// NULL if there is none, or it is empty. Release it with free.
static char *get_name(Transfer *from, const char *key) {
  const LV2_Atom_Forge *forge = &from->self->forge;
  const Value value = get(from, key);
  if (!value.bytes || value.type == forge->URID)
    return get_salvaged(from, key);
  if (value.type != forge->Path && value.type != forge->String) {
    from->status = LV2_STATE_ERR_BAD_TYPE;
    return NULL;
  }
  if (value.size == 0 || !*(const char *)value.bytes)
    return NULL;
  // Carla leaves the terminator out of the size.
  char *text = strndup(value.bytes, value.size);
  if (!text)
    from->status = LV2_STATE_ERR_NO_SPACE;
  else if (from->version > 1)
    saved_name_unescape(text);
  return text;
}

static char *find(Transfer *from, const char *saved) {
  char *path = session_find(&from->session, saved);
  if (!path)
    from->status = LV2_STATE_ERR_NO_SPACE;
  return path;
}

/// Where a saved file is now, or NULL. The first release's copy has the last part of `original` as
/// its name, which helps where the host has garbled the path. `original` may be NULL.
static char *get_file(Transfer *from, const char *key, const char *original) {
  char *saved = get_name(from, key);
  char *path = saved ? find(from, saved) : NULL;
  free(saved);
  if (!original || !from->salvage || (path && access(path, F_OK) == 0))
    return path;
  char *copy = find(from, basename(original));
  const bool is_there = copy && access(copy, F_OK) == 0;
  free(is_there ? path : copy);
  return is_there ? copy : path;
}

static void get_linked(Transfer *from, unsigned layer, Saved *saved) {
  const size_t most =
      MIN((size_t)get_count(from, layer_key(layer, LAYER_KEY_LINKED_COUNT).uri), MAX_LINKED);
  for (size_t room = 0; saved->linked_count < most; saved->linked_count++) {
    const size_t number = saved->linked_count + 1;
    char *name = get_name(from, layer_key(layer, LAYER_KEY_LINKED_NAME, number).uri);
    if (!name)
      return;
    if (saved->linked_count == room) {
      PinfoldIrFile *more = reallocarray(saved->linked, room = 2 * room + 16, sizeof *more);
      if (!more) {
        from->status = LV2_STATE_ERR_NO_SPACE;
        free(name);
        return;
      }
      saved->linked = more;
    }
    saved->linked[saved->linked_count] = (PinfoldIrFile){
        name, get_file(from, layer_key(layer, LAYER_KEY_LINKED_PATH, number).uri, name)};
  }
}

/// A file that was counted and cannot be had still gets a name, so that it fails aloud.
static char *lost_file(Transfer *from, const char *original) {
  char *name = strdup(original ? original : "(a file whose name the saved session has lost)");
  if (!name)
    from->status = LV2_STATE_ERR_NO_SPACE;
  return name;
}

static Saved get_saved(Transfer *from, unsigned layer) {
  Saved saved = {0};
  const long count = get_count(from, layer_key(layer, LAYER_KEY_FILE_COUNT).uri);
  if (count)
    saved.origin = get_name(from, origin_key(layer));
  for (size_t i = 0; i < MIN((size_t)count, most_files(layer)); i++) {
    const char *original = i == 0 ? saved.origin : NULL;
    char *path = get_file(from, file_key(layer, i), original);
    if (!path && (count > 0 || get(from, file_key(layer, i)).type == from->self->forge.URID))
      path = lost_file(from, original);
    if (path)
      saved.files[saved.file_count++] = path;
  }
  if (saved.file_count == 0) {
    free(saved.origin);
    return (Saved){0};
  }
  // A preset names none, and Carla gives its file as a link in a folder of its own.
  if (!saved.origin)
    saved.origin = realpath(saved.files[0], NULL);
  get_linked(from, layer, &saved);
  return saved;
}

static void adopt_copy(const Transfer *from, const char *path) {
  char *real = path ? realpath(path, NULL) : NULL;
  const size_t length = strlen(from->folder);
  if (real && strncmp(real, from->folder, length) == 0 && basename(real) == real + length + 1)
    copies_adopt(&from->self->copies, path);
  free(real);
}

/// What an earlier save has put into the state's folder need not be copied again.
static void adopt_copies(const Transfer *from, const Saved *saved) {
  pthread_mutex_lock(&from->self->copies_lock);
  for (size_t i = 0; i < saved->file_count; i++)
    adopt_copy(from, saved->files[i]);
  for (size_t i = 0; i < saved->linked_count; i++)
    adopt_copy(from, saved->linked[i].path);
  pthread_mutex_unlock(&from->self->copies_lock);
}

static bool are_one_file(const char *path, const char *other) {
  struct stat a, b;
  return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

/// What a new instance has. False if that is named already: hosts restore empty state at the start.
static bool get_default(Instance *self, Saved *saved) {
  const char *variable = secure_getenv("PINFOLD_IR");
  char *file = variable && *variable ? strdup(variable) : NULL;
  *saved = (Saved){.files = {file}, .file_count = file != NULL};
  PinfoldReport *report = NULL;
  bool same = !pinfold_player_report(self->processor.player, &report, NULL) &&
              report->file_count == saved->file_count &&
              (!file || are_one_file(report->files[0], file));
  for (unsigned layer = 1; same && layer < PINFOLD_LAYERS; layer++)
    same = report->layers[layer]->file_count == 0;
  pinfold_report_free(report);
  return !same;
}

/// `worker` is restore's own, which a host gives where audio may go on meanwhile.
static LV2_State_Status load_saved(Instance *self, const Saved saved[PINFOLD_LAYERS],
                                   const LV2_Worker_Schedule *worker) {
  // Hosts set the controls after the state, so a load that began here would sound with the earlier
  // shaping. In mid-stream it is left to the callback, which sees them.
  const bool deferred = worker && self->worker && atomic_load(&self->running);
  atomic_store(&self->processor.awaits_controls, deferred);
  LV2_State_Status status = LV2_STATE_SUCCESS;
  for (unsigned layer = 0; layer < plugin_layers(self->processor.plugin); layer++)
    status = saved_request(self->processor.player, layer, &saved[layer]) ? LV2_STATE_ERR_NO_SPACE
                                                                         : status;
  if (!status && !deferred && !(worker && schedule_work(worker)))
    (void)pinfold_player_work(self->processor.player, NULL);
  return status;
}

static void restore_files(Transfer *from, const LV2_Worker_Schedule *worker) {
  const unsigned layers = plugin_layers(from->self->processor.plugin);
  bool empty = from->version < 0 && !from->salvage;
  for (unsigned layer = 0; layer < layers; layer++)
    empty = empty && !get(from, file_key(layer, 0)).bytes;
  Saved saved[PINFOLD_LAYERS] = {0};
  for (unsigned layer = 0; !empty && layer < layers; layer++) {
    saved[layer] = get_saved(from, layer);
    if (!from->status && from->version > 0 && from->folder)
      adopt_copies(from, &saved[layer]);
  }
  if (!from->status && (!empty || get_default(from->self, &saved[0])))
    from->status = load_saved(from->self, saved, worker);
  for (unsigned layer = 0; layer < layers; layer++)
    saved_free(&saved[layer]);
}

static void restore_memo(Transfer *from) {
  char *text = get_name(from, property_table[PROPERTY_MEMO].uri);
  if (!text)
    return;
  while (!memo_write(&from->self->memo, text))
    sched_yield();
  atomic_store(&from->self->memo_restored, true);
  free(text);
}

LV2_State_Status state_restore(LV2_Handle instance, LV2_State_Retrieve_Function retrieve,
                               LV2_State_Handle handle, uint32_t flags,
                               const LV2_Feature *const *features) {
  (void)flags;
  Instance *self = instance;
  if (!self->map)
    return LV2_STATE_ERR_NO_FEATURE;
  Transfer from = {self, .retrieve = retrieve, .handle = handle,
                   .session = session_files(features, &self->copies)};
  // Carla never forgets a key, so this one counts only in state that no save has touched.
  from.version = get_count(&from, STATE_KEY_VERSION);
  if (from.version < 0 && get(&from, STATE_KEY_KEEP_FILES).bytes)
    return LV2_STATE_SUCCESS;
  from.folder = session_folder(&from.session);
  if (from.folder && from.version <= 1)
    from.salvage = salvage_read(from.folder);
  restore_memo(&from);
  pthread_rwlock_rdlock(&self->player_lock);
  restore_files(&from, lv2_features_data(features, LV2_WORKER__schedule));
  pthread_rwlock_unlock(&self->player_lock);
  free(from.salvage);
  free(from.folder);
  return from.status;
}
