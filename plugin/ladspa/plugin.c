// SPDX-License-Identifier: ISC
// The LADSPA plugins. Their ports are the audio inputs, the audio outputs and then the controls.
#include "base/error.h"
#include "base/numbers.h"
#include "base/samples.h"
#include "common/console.h"
#include "common/listener.h"
#include "slots.h"

#include <ladspa.h>

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { SLOT, DRY, WET, LATENCY, MISSES, BACKEND, CONTROL_COUNT };

/// Hosts give controls by position, so a released label gains none. This one has the head's after
/// the others.
static const PluginInfo tracked = {.name = "Pinfold Tracked Headphones",
                                   .inputs = 12,
                                   .outputs = 2,
                                   .ladspa_label = "pinfold_tracked"};

static const PortId head_ids[] = {
    PORT_YAW,          PORT_PITCH,           PORT_ROLL,       PORT_RECENTRE,     PORT_TRACKER,
    PORT_TRACKER_PORT, PORT_TRACKER_NETWORK, PORT_INVERT_YAW, PORT_INVERT_PITCH, PORT_INVERT_ROLL};

enum {
  HEAD_COUNT = COUNT_OF(head_ids),
  MAX_AUDIO_PORTS = 14,
  MAX_PORTS = MAX_AUDIO_PORTS + CONTROL_COUNT + HEAD_COUNT,
  /// A plugin's ID is this plus its place in the table. Hosts save it, so it never changes.
  FIRST_ID = 0x50464c,
  TRACKED_ID = FIRST_ID - 1,
};

/// A stereo call reads two cache lines of it.
typedef struct {
  PinfoldPlayer *player;
  PinfoldEngine *engine;
  float *controls[CONTROL_COUNT]; ///< One that is not connected points into `values`.
  float values[CONTROL_COUNT];    ///< The inputs as last read.
  uint8_t inputs, audio_ports, slot;
  bool was_active, has_head;
  float *audio[MAX_AUDIO_PORTS];
  uint32_t rate;
  const float *head_ports[HEAD_COUNT]; ///< NULL where one is not connected.
  float head_values[PORT_COUNT];       ///< As last read.
  bool has_run;
  Listener listener;
} Instance;

static const PinfoldSettings default_settings = {.fallback = true};

static void log_line(void *context, const char *line) {
  (void)context;
  console_say("%s", line);
}

/// Names all layers, which empties those that an earlier slot had.
static PinfoldStatus request_layers(PinfoldPlayer *player, const Blend *blend,
                                    const PinfoldIrOptions *options,
                                    const PinfoldSettings *settings, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t l = 0; !status && l < PINFOLD_LAYERS; l++) {
    const PinfoldRequest request = {.options = blend_layer_options(blend, options, l),
                                    .settings = settings,
                                    .layer = l,
                                    .live = &blend->live};
    status = pinfold_player_request(player, &request, why);
  }
  return status;
}

static PinfoldStatus align(const Instance *self, Slot *slot, PinfoldError *why) {
  if (!memchr(slot->blend.aligns, true, sizeof slot->blend.aligns))
    return PINFOLD_OK;
  PinfoldIrOptions options = slot->options;
  options.inputs = self->inputs;
  options.outputs = (uint32_t)(self->audio_ports - self->inputs);
  options.rate = self->rate;
  Blended blended;
  const PinfoldStatus status = blend_load(&slot->blend, &options, true, &blended, why);
  slot->blend.live = blended.live;
  blend_clear(&blended);
  return status;
}

static PinfoldStatus request_slot(const Instance *self, PinfoldPlayer *player, uint32_t number,
                                  PinfoldError *why) {
  char path[PATH_MAX];
  if (!slots_path(path))
    return FAIL(why, PINFOLD_IO_ERROR, "no slot file: neither XDG_CONFIG_HOME nor HOME is set");
  Slot *slot = malloc(sizeof *slot);
  if (!slot)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = slots_read(path, number, slot, why);
  // The loudspeakers stay what they are, so no other slot takes this back.
  if (!status && slot->blend.strict)
    pinfold_player_set_strict(player, true);
  if (!status)
    status = align(self, slot, why);
  slot->settings.fallback = true;
  slot->motion.moves = self->has_head;
  if (!status)
    status = request_layers(player, &slot->blend, &slot->options, &slot->settings, why);
  free(slot);
  return status;
}

/// Slot 0 is what a new instance has.
static PinfoldStatus select_slot(void *context, PinfoldPlayer *player, uint32_t number,
                                 PinfoldError *why) {
  if (number > 0)
    return request_slot(context, player, number, why);
  const Instance *self = context;
  const char *file = secure_getenv("PINFOLD_IR");
  const PinfoldIrOptions options = {.files = &file,
                                    .file_count = file && *file ? 1 : 0,
                                    .motion = &(PinfoldMotion){.moves = self->has_head}};
  return request_layers(player, &(Blend){0}, &options, &default_settings, why);
}

static void cleanup(LADSPA_Handle handle) {
  Instance *self = handle;
  pinfold_player_free(self->player);
  listener_stop(&self->listener);
  free(self);
}

static LADSPA_Handle instantiate(const LADSPA_Descriptor *descriptor, unsigned long rate) {
  Instance *self = touched_new(sizeof *self);
  if (!self)
    return NULL;
  const PluginInfo *plugin = descriptor->ImplementationData;
  self->inputs = (uint8_t)plugin->inputs;
  self->audio_ports = (uint8_t)(plugin->inputs + plugin->outputs);
  self->rate = rate < UINT32_MAX ? (uint32_t)rate : UINT32_MAX;
  self->has_head = plugin == &tracked;
  self->values[DRY] = LEVEL_OFF_DB;
  for (unsigned control = 0; control < CONTROL_COUNT; control++)
    self->controls[control] = &self->values[control];
  const PinfoldPlayerSetup setup = {.inputs = plugin->inputs,
                                    .outputs = plugin->outputs,
                                    .rate = self->rate,
                                    .settings = default_settings,
                                    .own_thread = true,
                                    .environment = true,
                                    .warn = log_line,
                                    .select = select_slot,
                                    .context = self,
                                    .no_meters = true};
  PinfoldError why;
  const PinfoldStatus status = pinfold_player_new(&setup, &self->player, &why);
  if (status || (self->has_head && !listener_start(&self->listener, plugin))) {
    log_line(NULL, status ? why.message : "cannot start a thread");
    cleanup(self);
    return NULL;
  }
  self->engine = pinfold_player_engine(self->player);
  // The player has loaded PINFOLD_IR for a head that stays still.
  if (self->has_head)
    pinfold_player_select(self->player, 0);
  return self;
}

static void connect_port(LADSPA_Handle handle, unsigned long index, LADSPA_Data *data) {
  Instance *self = handle;
  const unsigned long control = index - self->audio_ports;
  if (index < self->audio_ports)
    self->audio[index] = data;
  else if (control < CONTROL_COUNT)
    self->controls[control] = data ? data : &self->values[control];
  else if (self->has_head && control - CONTROL_COUNT < HEAD_COUNT)
    self->head_ports[control - CONTROL_COUNT] = data;
}

__attribute__((cold)) static void read_slot(Instance *self) {
  const float value = self->values[SLOT] = *self->controls[SLOT];
  if (isnan(value))
    return;
  const uint8_t slot = (uint8_t)lroundf(fminf(fmaxf(value, 0), SLOT_LAST));
  if (slot != self->slot)
    pinfold_player_select(self->player, slot);
  self->slot = slot;
}

__attribute__((cold)) static void read_mix(Instance *self) {
  const float dry = self->values[DRY] = *self->controls[DRY];
  const float wet = self->values[WET] = *self->controls[WET];
  pinfold_player_set_mix(self->player, port_gain(PORT_DRY, dry), port_gain(PORT_WET, wet));
}

static void follow_head(Instance *self) {
  float *values = self->head_values;
  // A switch that is down at the start was saved that way, and is no press.
  const bool was_up = self->has_run && !(values[PORT_RECENTRE] > 0);
  bool is_new = false;
  for (unsigned i = 0; i < HEAD_COUNT; i++) {
    const float value = self->head_ports[i] ? *self->head_ports[i] : 0;
    is_new |= value != values[head_ids[i]];
    values[head_ids[i]] = value;
  }
  if (is_new)
    listener_set_head(&self->listener, values, false);
  if (was_up && values[PORT_RECENTRE] > 0)
    listener_recentre(&self->listener);
  listener_steer(&self->listener, self->engine);
  self->has_run = true;
}

static bool has_changed(const Instance *self, unsigned control) {
  return *self->controls[control] != self->values[control];
}

static void write_outputs(const Instance *self) {
  PinfoldStats stats;
  pinfold_stats(self->engine, &stats);
  *self->controls[LATENCY] = (float)stats.latency;
  *self->controls[MISSES] = (float)stats.misses;
  *self->controls[BACKEND] = port_backend(stats.backend);
}

static bool has_realtime_priority(void) {
  const int policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;
  return policy == SCHED_FIFO || policy == SCHED_RR;
}

/// Ardour activates again on its audio thread. Only the first time, as a host sets the instance up,
/// is the slot waited for: it then sounds from the first frame, and PipeWire reads its latency.
static void activate(LADSPA_Handle handle) {
  Instance *self = handle;
  pinfold_player_reset(self->player);
  read_slot(self);
  if (!self->was_active && pinfold_player_busy(self->player) && !has_realtime_priority())
    (void)pinfold_player_work(self->player, NULL);
  self->was_active = true;
  write_outputs(self);
}

static void run(LADSPA_Handle handle, unsigned long frames) {
  Instance *self = handle;
  // The host's other work empties the caches between two calls.
  bytes_prefetch(self->player, (size_t)2 * CACHE_LINE);
  __builtin_prefetch(self->engine);
  __builtin_prefetch((const void *)pinfold_player_process);
  if (has_changed(self, SLOT))
    read_slot(self);
  if (has_changed(self, DRY) || has_changed(self, WET))
    read_mix(self);
  if (self->has_head)
    follow_head(self);
  pinfold_player_process(self->player, (const float *const *)self->audio,
                         self->audio + self->inputs, frames);
  write_outputs(self);
}

/// A descriptor, and what it points to.
typedef struct {
  LADSPA_Descriptor descriptor;
  LADSPA_PortDescriptor kinds[MAX_PORTS];
  const char *names[MAX_PORTS];
  LADSPA_PortRangeHint hints[MAX_PORTS];
  AudioPortInfo audio[MAX_AUDIO_PORTS];
} Description;

static Description descriptions[PLUGIN_COUNT];
static unsigned long description_count;

static void describe_control(Description *to, uint32_t index, unsigned control) {
  enum { BOUNDED = LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE };
  static const PortId ids[] = {[DRY] = PORT_DRY,
                               [WET] = PORT_WET,
                               [LATENCY] = PORT_LATENCY,
                               [MISSES] = PORT_MISSES,
                               [BACKEND] = PORT_BACKEND};
  static const PortInfo slot = {.symbol = "slot", .kind = PORT_KIND_INTEGER, .maximum = SLOT_LAST};
  const PortId id = control < CONTROL_COUNT ? ids[control] : head_ids[control - CONTROL_COUNT];
  const PortInfo port = control == SLOT ? slot : port_info(id);
  to->kinds[index] = LADSPA_PORT_CONTROL | (port.output ? LADSPA_PORT_OUTPUT : LADSPA_PORT_INPUT);
  to->names[index] = port.symbol;
  to->hints[index] = (LADSPA_PortRangeHint){
      BOUNDED | (port.kind == PORT_KIND_NUMBER ? 0 : LADSPA_HINT_INTEGER) |
          (port.initial == 0 ? LADSPA_HINT_DEFAULT_0 : LADSPA_HINT_DEFAULT_MINIMUM),
      port.minimum, port.maximum};
}

static void describe(Description *to, const PluginInfo *plugin, unsigned long id) {
  const unsigned controls = CONTROL_COUNT + (plugin == &tracked ? HEAD_COUNT : 0);
  const uint32_t audio_ports = plugin->inputs + plugin->outputs;
  for (uint32_t i = 0; i < audio_ports; i++) {
    to->audio[i] = audio_port_info(plugin, i);
    to->kinds[i] =
        LADSPA_PORT_AUDIO | (i < plugin->inputs ? LADSPA_PORT_INPUT : LADSPA_PORT_OUTPUT);
    to->names[i] = to->audio[i].symbol;
  }
  for (unsigned control = 0; control < controls; control++)
    describe_control(to, audio_ports + control, control);
  to->descriptor = (LADSPA_Descriptor){
      .UniqueID = id,
      .Label = plugin->ladspa_label,
      .Name = plugin->name,
      .Maker = "Pinfold",
      .Copyright = "ISC",
      .PortCount = audio_ports + controls,
      .PortDescriptors = to->kinds,
      .PortNames = to->names,
      .PortRangeHints = to->hints,
      .ImplementationData = (void *)plugin,
      .instantiate = instantiate,
      .connect_port = connect_port,
      .activate = activate,
      .run = run,
      .cleanup = cleanup,
  };
}

__attribute__((constructor)) static void describe_plugins(void) {
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++)
    if (plugin_table[i].ladspa_label)
      describe(&descriptions[description_count++], &plugin_table[i], FIRST_ID + i);
  describe(&descriptions[description_count++], &tracked, TRACKED_ID);
}

__attribute__((visibility("default"))) const LADSPA_Descriptor *
ladspa_descriptor(unsigned long Index) {
  return Index < description_count ? &descriptions[Index].descriptor : NULL;
}
