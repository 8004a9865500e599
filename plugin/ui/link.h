// SPDX-License-Identifier: ISC
// How the editor asks its plugin for changes. Each is called on the UI thread.
#ifndef PINFOLD_UI_LINK_H
#define PINFOLD_UI_LINK_H

#include "common/ports.h"

typedef struct {
  /// A trigger is raised to 1, and lowered again a block or more later.
  void (*set_control)(void *context, PortId id, float value);
  void (*touch)(void *context, PortId id, bool held); ///< For the host's automation.
  /// Sets a file as protocol.h describes: `index` is above 0 only in layer 0. "" empties the layer.
  void (*set_file)(void *context, unsigned layer, uint32_t index, const char *path);
  void (*set_memo)(void *context, const char *memo);
  /// NULL, or false, where the host has no file dialog.
  bool (*open_dialog)(void *context, unsigned layer);
  void *context;
} Link;

#endif
