// SPDX-License-Identifier: ISC
// The LV2 descriptors: an instance's life, its callback, its worker and its options.
#include "base/samples.h"
#include "common/utf8.h"
#include "instance.h"
#include "state.h"

#include <lv2/buf-size/buf-size.h>
#include <lv2/core/lv2_util.h>
#include <lv2/options/options.h>
#include <lv2/parameters/parameters.h>
#include <lv2/patch/patch.h>
#include <lv2/time/time.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void map_uris(Instance *self) {
  LV2_URID_Map *map = self->map;
  self->uris = (Uris){
      .get = map->map(map->handle, LV2_PATCH__Get),
      .set = map->map(map->handle, LV2_PATCH__Set),
      .put = map->map(map->handle, LV2_PATCH__Put),
      .property = map->map(map->handle, LV2_PATCH__property),
      .value = map->map(map->handle, LV2_PATCH__value),
      .body = map->map(map->handle, LV2_PATCH__body),
      .state_changed = map->map(map->handle, LV2_STATE__StateChanged),
      .position = map->map(map->handle, LV2_TIME__Position),
      .tempo = map->map(map->handle, LV2_TIME__beatsPerMinute),
      .sample_rate = map->map(map->handle, LV2_PARAMETERS__sampleRate),
      .nominal_block = map->map(map->handle, LV2_BUF_SIZE__nominalBlockLength),
      .maximum_block = map->map(map->handle, LV2_BUF_SIZE__maxBlockLength),
  };
  // Last first, as Ardour lists the files in the order of their URIDs.
  for (PropertyId id = PROPERTY_COUNT; id-- > 0;)
    self->uris.properties[id] = map->map(map->handle, property_table[id].uri);
  lv2_atom_forge_init(&self->forge, map);
  self->sequence_type = self->forge.Sequence;
}

static uint32_t positive_whole(double value) {
  return value > 0 && value < INT32_MAX ? (uint32_t)lround(value) : 0;
}

/// 0 unless it is a positive number.
static uint32_t option_value(const Instance *self, const LV2_Options_Option *option) {
  return option->value ? positive_whole(number_in(self, option->type, option->size, option->value))
                       : 0;
}

/// 0 if the host does not say.
static uint32_t block_option(const Instance *self, const LV2_Options_Option *options,
                             LV2_URID key) {
  for (const LV2_Options_Option *option = options; option && option->key; option++)
    if (option->key == key)
      return option_value(self, option);
  return 0;
}

static void log_line(void *context, const char *line) {
  Instance *self = context;
  char shown[3 * sizeof(PinfoldError)];
  utf8_printable(shown, sizeof shown, line);
  lv2_log_warning(&self->logger, "pinfold: %s\n", shown);
}

/// A failure leaves a line in the log.
static bool start(Instance *self, uint32_t rate) {
  // With neither messages nor the variable, no file can ever be named, and there is no work.
  const bool can_load = self->map || getenv("PINFOLD_IR");
  return processor_start(&self->processor,
                         (PinfoldPlayerSetup){.rate = rate,
                                              .own_thread = can_load && !self->worker,
                                              .warn = log_line,
                                              .context = self});
}

static void cleanup(LV2_Handle handle) {
  Instance *self = handle;
  processor_free(&self->processor);
  copies_clear(&self->copies);
  pthread_mutex_destroy(&self->copies_lock);
  pthread_rwlock_destroy(&self->player_lock);
  free(self);
}

static LV2_Handle instantiate(const LV2_Descriptor *descriptor, double rate, const char *bundle,
                              const LV2_Feature *const *features) {
  (void)bundle;
  Instance *self = touched_new(sizeof *self);
  if (!self)
    return NULL;
  pthread_rwlock_init(&self->player_lock, NULL);
  pthread_mutex_init(&self->copies_lock, NULL);
  const PluginInfo *plugin = plugin_find(descriptor->URI);
  self->audio_ports = (uint8_t)(plugin->inputs + plugin->outputs);
  self->map = lv2_features_data(features, LV2_URID__map);
  self->worker = lv2_features_data(features, LV2_WORKER__schedule);
  lv2_log_logger_init(&self->logger, self->map,
                      self->map ? lv2_features_data(features, LV2_LOG__log) : NULL);
  if (self->map)
    map_uris(self);

  const LV2_Options_Option *options = lv2_features_data(features, LV2_OPTIONS__options);
  const uint32_t nominal = block_option(self, options, self->uris.nominal_block);
  // A maximum is only a bound, but a host that is not live never shows its period otherwise.
  self->processor.block = nominal ? nominal : block_option(self, options, self->uris.maximum_block);
  if (!processor_init(&self->processor, plugin) || !start(self, positive_whole(rate))) {
    cleanup(self);
    return NULL;
  }
  return self;
}

static void connect_port(LV2_Handle handle, uint32_t index, void *data) {
  Instance *self = handle;
  const PortId id = port_at(self->processor.plugin, index);
  if (index < self->audio_ports)
    self->processor.audio[index] = data;
  else if (id == PORT_CONTROL)
    self->control = self->sequence_type ? data : NULL;
  else if (id == PORT_NOTIFY)
    self->notify = self->sequence_type ? data : NULL;
  else if (id < PORT_COUNT)
    processor_connect(&self->processor, id, data);
}

static void deactivate(LV2_Handle handle) {
  Instance *self = handle;
  atomic_store(&self->running, false);
}

/// Ardour calls this on its audio thread.
static void activate(LV2_Handle handle) {
  Instance *self = handle;
  processor_reset(&self->processor);
  // The host may have emptied its queue meanwhile.
  atomic_store(&self->work_queued, false);
}

/// The host's other work empties the caches between two calls. The pages that a call goes through
/// are asked for together, instead of being missed one after another.
static void prefetch(const Instance *self) {
  bytes_prefetch(self, offsetof(Instance, processor.audio) + CACHE_LINE);
  bytes_prefetch(self->processor.player, (size_t)3 * CACHE_LINE);
  __builtin_prefetch(self->processor.engine);
  __builtin_prefetch((const void *)pinfold_player_process);
}

__attribute__((cold)) static void call_worker(Instance *self) {
  if (!processor_may_load(&self->processor))
    return;
  // One message at a time is enough. If the queue is full, the next call tries again.
  if (!atomic_exchange(&self->work_queued, true) && !schedule_work(self->worker))
    atomic_store(&self->work_queued, false);
}

static void notify(Instance *self) {
  LV2_Atom_Sequence *port = self->notify;
  // On entry the size is the capacity.
  if (!port || port->atom.size < sizeof *port)
    return;
  if (self->due || self->processor.edited)
    messages_send(self);
  else
    *port = (LV2_Atom_Sequence){.atom = {sizeof port->body, self->sequence_type}};
}

static void run(LV2_Handle handle, uint32_t frames) {
  Instance *self = handle;
  prefetch(self);
  atomic_store_explicit(&self->running, true, memory_order_relaxed);
  if (self->control && self->control->size > sizeof(LV2_Atom_Sequence_Body))
    messages_receive(self);
  processor_read(&self->processor);
  if (pinfold_player_busy(self->processor.player) && self->worker)
    call_worker(self);
  if (processor_run(&self->processor, frames))
    messages_note_report(self);
  notify(self);
}

static LV2_Worker_Status work(LV2_Handle handle, LV2_Worker_Respond_Function respond,
                              LV2_Worker_Respond_Handle respond_handle, uint32_t size,
                              const void *data) {
  (void)respond, (void)respond_handle, (void)size, (void)data;
  Instance *self = handle;
  pthread_rwlock_rdlock(&self->player_lock);
  (void)pinfold_player_work(self->processor.player, NULL);
  pthread_rwlock_unlock(&self->player_lock);
  atomic_store(&self->work_queued, false);
  return LV2_WORKER_SUCCESS;
}

/// There are no responses: the engine hands each filter to the audio thread by itself.
static LV2_Worker_Status work_response(LV2_Handle handle, uint32_t size, const void *data) {
  (void)handle, (void)size, (void)data;
  return LV2_WORKER_SUCCESS;
}

static uint32_t get_options(LV2_Handle handle, LV2_Options_Option *options) {
  (void)handle;
  return options && options->key ? LV2_OPTIONS_ERR_BAD_KEY : LV2_OPTIONS_SUCCESS;
}

static uint32_t set_option(Instance *self, const LV2_Options_Option *option) {
  if (option->key != self->uris.nominal_block && option->key != self->uris.sample_rate)
    return LV2_OPTIONS_ERR_BAD_KEY;
  const uint32_t value = option_value(self, option);
  bool taken = value;
  if (value && option->key == self->uris.nominal_block) {
    pinfold_player_set_block(self->processor.player, value);
  } else if (value && value != self->processor.rate) {
    pthread_rwlock_wrlock(&self->player_lock);
    taken = start(self, value);
    self->due |= property_bit(PROPERTY_RATE);
    pthread_rwlock_unlock(&self->player_lock);
  }
  return taken ? LV2_OPTIONS_SUCCESS : LV2_OPTIONS_ERR_BAD_VALUE;
}

static uint32_t set_options(LV2_Handle handle, const LV2_Options_Option *options) {
  uint32_t status = LV2_OPTIONS_SUCCESS;
  for (const LV2_Options_Option *option = options; option && option->key; option++)
    status |= set_option(handle, option);
  return status;
}

static const void *extension_data(const char *uri) {
  static const LV2_Worker_Interface worker = {work, work_response, NULL};
  static const LV2_Options_Interface options = {get_options, set_options};
  static const LV2_State_Interface state = {state_save, state_restore};
  if (strcmp(uri, LV2_WORKER__interface) == 0)
    return &worker;
  if (strcmp(uri, LV2_OPTIONS__interface) == 0)
    return &options;
  return strcmp(uri, LV2_STATE__interface) == 0 ? &state : NULL;
}

static LV2_Descriptor descriptors[PLUGIN_COUNT];

__attribute__((constructor)) static void describe_plugins(void) {
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++)
    descriptors[i] = (LV2_Descriptor){.URI = plugin_table[i].uri,
                                      .instantiate = instantiate,
                                      .connect_port = connect_port,
                                      .activate = activate,
                                      .run = run,
                                      .deactivate = deactivate,
                                      .cleanup = cleanup,
                                      .extension_data = extension_data};
}

LV2_SYMBOL_EXPORT const LV2_Descriptor *lv2_descriptor(uint32_t index) {
  return index < PLUGIN_COUNT ? &descriptors[index] : NULL;
}
