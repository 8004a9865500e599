// SPDX-License-Identifier: ISC
// Tells the host and the editor what the player reports.
#include "instance.h"

#include <string.h>

enum {
  /// More than an event and its patch:Set or patch:Put take, beside the value's body.
  MESSAGE_BYTES = 96,
  /// The most for a value that can be left out or cut short.
  LONG_VALUE_BYTES = ATOM_PORT_BYTES / 2,
};

static bool is_file(PropertyId id) {
  return id >= PROPERTY_LAYER4;
}

static size_t string_bytes(const char *text) {
  return sizeof(LV2_Atom) + lv2_atom_pad_size((uint32_t)strlen(text) + 1);
}

/// 0 where the list is too long to send.
static size_t linked_bytes(const PinfoldLayerReport *report) {
  size_t bytes = 0;
  for (size_t i = 0; i < report->linked_count && bytes <= LONG_VALUE_BYTES; i++)
    bytes += string_bytes(report->linked[i].name) + string_bytes(report->linked[i].path);
  return bytes <= LONG_VALUE_BYTES ? bytes : 0;
}

/// The bytes of as many warnings as are sent, and their number.
static size_t warning_bytes(const PinfoldReport *report, size_t *count) {
  size_t bytes = 0;
  for (*count = 0; *count < report->warning_count; ++*count) {
    const size_t line = strlen(report->warnings[*count]) + 1;
    if (bytes + line > LONG_VALUE_BYTES)
      break;
    bytes += line;
  }
  return bytes;
}

static size_t value_bytes(const PinfoldReport *report, PropertyId id, const char *text) {
  size_t count;
  if (property_linking(report, id))
    return linked_bytes(property_linking(report, id));
  return id == PROPERTY_WARNING ? warning_bytes(report, &count) : strlen(text);
}

/// 0 for an empty text at the start.
static uint64_t add_to_digest(uint64_t digest, const char *text) {
  for (; *text; text++)
    digest = (digest ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  return digest;
}

static uint64_t digest_of(const Instance *self, const PinfoldReport *report, PropertyId id) {
  if (id == PROPERTY_RATE || id == PROPERTY_BLOCK)
    return id == PROPERTY_BLOCK && report->sounding ? self->processor.block : 0;
  uint64_t digest = add_to_digest(0, property_text(report, id));
  for (size_t i = 0; id == PROPERTY_WARNING && i < report->warning_count; i++)
    digest = add_to_digest(digest, report->warnings[i]);
  const PinfoldLayerReport *layer = property_linking(report, id);
  for (size_t i = 0; layer && i < layer->linked_count; i++)
    digest = add_to_digest(digest, layer->linked[i].path);
  return digest;
}

void messages_note_report(Instance *self) {
  for (PropertyId id = 0; id < PROPERTY_COUNT; id++) {
    const uint64_t digest = digest_of(self, self->processor.report, id);
    if (digest != self->digests[id] || id == PROPERTY_IR)
      self->due |= property_bit(id);
    self->digests[id] = digest;
  }
  if (atomic_exchange(&self->memo_restored, false))
    self->due |= property_bit(PROPERTY_MEMO);
}

static void forge_text(LV2_Atom_Forge *forge, LV2_URID type, const char *text) {
  lv2_atom_forge_typed_string(forge, type, text, (uint32_t)strlen(text));
}

static void forge_warnings(LV2_Atom_Forge *forge, const PinfoldReport *report) {
  size_t count;
  const uint32_t bytes = (uint32_t)warning_bytes(report, &count);
  if (count == 0) {
    forge_text(forge, forge->String, "");
    return;
  }
  lv2_atom_forge_atom(forge, bytes, forge->String);
  for (size_t i = 0; i < count; i++) {
    lv2_atom_forge_raw(forge, report->warnings[i], (uint32_t)strlen(report->warnings[i]));
    lv2_atom_forge_raw(forge, i + 1 < count ? "\n" : "", 1);
  }
  lv2_atom_forge_pad(forge, bytes);
}

static void forge_linked(LV2_Atom_Forge *forge, const PinfoldLayerReport *report) {
  const size_t count = linked_bytes(report) ? report->linked_count : 0;
  LV2_Atom_Forge_Frame tuple;
  lv2_atom_forge_tuple(forge, &tuple);
  for (size_t i = 0; i < count; i++) {
    forge_text(forge, forge->String, report->linked[i].name);
    forge_text(forge, forge->String, report->linked[i].path);
  }
  lv2_atom_forge_pop(forge, &tuple);
}

static void forge_value(Instance *self, const PinfoldReport *report, PropertyId id,
                        const char *text) {
  LV2_Atom_Forge *forge = &self->forge;
  if (id == PROPERTY_RATE || id == PROPERTY_BLOCK)
    lv2_atom_forge_int(
        forge, (int32_t)(id == PROPERTY_RATE ? self->processor.rate : self->processor.block));
  else if (id == PROPERTY_WARNING)
    forge_warnings(forge, report);
  else if (property_linking(report, id))
    forge_linked(forge, property_linking(report, id));
  else
    forge_text(forge, is_file(id) ? forge->Path : forge->String, text);
}

/// Ardour prints a warning, from its audio thread, for each patch:Set of what is not writable.
static void forge_property(Instance *self, const PinfoldReport *report, PropertyId id,
                           const char *text) {
  LV2_Atom_Forge *forge = &self->forge;
  const Uris *uris = &self->uris;
  LV2_Atom_Forge_Frame message;
  lv2_atom_forge_frame_time(forge, 0);
  lv2_atom_forge_object(forge, &message, 0, is_file(id) ? uris->set : uris->put);
  if (is_file(id)) {
    lv2_atom_forge_key(forge, uris->property);
    lv2_atom_forge_urid(forge, uris->properties[id]);
    lv2_atom_forge_key(forge, uris->value);
    forge_value(self, report, id, text);
  } else {
    LV2_Atom_Forge_Frame body;
    lv2_atom_forge_key(forge, uris->body);
    lv2_atom_forge_object(forge, &body, 0, 0);
    lv2_atom_forge_key(forge, uris->properties[id]);
    forge_value(self, report, id, text);
    lv2_atom_forge_pop(forge, &body);
  }
  lv2_atom_forge_pop(forge, &message);
}

static void send_properties(Instance *self, const PinfoldReport *report) {
  const LV2_Atom_Forge *forge = &self->forge;
  const size_t capacity = forge->size - forge->offset;
  for (unsigned layer = plugin_layers(self->processor.plugin); layer < PINFOLD_LAYERS; layer++)
    self->due &=
        ~(property_bit(property_of_layer(layer)) | property_bit(PROPERTY_OF_ORIGIN(layer)) |
          property_bit(PROPERTY_OF_LINKED(layer)));
  for (PropertyId id = 0; id < PROPERTY_COUNT; id++) {
    if (!(self->due & property_bit(id)))
      continue;
    const char *text = id == PROPERTY_MEMO ? memo_take(&self->memo) : property_text(report, id);
    if (!text)
      return;
    const size_t bytes = MESSAGE_BYTES + value_bytes(report, id, text);
    const bool fits = bytes <= forge->size - forge->offset;
    if (fits)
      forge_property(self, report, id, text);
    if (id == PROPERTY_MEMO)
      memo_give_back(&self->memo);
    // What the port could never hold must not hold up the rest.
    if (!fits && bytes <= capacity)
      return;
    self->due &= ~property_bit(id);
  }
}

/// So that the host knows that the session needs saving.
static void send_state_changed(Instance *self) {
  LV2_Atom_Forge *forge = &self->forge;
  if (forge->size - forge->offset < MESSAGE_BYTES)
    return;
  LV2_Atom_Forge_Frame message;
  lv2_atom_forge_frame_time(forge, 0);
  lv2_atom_forge_object(forge, &message, 0, self->uris.state_changed);
  lv2_atom_forge_pop(forge, &message);
  self->processor.edited = false;
}

void messages_send(Instance *self) {
  LV2_Atom_Forge_Frame sequence;
  lv2_atom_forge_set_buffer(&self->forge, (uint8_t *)self->notify, self->notify->atom.size);
  lv2_atom_forge_sequence_head(&self->forge, &sequence, 0);
  send_properties(self, self->processor.report);
  if (self->processor.edited && !self->processor.loading)
    send_state_changed(self);
  lv2_atom_forge_pop(&self->forge, &sequence);
}
