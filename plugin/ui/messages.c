// SPDX-License-Identifier: ISC
#include "messages.h"

#include <lv2/atom/util.h>
#include <lv2/patch/patch.h>
#include <stdio.h>

void messages_init(Messages *messages, LV2_URID_Map *map) {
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

static bool read_linked(const Messages *messages, const LV2_Atom *tuple, Linked *linked) {
  if (tuple->type != messages->forge.Tuple || tuple->size > sizeof linked->strings)
    return false;
  memset(linked->strings, 0, sizeof linked->strings);
  size_t used = 0, strings = 0;
  for (const LV2_Atom *item = tuple + 1; lies_in(item, tuple); item = lv2_atom_tuple_next(item)) {
    if (!read_text(messages, item, linked->strings + used, sizeof linked->strings - used))
      break;
    used += strlen(linked->strings + used) + 1;
    strings++;
  }
  linked->count = strings / 2;
  return true;
}

static bool read_memo(const Messages *messages, const LV2_Atom *value, Model *model) {
  char memo[sizeof model->memo];
  if (!read_text(messages, value, memo, sizeof memo))
    return false;
  model->memo_is_new |= strcmp(memo, model->memo) != 0;
  memcpy(model->memo, memo, strlen(memo) + 1);
  return true;
}

static bool read_files(const Messages *messages, PropertyId id, const LV2_Atom *value,
                       Model *model) {
  Sources *sources = &model->sound.sources;
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    if (id == PROPERTY_OF_ORIGIN(layer))
      return read_text(messages, value, sources->layers[layer].origin, PATH_MAX);
    if (id == PROPERTY_OF_LINKED(layer))
      return read_linked(messages, value, &sources->linked[layer]);
    if (layer > 0 && id == property_of_layer(layer))
      return read_text(messages, value, sources->layers[layer].files[0], PATH_MAX);
  }
  if (id < PROPERTY_IR4 || id > PROPERTY_IR ||
      !read_text(messages, value, sources->layers[0].files[PROPERTY_IR - id], PATH_MAX))
    return false;
  if (id == PROPERTY_IR)
    model_note_report(model);
  return true;
}

static bool read_property(const Messages *messages, LV2_URID property, const LV2_Atom *value,
                          Model *model) {
  Sources *sources = &model->sound.sources;
  PropertyId id = 0;
  while (id < PROPERTY_COUNT && messages->properties[id] != property)
    id++;
  switch (id) {
  case PROPERTY_RATE:
    return read_count(messages, value, &sources->rate);
  case PROPERTY_BLOCK:
    return read_count(messages, value, &model->block);
  case PROPERTY_PLAN:
    return read_text(messages, value, model->plan, sizeof model->plan);
  case PROPERTY_WARNING:
    return read_text(messages, value, model->warnings, sizeof model->warnings);
  case PROPERTY_ERROR:
    return read_text(messages, value, model->error, sizeof model->error);
  case PROPERTY_MEMO:
    return read_memo(messages, value, model);
  default:
    return read_files(messages, id, value, model);
  }
}

/// The value of `key`, or NULL. Unlike lv2_atom_object_get, it takes no size on trust.
static const LV2_Atom *value_of(const LV2_Atom_Object *object, LV2_URID key) {
  for (const LV2_Atom_Property_Body *item = lv2_atom_object_begin(&object->body);
       lies_in(&item->value, &object->atom); item = lv2_atom_object_next(item))
    if (item->key == key)
      return &item->value;
  return NULL;
}

static bool read_set(const Messages *messages, const LV2_Atom_Object *set, Model *model) {
  const LV2_Atom *property = value_of(set, messages->property);
  const LV2_Atom *value = value_of(set, messages->value);
  return property && value && property->type == messages->forge.URID &&
         property->size == sizeof(LV2_URID) &&
         read_property(messages, ((const LV2_Atom_URID *)property)->body, value, model);
}

static bool read_put(const Messages *messages, const LV2_Atom_Object *put, Model *model) {
  const LV2_Atom *body = value_of(put, messages->body);
  if (!body || body->type != messages->forge.Object)
    return false;
  bool read = false;
  for (const LV2_Atom_Property_Body *item = lv2_atom_object_begin(LV2_ATOM_BODY_CONST(body));
       lies_in(&item->value, body); item = lv2_atom_object_next(item))
    read |= read_property(messages, item->key, &item->value, model);
  return read;
}

bool messages_read(const Messages *messages, const LV2_Atom *atom, uint32_t size, Model *model) {
  const LV2_Atom_Object *object = (const LV2_Atom_Object *)atom;
  if (size < sizeof *object || atom->size > size - sizeof *atom ||
      atom->type != messages->forge.Object)
    return false;
  if (object->body.otype == messages->set)
    return read_set(messages, object, model);
  return object->body.otype == messages->put && read_put(messages, object, model);
}
