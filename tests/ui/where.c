// SPDX-License-Identifier: ISC
// Lists the editor's spots at its usual size, for scripts that click: name, id, and centre.
#include "rig.h"

#include <stdio.h>

int main(int argc, char **argv) {
  if (argc < 2) {
    fputs("usage: ui-where PLUGIN_URI [IR]\n", stderr);
    return 2;
  }
  Rig *rig = rig_new(argv[1], 1);
  if (argc > 2)
    rig_load(rig, argv[2]);
  for (size_t i = 0; i < rig->view.spot_count; i++) {
    const Spot *spot = &rig->view.spots[i];
    printf("%s\t%d\t%.0f\t%.0f\n", spot->name, spot->id, spot->box.x + spot->box.w / 2,
           spot->box.y + spot->box.h / 2);
  }
  rig_free(rig);
  return 0;
}
