// SPDX-License-Identifier: ISC
#include "compare.h"

#include <string.h>

bool compare_keeps(const PluginInfo *plugin, PortId id) {
  const PortInfo port = port_info(id);
  const bool is_listener = id >= PORT_YAW && id <= PORT_INVERT_ROLL;
  return plugin_has_port(plugin, id) && !is_listener && !port.output &&
         port.kind != PORT_KIND_ATOM && port.kind != PORT_KIND_TRIGGER &&
         port.group != PORT_GROUP_ENGINE && id != PORT_ENABLED && id != PORT_LISTEN_SOUND;
}

void compare_copy(Compare *compare, const Model *model) {
  History *history = &compare->history;
  for (PortId id = 0; id < PORT_COUNT && compare->filled; id++)
    if (compare_keeps(model->sound.plugin, id) && compare->values[id] != model->values[id])
      history_note_value(history, id, compare->values[id]);
  for (unsigned layer = 0; layer < LAYERS && compare->filled; layer++)
    if (!same_layer_files(&compare->layers[layer], &model->named[layer]))
      history_note_files(history, layer, &compare->layers[layer]);
  history_end_step(history, model->values, false, 0);
  memcpy(compare->values, model->values, sizeof compare->values);
  memcpy(compare->layers, model->named, sizeof compare->layers);
  compare->filled = true;
}

void compare_switch(Compare *compare, Model *model) {
  if (!compare->filled)
    compare_copy(compare, model);
  history_end_step(&model->history, model->values, false, 0);
  model->choosing = false;
  for (unsigned layer = 0; layer < plugin_layers(model->sound.plugin); layer++) {
    const LayerFiles present = model->named[layer];
    if (!same_layer_files(&present, &compare->layers[layer]))
      model_name(model, layer, &compare->layers[layer]);
    compare->layers[layer] = present;
  }
  for (PortId id = 0; id < PORT_COUNT; id++) {
    const float present = model->values[id];
    if (compare_keeps(model->sound.plugin, id))
      model_put(model, id, compare->values[id]);
    compare->values[id] = present;
  }
  const History history = model->history;
  model->history = compare->history;
  compare->history = history;
  compare->on_b = !compare->on_b;
}
