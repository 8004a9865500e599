// SPDX-License-Identifier: ISC
// Motion for a test, written as on a command line.
#ifndef PINFOLD_TESTS_MOTION_LISTENING_H
#define PINFOLD_TESTS_MOTION_LISTENING_H

#include "loading.h"

#include <stdio.h>

/// From words such as "pose=40 directions=30:-30". It lasts until the next call.
static inline const PinfoldMotion *moved(const char *settings) {
  static PinfoldMotion motion;
  motion = (PinfoldMotion){0};
  char text[256];
  (void)snprintf(text, sizeof text, "%s", settings);
  for (char *rest = text, *value; (value = strsep(&rest, " ")) && *value;) {
    const char *name = strsep(&value, "=");
    PinfoldMotionId id = 0;
    while (strcmp(pinfold_motion_info(id)->name, name) != 0)
      id++;
    PinfoldError why;
    if (pinfold_motion_parse(&motion, id, value, &why))
      test_die("%s", why.message);
  }
  return &motion;
}

#endif
