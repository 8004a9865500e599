// SPDX-License-Identifier: ISC
// Saved state: MAGIC, and then records, each a line "KEY SIZE" and that many bytes. [main thread]
//
//   control:SYMBOL  the port's value, as a little-endian float; one that is left out has its
//   default memo            the editor's layer           empty; the records up to the next one are
//   of one layer file, origin    paths, as in Saved name, linked    a linked file's name, and then
//   its path bytes           what is in the file of the record before end             empty; a
//   state without it is refused
//
// Later versions may add keys, and keep the meaning of these.
#include "audio.h"
#include "extensions.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "pinfold state\n"
#define CONTROL_KEY "control:"

enum {
  /// Hosts keep a state for each step of their undo. Files past this total are only named.
  MOST_EMBEDDED_BYTES = 16 << 20,
  MOST_LINKED = PINFOLD_MAX_CHANNELS * PINFOLD_MAX_CHANNELS,
  KEY_BYTES = 80,
};

static bool is_saved(const PluginInfo *plugin, PortId id) {
  const PortInfo port = port_info(id);
  return plugin_has_port(plugin, id) && !port.output && port.kind != PORT_KIND_ATOM &&
         port.kind != PORT_KIND_TRIGGER && id != PORT_FREEWHEEL;
}

/// After the first failure, the rest does nothing.
typedef struct {
  const clap_ostream_t *stream;
  Embedded *embedded;
  size_t room; ///< For embedded files.
  bool has_failed;
} Writer;

static void put_bytes(Writer *to, const char *bytes, size_t size) {
  while (size && !to->has_failed) {
    const int64_t taken = to->stream->write(to->stream, bytes, size);
    to->has_failed = taken <= 0 || (uint64_t)taken > size;
    bytes += to->has_failed ? 0 : taken;
    size -= (size_t)taken;
  }
}

static void put(Writer *to, const char *key, const void *bytes, size_t size) {
  char line[KEY_BYTES];
  (void)snprintf(line, sizeof line, "%s %zu\n", key, size);
  put_bytes(to, line, strlen(line));
  put_bytes(to, bytes, size);
}

static void put_text(Writer *to, const char *key, const char *text) {
  put(to, key, text, text ? strlen(text) : 0);
}

static void put_control(Writer *to, PortId id, float value) {
  char key[KEY_BYTES / 2];
  (void)snprintf(key, sizeof key, CONTROL_KEY "%s", port_info(id).symbol);
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits = htole32(bits);
  put(to, key, &bits, sizeof bits);
}

static void put_file(Writer *to, const char *key, const char *path) {
  put_text(to, key, path);
  size_t size = 0;
  void *bytes = path ? embedded_pack(to->embedded, path, to->room, &size) : NULL;
  if (bytes) {
    put(to, "bytes", bytes, size);
    to->room -= size;
  }
  free(bytes);
}

static void put_layer(Writer *to, const PinfoldLayerReport *layer) {
  put(to, "layer", NULL, 0);
  for (size_t i = 0; i < layer->file_count; i++)
    put_file(to, "file", layer->files[i]);
  put_text(to, "origin", layer->origin);
  for (size_t i = 0; i < layer->linked_count; i++) {
    put_text(to, "name", layer->linked[i].name);
    put_file(to, "linked", layer->linked[i].path);
  }
}

static void put_layers(Instance *self, Writer *to) {
  Restored *restored = &self->restored;
  PinfoldReport *report = NULL;
  pthread_mutex_lock(&restored->lock);
  to->has_failed |=
      !restored->is_waiting && pinfold_player_report(self->processor.player, &report, NULL);
  for (uint32_t layer = 0; !to->has_failed && layer < plugin_layers(self->info); layer++) {
    const PinfoldLayerReport waiting = saved_describe(&restored->layers[layer]);
    put_layer(to, report ? report->layers[layer] : &waiting);
  }
  pthread_mutex_unlock(&restored->lock);
  pinfold_report_free(report);
}

static bool save(const clap_plugin_t *plugin, const clap_ostream_t *stream) {
  Instance *self = instance_of(plugin);
  // Only a player knows what a new instance names.
  if (!self->processor.player && !self->restored.is_waiting && !audio_catch_up(self))
    return false;
  Writer to = {stream, &self->embedded, MOST_EMBEDDED_BYTES, false};
  put_bytes(&to, MAGIC, strlen(MAGIC));
  for (PortId id = 0; id < PORT_COUNT; id++)
    if (is_saved(self->info, id))
      put_control(&to, id, atomic_load(&self->values[id]));
  put_text(&to, "memo", self->memo);
  put_layers(self, &to);
  put(&to, "end", NULL, 0);
  return !to.has_failed;
}

typedef struct {
  const clap_istream_t *stream;
  Embedded *embedded;
  float values[PORT_COUNT];
  char *memo;
  Saved layers[PINFOLD_LAYERS];
  uint32_t layer_count;
  char **last_path; ///< That bytes would belong to, or NULL.
} Reader;

static bool get_bytes(Reader *from, char *bytes, size_t size) {
  while (size) {
    const int64_t given = from->stream->read(from->stream, bytes, size);
    if (given <= 0 || (uint64_t)given > size)
      return false;
    bytes += given;
    size -= (size_t)given;
  }
  return true;
}

/// Gives a record's bytes with a terminator, from malloc; NULL if it is damaged.
static char *get_record(Reader *from, char key[KEY_BYTES], size_t *size) {
  size_t length = 0;
  do {
    if (length == KEY_BYTES || !get_bytes(from, &key[length], 1))
      return NULL;
  } while (key[length++] != '\n');
  key[length - 1] = '\0';
  char *space = strchr(key, ' '), *end;
  if (!space)
    return NULL;
  *space = '\0';
  *size = strtoul(space + 1, &end, 10);
  char *bytes = !*end && *size <= (size_t)16 * MOST_EMBEDDED_BYTES ? malloc(*size + 1) : NULL;
  if (bytes && get_bytes(from, bytes, *size)) {
    bytes[*size] = '\0';
    return bytes;
  }
  free(bytes);
  return NULL;
}

static bool take_control(Reader *from, const char *symbol, const char *bytes, size_t size) {
  uint32_t bits;
  if (size != sizeof bits)
    return false;
  memcpy(&bits, bytes, sizeof bits);
  bits = le32toh(bits);
  for (PortId id = 0; id < PORT_COUNT; id++)
    if (strcmp(symbol, port_info(id).symbol) == 0)
      memcpy(&from->values[id], &bits, sizeof bits);
  return true;
}

static bool keep_text(char **to, const char *text) {
  free(*to);
  *to = strdup(text);
  return *to;
}

static bool take_name(Saved *layer, const char *name) {
  PinfoldIrFile *more = layer->linked_count < MOST_LINKED
                            ? reallocarray(layer->linked, layer->linked_count + 1, sizeof *more)
                            : NULL;
  if (!more)
    return false;
  layer->linked = more;
  more[layer->linked_count] = (PinfoldIrFile){strdup(name), NULL};
  return more[layer->linked_count++].name;
}

/// Where no copy can be made, the original may still be there.
static void take_bytes(Reader *from, char **path, const char *bytes, size_t size) {
  char *copy = embedded_unpack(from->embedded, *path, bytes, size);
  if (copy) {
    free(*path);
    *path = copy;
  }
}

static bool take_for_layer(Reader *from, const char *key, const char *bytes, size_t size) {
  Saved *layer = &from->layers[from->layer_count - 1];
  char **path = from->last_path;
  from->last_path = NULL;
  if (strcmp(key, "bytes") == 0 && path)
    take_bytes(from, path, bytes, size);
  else if (strcmp(key, "origin") == 0 && size)
    return keep_text(&layer->origin, bytes);
  else if (strcmp(key, "name") == 0)
    return take_name(layer, bytes);
  else if (strcmp(key, "file") == 0 && layer->file_count < PINFOLD_PLAYER_FILES)
    from->last_path = &layer->files[layer->file_count++];
  else if (strcmp(key, "linked") == 0 && layer->linked_count && size)
    from->last_path = (char **)&layer->linked[layer->linked_count - 1].path;
  return !from->last_path || keep_text(from->last_path, bytes);
}

static bool take_record(Reader *from, const char *key, const char *bytes, size_t size) {
  if (strncmp(key, CONTROL_KEY, strlen(CONTROL_KEY)) == 0)
    return take_control(from, key + strlen(CONTROL_KEY), bytes, size);
  if (strcmp(key, "memo") == 0)
    return size >= MEMO_BYTES || keep_text(&from->memo, bytes);
  if (strcmp(key, "layer") == 0) {
    from->last_path = NULL;
    return ++from->layer_count <= PINFOLD_LAYERS;
  }
  return !from->layer_count || take_for_layer(from, key, bytes, size);
}

static bool read_state(Reader *from) {
  char key[KEY_BYTES];
  bool is_good = get_bytes(from, key, strlen(MAGIC)) && memcmp(key, MAGIC, strlen(MAGIC)) == 0;
  for (bool has_ended = false; is_good && !has_ended;) {
    size_t size = 0;
    char *bytes = get_record(from, key, &size);
    is_good = bytes && take_record(from, key, bytes, size);
    has_ended = is_good && strcmp(key, "end") == 0;
    free(bytes);
  }
  return is_good;
}

/// Afterwards the reader holds the files of any state that was still waiting.
static void hand_over(Instance *self, Reader *from) {
  Restored *restored = &self->restored;
  for (PortId id = 0; id < PORT_COUNT; id++)
    if (is_saved(self->info, id))
      atomic_store(&self->values[id], port_value(id, from->values[id]));
  (void)snprintf(self->memo, sizeof self->memo, "%s", from->memo ? from->memo : "");
  self->memo_is_new = true;
  pthread_mutex_lock(&restored->lock);
  for (uint32_t layer = 0; layer < plugin_layers(self->info); layer++) {
    const Saved earlier = restored->layers[layer];
    restored->layers[layer] = from->layers[layer];
    from->layers[layer] = earlier;
  }
  restored->is_waiting = true;
  pthread_mutex_unlock(&restored->lock);
  atomic_store(&restored->is_new, true);
  const clap_host_params_t *params = host_extension(self, CLAP_EXT_PARAMS);
  if (params)
    params->rescan(self->host, CLAP_PARAM_RESCAN_VALUES);
  if (self->is_active && self->host->request_process)
    self->host->request_process(self->host);
}

/// A file that fails to load is no failure here: its name is kept, and the report says why.
static bool load(const clap_plugin_t *plugin, const clap_istream_t *stream) {
  Instance *self = instance_of(plugin);
  Reader from = {.stream = stream, .embedded = &self->embedded};
  for (PortId id = 0; id < PORT_COUNT; id++)
    from.values[id] = port_info(id).initial;
  const bool is_good = read_state(&from);
  if (is_good)
    hand_over(self, &from);
  for (uint32_t layer = 0; layer < PINFOLD_LAYERS; layer++)
    saved_free(&from.layers[layer]);
  free(from.memo);
  return is_good;
}

const clap_plugin_state_t state_extension = {save, load};
