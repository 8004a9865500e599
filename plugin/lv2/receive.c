// SPDX-License-Identifier: ISC
// Reads patch:Set, patch:Get and time:Position. LV2's own iterators trust every size, so these are
// checked here.
#include "instance.h"

#include <string.h>

/// Items that each have a header which ends in an LV2_Atom: a sequence's events, or an object's
/// properties.
typedef struct {
  const uint8_t *next;
  size_t left;
  size_t header;
} Items;

static Items items_in(const LV2_Atom *container, size_t body_header, size_t item_header) {
  if (container->size < body_header)
    return (Items){NULL, 0, item_header};
  return (Items){(const uint8_t *)(container + 1) + body_header, container->size - body_header,
                 item_header};
}

/// NULL at the end, or at an item that reaches past it.
static const void *next_item(Items *items) {
  if (items->left < items->header)
    return NULL;
  const uint8_t *item = items->next;
  const LV2_Atom *atom = (const LV2_Atom *)(item + items->header) - 1;
  if (atom->size > items->left - items->header)
    return NULL;
  const size_t padded = (items->header + atom->size + 7) / 8 * 8;
  const size_t step = padded < items->left ? padded : items->left;
  items->next += step;
  items->left -= step;
  return item;
}

static const LV2_Atom *field_of(const LV2_Atom_Object *object, LV2_URID key) {
  Items items =
      items_in(&object->atom, sizeof(LV2_Atom_Object_Body), sizeof(LV2_Atom_Property_Body));
  const LV2_Atom_Property_Body *field;
  while ((field = next_item(&items)))
    if (field->key == key)
      return &field->value;
  return NULL;
}

static bool names(const Instance *self, const LV2_Atom *property, PropertyId id) {
  return property->type == self->forge.URID && property->size == sizeof(LV2_URID) &&
         ((const LV2_Atom_URID *)property)->body == self->uris.properties[id];
}

static void receive_get(Instance *self, const LV2_Atom *property) {
  for (PropertyId id = 0; id < PROPERTY_COUNT; id++)
    if (!property || names(self, property, id))
      self->due |= property_bit(id);
}

static void receive_set(Instance *self, const LV2_Atom *property, const LV2_Atom *value) {
  if (!property || !value ||
      (value->type != self->forge.Path && value->type != self->forge.String) ||
      !memchr(value + 1, '\0', value->size))
    return;
  // Only a restore can be in the way, and then that is the later of the two.
  if (names(self, property, PROPERTY_MEMO))
    (void)memo_write(&self->memo, (const char *)(value + 1));
  for (uint32_t index = 0; index < PINFOLD_PLAYER_FILES; index++)
    if (names(self, property, PROPERTY_OF_FILE(index)))
      self->processor.edited |=
          pinfold_player_set_file(self->processor.player, index, (const char *)(value + 1));
  for (uint32_t layer = 1; layer < plugin_layers(self->processor.plugin); layer++)
    if (names(self, property, property_of_layer(layer)))
      self->processor.edited |=
          pinfold_player_set_layer(self->processor.player, layer, (const char *)(value + 1));
}

double number_in(const Instance *self, LV2_URID type, uint32_t size, const void *value) {
  if (type == self->forge.Int && size == sizeof(int32_t))
    return *(const int32_t *)value;
  if (type == self->forge.Float && size == sizeof(float))
    return *(const float *)value;
  return type == self->forge.Double && size == sizeof(double) ? *(const double *)value : 0;
}

static void receive_tempo(Instance *self, const LV2_Atom *value) {
  if (value)
    processor_set_tempo(&self->processor, number_in(self, value->type, value->size, value + 1));
}

void messages_receive(Instance *self) {
  const LV2_Atom *sequence = self->control;
  if (sequence->type != self->sequence_type)
    return;
  Items events = items_in(sequence, sizeof(LV2_Atom_Sequence_Body), sizeof(LV2_Atom_Event));
  const LV2_Atom_Event *event;
  while ((event = next_item(&events))) {
    if (!lv2_atom_forge_is_object_type(&self->forge, event->body.type) ||
        event->body.size < sizeof(LV2_Atom_Object_Body))
      continue;
    const LV2_Atom_Object *message = (const LV2_Atom_Object *)&event->body;
    const LV2_Atom *property = field_of(message, self->uris.property);
    if (message->body.otype == self->uris.get)
      receive_get(self, property);
    else if (message->body.otype == self->uris.set)
      receive_set(self, property, field_of(message, self->uris.value));
    else if (message->body.otype == self->uris.position)
      receive_tempo(self, field_of(message, self->uris.tempo));
  }
}
