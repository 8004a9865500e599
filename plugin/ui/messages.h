// SPDX-License-Identifier: ISC
// The editor's end of protocol.h, in LV2's atoms. [UI thread]
#ifndef PINFOLD_UI_MESSAGES_H
#define PINFOLD_UI_MESSAGES_H

#include "common/protocol.h"

#include <lv2/atom/forge.h>

/// As editor_note_property.
typedef void PropertyNote(void *context, PropertyId id, uint32_t number, const char *text);

typedef struct {
  PropertyNote *note;
  void *context;
  LV2_Atom_Forge forge;
  LV2_URID event_transfer, get, set, put, property, value, body;
  LV2_URID properties[PROPERTY_COUNT];
  _Alignas(8) uint8_t buffer[MEMO_BYTES + 128];
} Messages;

void messages_init(Messages *messages, LV2_URID_Map *map, PropertyNote *note, void *context);

/// Each gives a message that holds until the next call, or NULL where the path is too long.
const LV2_Atom *messages_get_all(Messages *messages);
const LV2_Atom *messages_set_file(Messages *messages, unsigned layer, uint32_t index,
                                  const char *path);
const LV2_Atom *messages_set_memo(Messages *messages, const char *memo);

/// Notes what a message of `size` bytes says. False where it is not one of ours, or is malformed.
bool messages_read(const Messages *messages, const LV2_Atom *atom, uint32_t size);

#endif
