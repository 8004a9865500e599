// SPDX-License-Identifier: ISC
// A URID map for one thread.
#ifndef PINFOLD_TESTS_UI_URIS_H
#define PINFOLD_TESTS_UI_URIS_H

#include <lv2/urid/urid.h>
#include <stdlib.h>
#include <string.h>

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

#endif
