// SPDX-License-Identifier: ISC
// A URID map for one thread, and the plugin's messages.
#ifndef PINFOLD_TESTS_UI_URIS_H
#define PINFOLD_TESTS_UI_URIS_H

#include "ui/messages.h"

#include <stdlib.h>

/// The editor maps only string literals, and is never unloaded, so they need no copy.
static inline LV2_URID number_uri(LV2_URID_Map_Handle handle, const char *uri) {
  (void)handle;
  enum { MOST = 128 };
  static const char *known[MOST];
  for (LV2_URID i = 0; i < MOST; i++) {
    if (!known[i])
      known[i] = uri;
    if (!strcmp(known[i], uri))
      return i + 1;
  }
  abort();
}

/// Starts a patch:Set in the buffer of `messages`. Forge its value, and then pop `frame`.
static inline const LV2_Atom *begin_set(Messages *messages, LV2_Atom_Forge_Frame *frame,
                                        PropertyId id) {
  LV2_Atom_Forge *forge = &messages->forge;
  lv2_atom_forge_set_buffer(forge, messages->buffer, sizeof messages->buffer);
  lv2_atom_forge_object(forge, frame, 0, messages->set);
  lv2_atom_forge_key(forge, messages->property);
  lv2_atom_forge_urid(forge, messages->properties[id]);
  lv2_atom_forge_key(forge, messages->value);
  return (const LV2_Atom *)messages->buffer;
}

#endif
