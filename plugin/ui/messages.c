// SPDX-License-Identifier: ISC
#include "messages.h"

#include <limits.h>
#include <lv2/atom/util.h>
#include <lv2/patch/patch.h>
#include <stdio.h>

void messages_init(Messages *messages, LV2_URID_Map *map, PropertyNote *note, void *context) {
  messages->note = note;
  messages->context = context;
  lv2_atom_forge_init(&messages->forge, map);
  messages->event_transfer = map->map(map->handle, LV2_ATOM__eventTransfer);
  messages->get = map->map(map->handle, LV2_PATCH__Get);
  messages->set = map->map(map->handle, LV2_PATCH__Set);
  messages->put = map->map(map->handle, LV2_PATCH__Put);
  messages->property = map->map(map->handle, LV2_PATCH__property);
  messages->value = map->map(map->handle, LV2_PATCH__value);
  messages->body = map->map(map->handle, LV2_PATCH__body);
  for (PropertyId id = 0; id < PROPERTY_COUNT; id++)
    messages->properties[id] = map->map(map->handle, property_table[id].uri);
}

static const LV2_Atom *begin(Messages *messages, LV2_Atom_Forge_Frame *frame, LV2_URID type) {
  lv2_atom_forge_set_buffer(&messages->forge, messages->buffer, sizeof messages->buffer);
  lv2_atom_forge_object(&messages->forge, frame, 0, type);
  return (const LV2_Atom *)messages->buffer;
}

const LV2_Atom *messages_get_all(Messages *messages) {
  LV2_Atom_Forge_Frame frame;
  const LV2_Atom *message = begin(messages, &frame, messages->get);
  lv2_atom_forge_pop(&messages->forge, &frame);
  return message;
}

static const LV2_Atom *set_text(Messages *messages, PropertyId id, LV2_URID type,
                                const char *text) {
  LV2_Atom_Forge *forge = &messages->forge;
  LV2_Atom_Forge_Frame frame;
  const LV2_Atom *message = begin(messages, &frame, messages->set);
  lv2_atom_forge_key(forge, messages->property);
  lv2_atom_forge_urid(forge, messages->properties[id]);
  lv2_atom_forge_key(forge, messages->value);
  lv2_atom_forge_typed_string(forge, type, text, (uint32_t)strlen(text));
  lv2_atom_forge_pop(forge, &frame);
  return message;
}

const LV2_Atom *messages_set_file(Messages *messages, unsigned layer, uint32_t index,
                                  const char *path) {
  const PropertyId id = layer ? property_of_layer(layer) : PROPERTY_OF_FILE(index);
  return strlen(path) < PATH_MAX ? set_text(messages, id, messages->forge.Path, path) : NULL;
}

const LV2_Atom *messages_set_memo(Messages *messages, const char *memo) {
  return set_text(messages, PROPERTY_MEMO, messages->forge.String, memo);
}

/// Whether `inner`, which starts inside `outer`, also ends there.
static bool lies_in(const LV2_Atom *inner, const LV2_Atom *outer) {
  const char *end = (const char *)(outer + 1) + outer->size, *body = (const char *)(inner + 1);
  return body <= end && inner->size <= (size_t)(end - body);
}

static bool read_text(const Messages *messages, const LV2_Atom *atom, char *to, size_t size) {
  if (atom->type != messages->forge.String && atom->type != messages->forge.Path)
    return false;
  snprintf(to, size, "%.*s", (int)atom->size, (const char *)(atom + 1));
  return true;
}

static bool read_count(const Messages *messages, const LV2_Atom *atom, uint32_t *to) {
  if (atom->type != messages->forge.Int || atom->size < sizeof(int32_t))
    return false;
  *to = (uint32_t)((const LV2_Atom_Int *)atom)->body;
  return true;
}

static bool read_linked(const Messages *messages, const LV2_Atom *tuple, char text[ATOM_PORT_BYTES],
                        uint32_t *pairs) {
  if (tuple->type != messages->forge.Tuple || tuple->size > ATOM_PORT_BYTES)
    return false;
  size_t used = 0;
  uint32_t strings = 0;
  for (const LV2_Atom *item = tuple + 1; lies_in(item, tuple); item = lv2_atom_tuple_next(item)) {
    if (!read_text(messages, item, text + used, ATOM_PORT_BYTES - used))
      break;
    used += strlen(text + used) + 1;
    strings++;
  }
  *pairs = strings / 2;
  return true;
}

static bool read_property(const Messages *messages, LV2_URID property, const LV2_Atom *value) {
  PropertyId id = 0;
  while (id < PROPERTY_COUNT && messages->properties[id] != property)
    id++;
  if (id == PROPERTY_COUNT)
    return false;
  char text[ATOM_PORT_BYTES];
  uint32_t number = 0;
  *text = '\0';
  const char *range = property_table[id].range;
  const bool read = !strcmp(range, LV2_ATOM__Int) ? read_count(messages, value, &number)
                    : !strcmp(range, LV2_ATOM__Tuple)
                        ? read_linked(messages, value, text, &number)
                        : read_text(messages, value, text, sizeof text);
  if (read)
    messages->note(messages->context, id, number, text);
  return read;
}

/// The value of `key`, or NULL. Unlike lv2_atom_object_get, it takes no size on trust.
static const LV2_Atom *value_of(const LV2_Atom_Object *object, LV2_URID key) {
  for (const LV2_Atom_Property_Body *item = lv2_atom_object_begin(&object->body);
       lies_in(&item->value, &object->atom); item = lv2_atom_object_next(item))
    if (item->key == key)
      return &item->value;
  return NULL;
}

static bool read_set(const Messages *messages, const LV2_Atom_Object *set) {
  const LV2_Atom *property = value_of(set, messages->property);
  const LV2_Atom *value = value_of(set, messages->value);
  return property && value && property->type == messages->forge.URID &&
         property->size == sizeof(LV2_URID) &&
         read_property(messages, ((const LV2_Atom_URID *)property)->body, value);
}

static bool read_put(const Messages *messages, const LV2_Atom_Object *put) {
  const LV2_Atom *body = value_of(put, messages->body);
  if (!body || body->type != messages->forge.Object)
    return false;
  bool read = false;
  for (const LV2_Atom_Property_Body *item = lv2_atom_object_begin(LV2_ATOM_BODY_CONST(body));
       lies_in(&item->value, body); item = lv2_atom_object_next(item))
    read |= read_property(messages, item->key, &item->value);
  return read;
}

bool messages_read(const Messages *messages, const LV2_Atom *atom, uint32_t size) {
  const LV2_Atom_Object *object = (const LV2_Atom_Object *)atom;
  if (size < sizeof *object || atom->size > size - sizeof *atom ||
      atom->type != messages->forge.Object)
    return false;
  if (object->body.otype == messages->set)
    return read_set(messages, object);
  return object->body.otype == messages->put && read_put(messages, object);
}
