// SPDX-License-Identifier: ISC
#include "audio.h"

#include "base/error.h"
#include "base/numbers.h"
#include "common/console.h"
#include "parameter.h"

#include <math.h>
#include <unistd.h>

/// For an editor or a save that needs a player before the host has given its rate.
enum { USUAL_RATE = 48000 };

static void log_line(void *context, const char *line) {
  (void)context;
  console_say("%s", line);
}

static PinfoldStatus name_restored(Restored *restored, PinfoldPlayer *player) {
  PinfoldStatus status = PINFOLD_OK;
  pthread_mutex_lock(&restored->lock);
  for (uint32_t layer = 0; restored->is_waiting && layer < PINFOLD_LAYERS; layer++) {
    status = status ? status : saved_request(player, layer, &restored->layers[layer]);
    saved_free(&restored->layers[layer]);
    restored->layers[layer] = (Saved){0};
  }
  restored->is_waiting = false;
  pthread_mutex_unlock(&restored->lock);
  return status;
}

/// On the player's thread, which so cannot make the earlier files sound with the new controls. It
/// does not wait for a host that has stopped calling.
static PinfoldStatus select_restored(void *context, PinfoldPlayer *player, uint32_t number,
                                     PinfoldError *why) {
  (void)number;
  Restored *restored = &((Instance *)context)->restored;
  for (unsigned ms = 0; ms < 1000 && atomic_load(&restored->holds_work); ms++)
    usleep(1000);
  return name_restored(restored, player) ? FAIL_NO_MEMORY(why) : PINFOLD_OK;
}

bool audio_start(Instance *self, uint32_t rate) {
  const PinfoldPlayerSetup setup = {.rate = rate,
                                    .own_thread = true,
                                    .warn = log_line,
                                    .select = select_restored,
                                    .context = self};
  return (self->processor.player && self->processor.rate == rate) ||
         processor_start(&self->processor, setup);
}

static void push_value(const clap_output_events_t *out, PortId id, float value, uint32_t time,
                       uint32_t flags) {
  const clap_event_param_value_t event = {
      {sizeof event, time, CLAP_CORE_EVENT_SPACE_ID, CLAP_EVENT_PARAM_VALUE, flags},
      .param_id = id,
      .note_id = -1,
      .port_index = -1,
      .channel = -1,
      .key = -1,
      .value = other_sense(id, value)};
  if (out)
    out->try_push(out, &event.header);
}

static void push_gesture(Edits *edits, const clap_output_events_t *out, PortId id, bool begins) {
  const uint16_t type = begins ? CLAP_EVENT_PARAM_GESTURE_BEGIN : CLAP_EVENT_PARAM_GESTURE_END;
  const clap_event_param_gesture_t event = {{sizeof event, 0, CLAP_CORE_EVENT_SPACE_ID, type, 0},
                                            id};
  if (out && edits->gestures[id] != begins && out->try_push(out, &event.header))
    edits->gestures[id] = begins;
}

/// The controls come first, so that a file is read with them.
static void take_edits(Instance *self, const clap_output_events_t *out) {
  Edits *edits = &self->edits;
  if (!atomic_load(&edits->are_due) || !atomic_exchange(&edits->are_due, false))
    return;
  for (PortId id = 0; id < PORT_COUNT; id++) {
    const unsigned edit = atomic_fetch_and(&edits->controls[id], EDIT_HELD);
    if (edit & EDIT_TOUCHED)
      push_gesture(edits, out, id, true);
    // Qtractor takes a gesture with no value for a move to 0.
    if (edit & (EDIT_MOVED | EDIT_TOUCHED)) {
      self->ports[id] = atomic_load(&self->values[id]);
      push_value(out, id, self->ports[id], 0, CLAP_EVENT_IS_LIVE);
    }
    if (!(edit & EDIT_HELD))
      push_gesture(edits, out, id, false);
  }
  processor_read(&self->processor);
  // If the editor is naming a file, it says so again when it has.
  if (atomic_exchange(&edits->files_are_taken, true))
    return;
  PinfoldPlayer *player = self->processor.player;
  for (uint32_t i = 0; i < EDITED_FILES; i++) {
    if (edits->is_named[i])
      self->processor.edited |=
          i < PINFOLD_PLAYER_FILES
              ? pinfold_player_set_file(player, i, edits->files[i])
              : pinfold_player_set_layer(player, i + 1 - PINFOLD_PLAYER_FILES, edits->files[i]);
    edits->is_named[i] = false;
  }
  atomic_store(&edits->files_are_taken, false);
}

static void take_values(Instance *self) {
  for (PortId id = PORT_ENABLED; id < PORT_COUNT; id++)
    self->ports[id] = atomic_load(&self->values[id]);
}

/// What the main thread has changed since the last call.
static void take_changes(Instance *self, const clap_output_events_t *out) {
  Restored *restored = &self->restored;
  self->ports[PORT_FREEWHEEL] = atomic_load(&self->values[PORT_FREEWHEEL]);
  if (atomic_load(&restored->is_new) && atomic_exchange(&restored->is_new, false)) {
    take_values(self);
    atomic_store(&self->processor.awaits_controls,
                 self->has_played && self->ports[PORT_FREEWHEEL] == 0);
    atomic_store(&restored->holds_work, true);
    pinfold_player_select(self->processor.player, 0);
  }
  take_edits(self, out);
}

static void take_transport(Instance *self, const clap_event_transport_t *transport) {
  if (transport && transport->flags & CLAP_TRANSPORT_HAS_TEMPO)
    processor_set_tempo(&self->processor, transport->tempo);
}

/// NULL unless the event sets a control.
static const clap_event_param_value_t *as_value(const Instance *self,
                                                const clap_event_header_t *event) {
  const clap_event_param_value_t *value = (const void *)event;
  return event && event->space_id == CLAP_CORE_EVENT_SPACE_ID &&
                 event->type == CLAP_EVENT_PARAM_VALUE && event->size >= sizeof *value &&
                 is_parameter(self->info, value->param_id) &&
                 !port_info((PortId)value->param_id).output
             ? value
             : NULL;
}

static const clap_event_transport_t *as_transport(const clap_event_header_t *event) {
  return event && event->space_id == CLAP_CORE_EVENT_SPACE_ID &&
                 event->type == CLAP_EVENT_TRANSPORT &&
                 event->size >= sizeof(clap_event_transport_t)
             ? (const void *)event
             : NULL;
}

static void take_value(Instance *self, const clap_event_param_value_t *event) {
  const PortId id = (PortId)event->param_id;
  const PortInfo port = port_info(id);
  const double value = port.kind == PORT_KIND_NUMBER ? event->value : trunc(event->value);
  self->ports[id] = port_value(id, other_sense(id, (float)value));
  atomic_store(&self->values[id], self->ports[id]);
  // It may fall again in the same frame.
  if (port.kind == PORT_KIND_TRIGGER && self->is_active)
    processor_read(&self->processor);
}

static void run(Instance *self, uint32_t frames) {
  processor_read(&self->processor);
  if (atomic_load(&self->restored.holds_work) && processor_may_load(&self->processor))
    atomic_store(&self->restored.holds_work, false);
  if (processor_run(&self->processor, frames))
    atomic_fetch_add(&self->reports, 1);
  self->has_played |= frames > 0;
}

static void point_at(float **to, uint32_t channels, const clap_audio_buffer_t *buffer,
                     uint32_t first) {
  for (uint32_t c = 0; c < channels; c++) {
    float *samples =
        buffer && buffer->data32 && c < buffer->channel_count ? buffer->data32[c] : NULL;
    to[c] = samples ? samples + first : NULL;
  }
}

static void run_part(Instance *self, const clap_process_t *process, uint32_t first, uint32_t end) {
  float **audio = self->processor.audio;
  const uint32_t inputs = self->info->inputs;
  point_at(audio, inputs, process->audio_inputs_count ? process->audio_inputs : NULL, first);
  point_at(audio + inputs, self->info->outputs,
           process->audio_outputs_count ? process->audio_outputs : NULL, first);
  run(self, end - first);
}

/// Gives the outputs to the main thread, and those that are parameters to the host.
static void show_outputs(Instance *self, const clap_output_events_t *out, uint32_t time) {
  for (Shown shown = 0; shown < SHOWN_COUNT; shown++) {
    const PortId id = shown_ids[shown];
    if (self->ports[id] == atomic_load_explicit(&self->values[id], memory_order_relaxed))
      continue;
    atomic_store(&self->values[id], self->ports[id]);
    if (is_parameter(self->info, id))
      push_value(out, id, self->ports[id], time, CLAP_EVENT_DONT_RECORD);
    // Not from the main thread: Qtractor 0.9 would destroy the instance inside that call.
    if (id == PORT_LATENCY && self->is_active && self->host->request_restart)
      self->host->request_restart(self->host);
  }
  if (self->processor.edited && !self->processor.loading) {
    self->processor.edited = false;
    atomic_store(&self->is_dirty, true);
    if (self->host->request_callback)
      self->host->request_callback(self->host);
  }
}

clap_process_status audio_process(const clap_plugin_t *plugin, const clap_process_t *process) {
  Instance *self = instance_of(plugin);
  const clap_input_events_t *in = process->in_events;
  const uint32_t frames = process->frames_count, count = in ? in->size(in) : 0;
  take_changes(self, process->out_events);
  take_transport(self, process->transport);
  uint32_t done = 0;
  for (uint32_t i = 0; i < count; i++) {
    const clap_event_header_t *event = in->get(in, i);
    const clap_event_param_value_t *value = as_value(self, event);
    if (!value && !as_transport(event))
      continue;
    const uint32_t time = MIN(event->time, frames);
    if (time > done)
      run_part(self, process, done, time);
    done = MAX(done, time);
    if (value)
      take_value(self, value);
    take_transport(self, as_transport(event));
  }
  run_part(self, process, done, frames);
  if (process->audio_outputs_count)
    process->audio_outputs->constant_mask = 0;
  atomic_store_explicit(&self->block, frames, memory_order_relaxed);
  show_outputs(self, process->out_events, frames ? frames - 1 : 0);
  return CLAP_PROCESS_CONTINUE;
}

void audio_flush(const clap_plugin_t *plugin, const clap_input_events_t *in,
                 const clap_output_events_t *out) {
  Instance *self = instance_of(plugin);
  if (self->is_active)
    take_changes(self, out);
  for (uint32_t i = 0; in && i < in->size(in); i++) {
    const clap_event_param_value_t *value = as_value(self, in->get(in, i));
    if (value)
      take_value(self, value);
  }
  if (self->is_active)
    processor_read(&self->processor);
}

void audio_reset(const clap_plugin_t *plugin) {
  Instance *self = instance_of(plugin);
  if (self->processor.player)
    processor_reset(&self->processor);
  self->has_played = false;
}

bool audio_catch_up(Instance *self) {
  Processor *processor = &self->processor;
  if (!processor->player && !audio_start(self, USUAL_RATE))
    return false;
  atomic_store(&self->restored.is_new, false);
  atomic_store(&self->restored.holds_work, false);
  take_values(self);
  audio_reset(&self->plugin);
  processor_read(processor);
  const bool named = !name_restored(&self->restored, processor->player);
  take_edits(self, NULL);
  // The first call passes on what was waiting for its turn, and the second shows the outcome.
  run(self, 0);
  if (pinfold_player_busy(processor->player))
    (void)pinfold_player_work(processor->player, NULL);
  run(self, 0);
  show_outputs(self, NULL, 0);
  return named;
}
