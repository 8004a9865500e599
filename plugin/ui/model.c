// SPDX-License-Identifier: ISC
#include "model.h"

#include "text.h"

#include <math.h>
#include <string.h>

void model_init(Model *model, const PluginInfo *plugin, const Link *link) {
  memset(model, 0, sizeof *model);
  model->plugin = plugin;
  model->link = *link;
  model->raised = PORT_COUNT;
  for (PortId id = 0; id < PORT_COUNT; id++)
    model->values[id] = port_info(id).initial;
}

bool model_note(Model *model, PortId id, float value) {
  // A reading past its port's range is still the truth.
  const float held = port_info(id).output && isfinite(value) ? value : port_value(id, value);
  if (model->values[id] == held)
    return false;
  model->values[id] = held;
  model->picture_due |= port_changes_filter(id) || port_is_live(id);
  return true;
}

void model_move(Model *model, PortId id, float value) {
  if (model_note(model, id, value))
    model->link.set_control(model->link.context, id, model->values[id]);
}

void model_touch(const Model *model, PortId id, bool held) {
  model->link.touch(model->link.context, id, held);
}

void model_set(Model *model, PortId id, float value) {
  model_touch(model, id, true);
  model_move(model, id, value);
  model_touch(model, id, false);
}

void model_load(const Model *model, const char *const *paths, size_t count) {
  model->link.set_file(model->link.context, 0, count ? paths[0] : "");
  for (uint32_t i = 1; i < count && i < PINFOLD_PLAYER_FILES; i++)
    model->link.set_file(model->link.context, i, paths[i]);
}

void model_step(Model *model, int steps) {
  model->steps_owed += steps;
}

void model_tick(Model *model, double now) {
  if (now < model->trigger_free_at || (model->raised == PORT_COUNT && !model->steps_owed))
    return;
  if (model->raised != PORT_COUNT) {
    model->link.set_control(model->link.context, model->raised, 0);
    model->raised = PORT_COUNT;
  } else {
    model->raised = model->steps_owed > 0 ? PORT_NEXT : PORT_PREVIOUS;
    model->steps_owed += model->steps_owed > 0 ? -1 : 1;
    model->link.set_control(model->link.context, model->raised, 1);
  }
  // The plugin sees a control once a block, so each edge must stand for longer than that.
  const double block = model->sources.rate ? (double)model->block / model->sources.rate : 0;
  model->trigger_free_at = now + fmax(0.06, 2 * block);
}

const char *model_brief(const Model *model, const char *message) {
  const char *const paths[] = {model->sources.files[0], model->sources.origin};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    const size_t folder = (size_t)(text_file_name(paths[i]) - paths[i]);
    if (folder > 1 && !strncmp(message, paths[i], folder))
      return message + folder;
  }
  return message;
}

const char *sources_home(const Sources *sources) {
  return *sources->origin && *sources->files[0] ? sources->origin : sources->files[0];
}

size_t sources_list(const Sources *sources, const char *files[PINFOLD_PLAYER_FILES]) {
  size_t count = 0;
  for (size_t i = 0; i < PINFOLD_PLAYER_FILES; i++)
    if (*sources->files[i])
      files[count++] = sources->files[i];
  return count;
}
