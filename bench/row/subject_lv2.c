// SPDX-License-Identifier: ISC
// The LV2 plugins, as the plainest of hosts runs them. An instance gets its IR as saved state.
#include "row/plugin.h"

#include "base/clock.h"
#include "base/error.h"
#include "common/protocol.h"

#include <lv2/atom/atom.h>
#include <lv2/buf-size/buf-size.h>
#include <lv2/options/options.h>
#include <lv2/state/state.h>
#include <lv2/urid/urid.h>

#include <stdlib.h>
#include <string.h>

enum { MOST_URIS = 128 };

typedef struct {
  Plugin plugin;
  const LV2_Descriptor *descriptor;
  LV2_URID_Map map;
  char *uris[MOST_URIS];
} Lv2;

static void process(Subject *subject, const float *const *in, float *const *out, uint32_t frames) {
  const Lv2 *self = (Lv2 *)subject;
  const Plugin *plugin = &self->plugin;
  for (uint32_t i = 0; i < plugin->info->inputs; i++)
    self->descriptor->connect_port(plugin->handle, i, (float *)in[i]);
  for (uint32_t o = 0; o < plugin->info->outputs; o++)
    self->descriptor->connect_port(plugin->handle, plugin->info->inputs + o, out[o]);
  self->descriptor->run(plugin->handle, frames);
}

static void close_lv2(Subject *subject) {
  Lv2 *self = (Lv2 *)subject;
  if (self->plugin.handle)
    self->descriptor->cleanup(self->plugin.handle);
  for (size_t i = 0; i < MOST_URIS; i++)
    free(self->uris[i]);
  plugin_clear(&self->plugin);
  free(self);
}

// The plugin maps all its URIs while it is being set up, so this needs no lock.
static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char *uri) {
  Lv2 *self = handle;
  for (LV2_URID i = 0; i < MOST_URIS; i++) {
    if (!self->uris[i])
      self->uris[i] = strdup(uri);
    if (self->uris[i] && strcmp(self->uris[i], uri) == 0)
      return i + 1;
  }
  return 0;
}

static void *instantiate(Lv2 *self, int32_t block) {
  self->map = (LV2_URID_Map){.handle = self, .map = map_uri};
  LV2_Options_Option options[2] = {{.key = map_uri(self, LV2_BUF_SIZE__nominalBlockLength),
                                    .size = sizeof block,
                                    .type = map_uri(self, LV2_ATOM__Int),
                                    .value = &block}};
  const LV2_Feature map_feature = {LV2_URID__map, &self->map};
  const LV2_Feature options_feature = {LV2_OPTIONS__options, options};
  const LV2_Feature *const features[] = {&map_feature, &options_feature, NULL};
  return self->descriptor->instantiate(self->descriptor, BENCH_RATE, "", features);
}

static const void *retrieve(LV2_State_Handle handle, uint32_t key, size_t *size, uint32_t *type,
                            uint32_t *flags) {
  Lv2 *self = handle;
  if (key != map_uri(self, property_table[PROPERTY_IR].uri))
    return NULL;
  *size = strlen(self->plugin.conf) + 1;
  *type = map_uri(self, LV2_ATOM__Path);
  *flags = LV2_STATE_IS_POD;
  return self->plugin.conf;
}

// With no worker on offer, the IR is loaded when this returns.
static bool restore(Lv2 *self) {
  const LV2_State_Interface *state = self->descriptor->extension_data(LV2_STATE__interface);
  const LV2_Feature *const none[] = {NULL};
  return state->restore(self->plugin.handle, retrieve, self, 0, none) == LV2_STATE_SUCCESS;
}

PinfoldStatus subject_open_lv2(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                               PinfoldError *why) {
  static const char *const places[] = {"lv2/pinfold.lv2/pinfold.so", "../plugin/lv2/pinfold.so",
                                       NULL};
  const LV2_Descriptor_Function describe =
      (LV2_Descriptor_Function)plugin_entry(places, "lv2_descriptor", why);
  if (!describe)
    return PINFOLD_UNAVAILABLE;
  Lv2 *self = calloc(1, sizeof *self);
  if (!self)
    return FAIL_NO_MEMORY(why);
  Plugin *plugin = &self->plugin;
  plugin->subject = (Subject){.process = process, .close = close_lv2};
  *subject = &plugin->subject;
  const PinfoldStatus status = plugin_init(plugin, spec, matrix, why);
  if (status)
    return status;
  for (uint32_t i = 0; (self->descriptor = describe(i)); i++)
    if (strcmp(self->descriptor->URI, plugin->info->uri) == 0)
      break;
  const int64_t start = clock_now();
  plugin->handle = self->descriptor ? instantiate(self, (int32_t)spec->settings.block) : NULL;
  if (!plugin->handle || !restore(self))
    return FAIL(why, PINFOLD_UNAVAILABLE, "%s does not start", plugin->info->uri);
  for (PortId id = 0; id < PORT_COUNT; id++)
    if (port_info(id).kind != PORT_KIND_ATOM && plugin_has_port(plugin->info, id))
      self->descriptor->connect_port(plugin->handle, port_index(plugin->info, id),
                                     &plugin->controls[id]);
  self->descriptor->activate(plugin->handle);
  plugin->subject.load_ms = (double)(clock_now() - start) / NS_PER_MS;
  return PINFOLD_OK;
}
