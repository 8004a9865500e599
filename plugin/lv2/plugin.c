// SPDX-License-Identifier: ISC
// The LV2 descriptors: an instance's life, its callback, its worker and its options.
#include "base/samples.h"
#include "common/saved.h"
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

/// NULL, with a line in the log, on failure.
static PinfoldPlayer *new_player(Instance *self, uint32_t rate) {
  // With neither messages nor the variable, no file can ever be named, and there is no work.
  const bool can_load = self->map || getenv("PINFOLD_IR");
  const PinfoldPlayerSetup setup = {.inputs = self->plugin->inputs,
                                    .outputs = self->plugin->outputs,
                                    .rate = rate,
                                    .settings = {.block = self->block, .fallback = true},
                                    .own_thread = can_load && !self->worker,
                                    .environment = true,
                                    .warn = log_line,
                                    .context = self,
                                    .live = true};
  PinfoldPlayer *player;
  PinfoldError why;
  if (pinfold_player_new(&setup, &player, &why))
    log_line(self, why.message);
  return player;
}

static void cleanup(LV2_Handle handle) {
  Instance *self = handle;
  pinfold_player_free(self->player);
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
  self->plugin = plugin_find(descriptor->URI);
  self->inputs = (uint8_t)self->plugin->inputs;
  self->audio_ports = (uint8_t)(self->plugin->inputs + self->plugin->outputs);
  self->rate = positive_whole(rate);
  self->map = lv2_features_data(features, LV2_URID__map);
  self->worker = lv2_features_data(features, LV2_WORKER__schedule);
  lv2_log_logger_init(&self->logger, self->map,
                      self->map ? lv2_features_data(features, LV2_LOG__log) : NULL);
  if (self->map)
    map_uris(self);
  controls_init(self);

  const LV2_Options_Option *options = lv2_features_data(features, LV2_OPTIONS__options);
  const uint32_t nominal = block_option(self, options, self->uris.nominal_block);
  // A maximum is only a bound, but a host that is not live never shows its period otherwise.
  self->block = nominal ? nominal : block_option(self, options, self->uris.maximum_block);
  self->player = new_player(self, self->rate);
  if (!self->player) {
    cleanup(self);
    return NULL;
  }
  self->engine = pinfold_player_engine(self->player);
  return self;
}

static void connect_port(LV2_Handle handle, uint32_t index, void *data) {
  Instance *self = handle;
  const PortId id = port_at(self->plugin, index);
  if (index < self->audio_ports)
    self->audio[index] = data;
  else if (id == PORT_CONTROL)
    self->control = self->sequence_type ? data : NULL;
  else if (id == PORT_NOTIFY)
    self->notify = self->sequence_type ? data : NULL;
  else if (id < PORT_COUNT)
    controls_connect(self, id, data);
}

static void deactivate(LV2_Handle handle) {
  Instance *self = handle;
  atomic_store(&self->running, false);
}

/// Ardour calls this on its audio thread.
static void activate(LV2_Handle handle) {
  Instance *self = handle;
  pinfold_player_reset(self->player);
  controls_reset_display(self);
  self->listening = (TestPlayer){0};
  self->handover = (Handover){0};
  atomic_store(&self->awaits_controls, false);
  self->controls_due = true;
  // The host may have emptied its queue meanwhile.
  atomic_store(&self->work_queued, false);
}

/// The host's other work empties the caches between two calls. The pages that a call goes through
/// are asked for together, instead of being missed one after another.
static void prefetch(const Instance *self) {
  bytes_prefetch(self, offsetof(Instance, audio) + CACHE_LINE);
  bytes_prefetch(self->player, (size_t)3 * CACHE_LINE);
  __builtin_prefetch(self->engine);
  __builtin_prefetch((const void *)pinfold_player_process);
}

__attribute__((cold)) static void call_worker(Instance *self) {
  // This call may have come before the host had set them all.
  const bool restored = atomic_exchange(&self->awaits_controls, false);
  self->handover.is_under_way |= restored;
  if (restored || self->handover.falling_frames)
    return;
  // One message at a time is enough. If the queue is full, the next call tries again.
  if (!atomic_exchange(&self->work_queued, true) && !schedule_work(self->worker))
    atomic_store(&self->work_queued, false);
}

static void follow_report(Instance *self) {
  const PinfoldReport *report = pinfold_player_latest(self->player);
  if (report == self->report)
    return;
  self->report = report;
  if (report->status)
    self->outcome = STATUS_FAILED;
  else
    self->outcome = report->sounding ? STATUS_READY : STATUS_NO_IR;
  messages_note_report(self);
}

static void notify(Instance *self, bool loading) {
  LV2_Atom_Sequence *port = self->notify;
  // On entry the size is the capacity.
  if (!port || port->atom.size < sizeof *port)
    return;
  if (self->outbox.due || self->outbox.edited)
    messages_send(self, loading);
  else
    *port = (LV2_Atom_Sequence){.atom = {sizeof port->body, self->sequence_type}};
}

/// Adds the test sound to the first two inputs. Those belong to the host, so the sums are made in
/// the outputs, and processed in place.
__attribute__((cold)) static void process_with_test_sound(Instance *self, uint32_t frames) {
  const float *in[PLUGIN_MAX_CHANNELS] = {NULL};
  float *const *out = self->audio + self->inputs;
  const unsigned last = self->inputs > 1;
  bool possible = true;
  for (unsigned i = 0; i < self->inputs; i++) {
    in[i] = self->audio[i];
    possible &= i <= last ? in[i] && out[i] : in[i] != out[0] && in[i] != out[1];
  }
  if (possible) {
    for (uint32_t f = 0; f < frames; f++) {
      const float sound = test_sound_next(&self->listening), left = in[0][f], right = in[last][f];
      out[0][f] = left + sound;
      out[last][f] = right + sound;
    }
    in[0] = out[0];
    in[last] = out[last];
  } else {
    self->listening = (TestPlayer){0};
  }
  pinfold_player_process(self->player, in, out, frames);
}

static void run(LV2_Handle handle, uint32_t frames) {
  Instance *self = handle;
  prefetch(self);
  atomic_store_explicit(&self->running, true, memory_order_relaxed);
  if (self->control && self->control->size > sizeof(LV2_Atom_Sequence_Body))
    messages_receive(self);
  controls_read(self);
  if (pinfold_player_busy(self->player) && self->worker)
    call_worker(self);
  if (self->listening.frames_left)
    process_with_test_sound(self, frames);
  else
    pinfold_player_process(self->player, (const float *const *)self->audio,
                           self->audio + self->inputs, frames);
  self->block = frames ? frames : self->block;
  // In this order, so that work which has ended is in the report.
  const bool loading = pinfold_player_loading(self->player);
  follow_report(self);
  controls_write(self, frames, loading);
  notify(self, loading);
}

static LV2_Worker_Status work(LV2_Handle handle, LV2_Worker_Respond_Function respond,
                              LV2_Worker_Respond_Handle respond_handle, uint32_t size,
                              const void *data) {
  (void)respond, (void)respond_handle, (void)size, (void)data;
  Instance *self = handle;
  pthread_rwlock_rdlock(&self->player_lock);
  (void)pinfold_player_work(self->player, NULL);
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

/// Loads the same files into a player at that rate, before the next call.
static bool change_rate(Instance *self, uint32_t rate) {
  PinfoldReport *report = NULL;
  PinfoldPlayer *player = new_player(self, rate);
  if (!player || pinfold_player_report(self->player, &report, NULL)) {
    pinfold_player_free(player);
    return false;
  }
  pinfold_player_free(self->player);
  self->player = player;
  self->engine = pinfold_player_engine(player);
  self->rate = rate;
  self->report = NULL;
  self->outbox.due |= property_bit(PROPERTY_RATE);
  self->clipped = 0;
  controls_reset_display(self);
  // PINFOLD_IR must not go on sounding in place of a file that fails.
  if (!saved_request(player, 0, &(Saved){0}))
    (void)pinfold_player_work(player, NULL);
  controls_apply(self);
  bool named = true;
  for (uint32_t layer = 0; layer < plugin_layers(self->plugin); layer++)
    named &= !saved_take_over(player, layer, report->layers[layer]);
  (void)pinfold_player_work(player, NULL);
  pinfold_report_free(report);
  return named;
}

static uint32_t set_option(Instance *self, const LV2_Options_Option *option) {
  if (option->key != self->uris.nominal_block && option->key != self->uris.sample_rate)
    return LV2_OPTIONS_ERR_BAD_KEY;
  const uint32_t value = option_value(self, option);
  bool taken = value;
  if (value && option->key == self->uris.nominal_block) {
    pinfold_player_set_block(self->player, value);
  } else if (value && value != self->rate) {
    pthread_rwlock_wrlock(&self->player_lock);
    taken = change_rate(self, value);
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
