// SPDX-License-Identifier: ISC
// libFuzzer target: any bytes as saved state, and as the control port's events.
//
// The input is lines of "KEY TYPE VALUE". KEY picks a state key and TYPE an atom type, each by one
// character. A value that ends in '$' has a terminator there. Every path is mapped into one scratch
// folder, which holds 0.wav, 1.wav and 2.conf.
#include "common/protocol.h"
#include "plugin/sounds.h"
#include "support/fuzzing.h"

#include <lv2/atom/atom.h>
#include <lv2/core/lv2.h>
#include <lv2/state/state.h>
#include <lv2/urid/urid.h>
#include <lv2/worker/worker.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRIES = 16, MAX_URIS = 128, CONTROL_PORT = 4, NOTIFY_PORT = 5 };

static const char *const keys[] = {STATE_KEY_VERSION,
                                   PINFOLD_URN "ir",
                                   PINFOLD_URN "ir2",
                                   PINFOLD_URN "ir3",
                                   PINFOLD_URN "ir4",
                                   PINFOLD_URN "origin",
                                   PINFOLD_URN "linked:1:name",
                                   PINFOLD_URN "linked:1:path",
                                   PINFOLD_URN "fileCount",
                                   PINFOLD_URN "linkedCount",
                                   PINFOLD_URN "layer2",
                                   PINFOLD_URN "origin2",
                                   PINFOLD_URN "layer2:fileCount",
                                   PINFOLD_URN "layer2:linked:1:name",
                                   PINFOLD_URN "layer2:linked:1:path",
                                   PINFOLD_URN "layer4",
                                   PINFOLD_URN "memo"};
static const char *const types[] = {LV2_ATOM__Path, LV2_ATOM__String, LV2_ATOM__Int,
                                    LV2_ATOM__Tuple, LV2_ATOM__URID};

typedef struct {
  LV2_URID key, type;
  char *value; ///< Allocated to the byte, so that a read past its end shows.
  size_t size;
} Entry;

static Entry entries[MAX_ENTRIES];
static const char *files[4];

static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char *uri) {
  static char *uris[MAX_URIS];
  (void)handle;
  LV2_URID id = 1;
  while (uris[id] && strcmp(uris[id], uri) != 0)
    id++;
  if (!uris[id])
    uris[id] = test_format("%s", uri);
  return id;
}

static char *map_path(LV2_State_Map_Path_Handle handle, const char *path) {
  (void)handle;
  return test_format("%s", files[(unsigned char)*path % 4]);
}

static const void *retrieve(LV2_State_Handle handle, uint32_t key, size_t *size, uint32_t *type,
                            uint32_t *flags) {
  (void)handle;
  for (const Entry *entry = entries; entry < entries + MAX_ENTRIES; entry++) {
    if (entry->key == key) {
      *size = entry->size;
      *type = entry->type;
      *flags = LV2_STATE_IS_POD;
      return entry->value;
    }
  }
  return NULL;
}

static LV2_State_Status store(LV2_State_Handle handle, uint32_t key, const void *value, size_t size,
                              uint32_t type, uint32_t flags) {
  (void)handle, (void)key, (void)flags;
  if (type != map_uri(NULL, LV2_ATOM__Int) && strlen(value) + 1 != size)
    abort();
  return LV2_STATE_SUCCESS;
}

/// With no slash left, a name that is used as it stands stays in the working folder.
static void *confined_copy(void *to, const uint8_t *from, size_t size) {
  for (size_t i = 0; i < size; i++)
    ((uint8_t *)to)[i] = from[i] == '/' ? '_' : from[i];
  return to;
}

static void parse_entries(const uint8_t *bytes, size_t size) {
  for (Entry *entry = entries; entry < entries + MAX_ENTRIES && size > 4; entry++) {
    const uint8_t *newline = memchr(bytes + 4, '\n', size - 4);
    const size_t line = newline ? (size_t)(newline - bytes) : size;
    *entry = (Entry){map_uri(NULL, keys[(bytes[0] + 2) % 10]), map_uri(NULL, types[bytes[2] % 5]),
                     confined_copy(test_zeros(line - 4, 1), bytes + 4, line - 4), line - 4};
    if (entry->size && entry->value[entry->size - 1] == '$')
      entry->value[entry->size - 1] = '\0';
    bytes += line + (newline != NULL);
    size -= line + (newline != NULL);
  }
}

static void run_with_events(const LV2_Descriptor *plugin, LV2_Handle instance, const uint8_t *bytes,
                            size_t size) {
  LV2_Atom *events = test_zeros(sizeof *events + size, 1);
  *events = (LV2_Atom){(uint32_t)size, map_uri(NULL, LV2_ATOM__Sequence)};
  confined_copy(events + 1, bytes, size);
  const uint32_t capacity = (uint32_t)(size * 7 % 2048);
  LV2_Atom *notify = test_zeros(sizeof *notify + capacity, 1);
  notify->size = capacity;
  plugin->connect_port(instance, CONTROL_PORT, events);
  plugin->connect_port(instance, NOTIFY_PORT, notify);
  plugin->run(instance, 0);
  free(events);
  free(notify);
}

static void make_files(void) {
  files[0] = write_tap("0.wav", 1);
  files[1] = write_ir("1.wav", 2, 16, 1);
  files[2] =
      test_scratch_text("2.conf", "/convolver/new 2 2 64 64\n/impulse/read 1 1 1 0 0 0 1 a\n");
  files[3] = test_scratch("missing.wav");
}

/// Work that the queue refuses is done at once; the rest is never done.
static bool queue_full;

static LV2_Worker_Status schedule_work(LV2_Worker_Schedule_Handle handle, uint32_t size,
                                       const void *message) {
  (void)handle, (void)size, (void)message;
  return queue_full ? LV2_WORKER_ERR_NO_SPACE : LV2_WORKER_SUCCESS;
}

static LV2_URID_Map map = {NULL, map_uri};
static LV2_State_Map_Path paths = {NULL, map_path, map_path};
static LV2_Worker_Schedule worker = {NULL, schedule_work};
static const LV2_Feature *const features[] = {&(LV2_Feature){LV2_URID__map, &map},
                                              &(LV2_Feature){LV2_STATE__mapPath, &paths},
                                              &(LV2_Feature){LV2_WORKER__schedule, &worker}, NULL};

/// One instance takes every input, as starting its threads would take most of the time.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static LV2_Handle instance;
  const LV2_Descriptor *plugin = lv2_descriptor(2);
  const LV2_State_Interface *state = plugin->extension_data(LV2_STATE__interface);
  if (!instance) {
    make_files();
    instance = plugin->instantiate(plugin, 48000, "", features);
    plugin->activate(instance);
  }
  // Loading is slow, so few inputs go that far.
  queue_full = size % 64 == 35;
  parse_entries(bytes, size);
  state->restore(instance, retrieve, NULL, 0, features);
  for (Entry *entry = entries; entry < entries + MAX_ENTRIES; entry++) {
    free(entry->value);
    *entry = (Entry){0};
  }
  run_with_events(plugin, instance, bytes, size);
  if (state->save(instance, store, NULL, 0, features) != LV2_STATE_SUCCESS)
    abort();
  return 0;
}
