// SPDX-License-Identifier: ISC
#include "sources.h"

#include <stdlib.h>
#include <string.h>

// The plugin holds a copy too, so a large matrix is left in its files.
#define MEMORY_LIMIT (256U << 20)

const char *layer_home(const LayerFiles *layer) {
  return *layer->origin && layer_is_named(layer) ? layer->origin : layer->files[0];
}

size_t layer_list(const LayerFiles *layer, const char *files[PINFOLD_PLAYER_FILES]) {
  size_t count = 0;
  for (size_t i = 0; i < PINFOLD_PLAYER_FILES; i++)
    if (*layer->files[i])
      files[count++] = layer->files[i];
  return count;
}

bool same_layer_files(const LayerFiles *a, const LayerFiles *b) {
  bool same = true;
  for (size_t i = 0; i < PINFOLD_PLAYER_FILES; i++)
    same &= !strcmp(a->files[i], b->files[i]);
  return same;
}

bool same_motion(const PinfoldMotion *a, const PinfoldMotion *b) {
  return !memcmp((const char *)a, (const char *)b, sizeof *a);
}

PinfoldStatus sound_load(const Sound *sound, unsigned layer, const char *const *files, size_t count,
                         PinfoldIr **ir, PinfoldError *why) {
  const Sources *sources = &sound->sources;
  const Linked *linked = &sources->linked[layer];
  PinfoldIrFile *moved = calloc(linked->count + 1, sizeof *moved);
  const size_t moved_count = moved ? linked->count : 0;
  const char *text = linked->strings;
  for (size_t i = 0; i < moved_count; i++) {
    moved[i] = (PinfoldIrFile){text, strchr(text, '\0') + 1};
    text = strchr(moved[i].path, '\0') + 1;
  }
  PinfoldMotion motion = sound->motion;
  const PinfoldIrOptions options = {
      .files = files,
      .file_count = count,
      .layout = sound->controls.layout,
      .channel = (uint32_t)layer_control(&sound->live, layer, PINFOLD_LAYER_CHANNEL),
      .inputs = sound->plugin->inputs,
      .outputs = sound->plugin->outputs,
      .rate = sources->rate,
      .latency = sound->controls.latency,
      .motion = &motion,
      .moved = moved,
      .moved_count = moved_count,
      .memory_limit = MEMORY_LIMIT};
  PinfoldStatus status = pinfold_ir_load(&options, ir, why);
  if (status == PINFOLD_BAD_LAYOUT && motion.direction_count) { // Files for only some inputs.
    motion.direction_count = 0;
    status = pinfold_ir_load(&options, ir, why);
  }
  free(moved);
  return status;
}

bool layer_is_heard(const Sources *sources, const PinfoldLive *live, unsigned layer) {
  bool any_solo = false;
  for (unsigned other = 0; other < LAYERS; other++)
    any_solo |= layer_is_named(&sources->layers[other]) &&
                layer_control(live, other, PINFOLD_LAYER_SOLO) > 0;
  return layer_is_named(&sources->layers[layer]) &&
         layer_control(live, layer, PINFOLD_LAYER_MUTE) == 0 &&
         (!any_solo || layer_control(live, layer, PINFOLD_LAYER_SOLO) > 0);
}
