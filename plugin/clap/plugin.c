// SPDX-License-Identifier: ISC
// The CLAP entry point: the factory, an instance's life, its audio ports and its latency.
#include "audio.h"
#include "base/numbers.h"
#include "base/samples.h"
#include "extensions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool init(const clap_plugin_t *plugin) {
  Instance *self = instance_of(plugin);
  if (!processor_init(&self->processor, self->info))
    return false;
  for (PortId id = PORT_ENABLED; id < PORT_COUNT; id++) {
    self->values[id] = self->ports[id] = port_info(id).initial;
    if (plugin_has_port(self->info, id))
      processor_connect(&self->processor, id, &self->ports[id]);
  }
  return true;
}

static void destroy(const clap_plugin_t *plugin) {
  Instance *self = instance_of(plugin);
#if WITH_EDITOR
  gui_extension.destroy(plugin);
#endif
  atomic_store(&self->restored.holds_work, false);
  processor_free(&self->processor);
  for (uint32_t layer = 0; layer < PINFOLD_LAYERS; layer++)
    saved_free(&self->restored.layers[layer]);
  pthread_mutex_destroy(&self->restored.lock);
  embedded_clear(&self->embedded);
  free(self);
}

/// It loads what is named, so that this sounds from the first frame, and the latency is known.
static bool activate(const clap_plugin_t *plugin, double rate, uint32_t least_frames,
                     uint32_t most_frames) {
  (void)least_frames;
  Instance *self = instance_of(plugin);
  // After a restart, the player knows the period better than this bound does.
  if (most_frames != self->most_frames) {
    self->block = self->processor.block = self->most_frames = most_frames;
    if (self->processor.player)
      pinfold_player_set_block(self->processor.player, most_frames);
  }
  if (!(rate > 0 && rate < INT32_MAX) || !audio_start(self, (uint32_t)lround(rate)) ||
      !audio_catch_up(self))
    return false;
  const clap_host_latency_t *latency = host_extension(self, CLAP_EXT_LATENCY);
  if (latency && self->latency != self->ports[PORT_LATENCY])
    latency->changed(self->host);
  self->latency = self->ports[PORT_LATENCY];
  self->is_active = true;
  return true;
}

static void deactivate(const clap_plugin_t *plugin) {
  Instance *self = instance_of(plugin);
  self->is_active = false;
  atomic_store(&self->restored.holds_work, false);
}

static bool start_processing(const clap_plugin_t *plugin) {
  (void)plugin;
  return true;
}

static void stop_processing(const clap_plugin_t *plugin) {
  (void)plugin;
}

static void on_main_thread(const clap_plugin_t *plugin) {
  Instance *self = instance_of(plugin);
  const clap_host_state_t *state = host_extension(self, CLAP_EXT_STATE);
  if (atomic_exchange(&self->is_dirty, false) && state)
    state->mark_dirty(self->host);
}

static uint32_t count_audio_ports(const clap_plugin_t *plugin, bool is_input) {
  (void)plugin, (void)is_input;
  return 1;
}

static bool get_audio_port(const clap_plugin_t *plugin, uint32_t index, bool is_input,
                           clap_audio_port_info_t *port) {
  const PluginInfo *info = instance_of(plugin)->info;
  const uint32_t channels = is_input ? info->inputs : info->outputs;
  if (index > 0)
    return false;
  *port = (clap_audio_port_info_t){.flags = CLAP_AUDIO_PORT_IS_MAIN,
                                   .channel_count = channels,
                                   .port_type = channels == 1   ? CLAP_PORT_MONO
                                                : channels == 2 ? CLAP_PORT_STEREO
                                                                : NULL,
                                   .in_place_pair =
                                       info->inputs == info->outputs ? 0 : CLAP_INVALID_ID};
  (void)snprintf(port->name, sizeof port->name, "%s", is_input ? "Input" : "Output");
  return true;
}

/// It is that of the audio, even while the restart that a change asks for is still to come.
static uint32_t get_latency(const clap_plugin_t *plugin) {
  return (uint32_t)atomic_load(&instance_of(plugin)->values[PORT_LATENCY]);
}

static bool needs_real_time(const clap_plugin_t *plugin) {
  (void)plugin;
  return false;
}

static bool set_render_mode(const clap_plugin_t *plugin, int32_t mode) {
  atomic_store(&instance_of(plugin)->values[PORT_FREEWHEEL], mode == RENDER_OFFLINE);
  return true;
}

static const void *get_extension(const clap_plugin_t *plugin, const char *id) {
  (void)plugin;
  static const clap_plugin_audio_ports_t audio_ports = {count_audio_ports, get_audio_port};
  static const clap_plugin_latency_t latency = {get_latency};
  static const RenderExtension render = {needs_real_time, set_render_mode};
  static const struct {
    const char *id;
    const void *extension;
  } extensions[] = {
    {CLAP_EXT_AUDIO_PORTS, &audio_ports},
    {CLAP_EXT_LATENCY, &latency},
    {CLAP_EXT_PARAMS, &params_extension},
    {CLAP_EXT_STATE, &state_extension},
    {RENDER_EXTENSION, &render},
#if WITH_EDITOR
    {CLAP_EXT_GUI, &gui_extension},
    {CLAP_EXT_TIMER_SUPPORT, &timer_extension},
#endif
  };
  for (size_t i = 0; i < COUNT_OF(extensions); i++)
    if (strcmp(id, extensions[i].id) == 0)
      return extensions[i].extension;
  return NULL;
}

/// A descriptor, and what it points to.
static struct {
  clap_plugin_descriptor_t descriptor;
  char id[64];
  const char *features[4];
} descriptions[PLUGIN_COUNT];

__attribute__((constructor)) static void describe_plugins(void) {
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++) {
    const PluginInfo *info = &plugin_table[i];
    const char **features = descriptions[i].features;
    (void)snprintf(descriptions[i].id, sizeof descriptions[i].id, "org.pinfold.%s",
                   info->uri + strlen(PINFOLD_URN));
    features[0] = CLAP_PLUGIN_FEATURE_AUDIO_EFFECT;
    features[1] = info->inputs > 2 ? CLAP_PLUGIN_FEATURE_FILTER : CLAP_PLUGIN_FEATURE_REVERB;
    features[2] = info->inputs > 2     ? CLAP_PLUGIN_FEATURE_SURROUND
                  : info->outputs == 2 ? CLAP_PLUGIN_FEATURE_STEREO
                                       : CLAP_PLUGIN_FEATURE_MONO;
    descriptions[i].descriptor = (clap_plugin_descriptor_t){.clap_version = CLAP_VERSION_INIT,
                                                            .id = descriptions[i].id,
                                                            .name = info->name,
                                                            .vendor = "Pinfold",
                                                            .url = "",
                                                            .manual_url = "",
                                                            .support_url = "",
                                                            .version = PINFOLD_VERSION,
                                                            .description = info->comment,
                                                            .features = features};
  }
}

static uint32_t count_plugins(const clap_plugin_factory_t *factory) {
  (void)factory;
  return PLUGIN_COUNT;
}

static const clap_plugin_descriptor_t *get_descriptor(const clap_plugin_factory_t *factory,
                                                      uint32_t index) {
  (void)factory;
  return index < PLUGIN_COUNT ? &descriptions[index].descriptor : NULL;
}

static const clap_plugin_t *create_plugin(const clap_plugin_factory_t *factory,
                                          const clap_host_t *host, const char *id) {
  (void)factory;
  uint32_t index = 0;
  while (index < PLUGIN_COUNT && strcmp(id, descriptions[index].id) != 0)
    index++;
  Instance *self = index < PLUGIN_COUNT ? touched_new(sizeof *self) : NULL;
  if (!self)
    return NULL;
  self->plugin = (clap_plugin_t){&descriptions[index].descriptor,
                                 self,
                                 init,
                                 destroy,
                                 activate,
                                 deactivate,
                                 start_processing,
                                 stop_processing,
                                 audio_reset,
                                 audio_process,
                                 get_extension,
                                 on_main_thread};
  self->host = host;
  self->info = &plugin_table[index];
  pthread_mutex_init(&self->restored.lock, NULL);
  return &self->plugin;
}

static bool init_library(const char *path) {
  (void)path;
  return true;
}

static void deinit_library(void) {}

static const void *get_factory(const char *id) {
  static const clap_plugin_factory_t factory = {count_plugins, get_descriptor, create_plugin};
  return strcmp(id, CLAP_PLUGIN_FACTORY_ID) == 0 ? &factory : NULL;
}

CLAP_EXPORT const clap_plugin_entry_t clap_entry = {CLAP_VERSION_INIT, init_library, deinit_library,
                                                    get_factory};
