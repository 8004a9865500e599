// SPDX-License-Identifier: ISC
#include "model.h"

#include "common/port_settings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void follow_head(Sound *sound, const float *values) {
  PinfoldMotion *motion = &sound->motion;
  motion->pose =
      (PinfoldPose){values[PORT_HEAD_YAW], values[PORT_HEAD_PITCH], values[PORT_HEAD_ROLL]};
  motion->interpolation = (PinfoldInterpolation)values[PORT_INTERPOLATE];
  if (plugin_has_port(sound->plugin, PORT_FIRST_SOURCE)) {
    motion->direction_count = sound->plugin->inputs;
    port_directions(sound->plugin, values, motion->directions);
  }
}

static void follow_values(Model *model) {
  if (plugin_has_head(model->sound.plugin))
    follow_head(&model->sound, model->values);
  model->sound.controls = port_controls(model->values);
  model->sound.live = port_live(model->values);
}

void model_init(Model *model, const PluginInfo *plugin, const Link *link) {
  memset(model, 0, sizeof *model);
  model->sound.plugin = plugin;
  model->link = *link;
  model->raised = PORT_COUNT;
  for (PortId id = 0; id < PORT_COUNT; id++)
    model->values[id] = port_info(id).initial;
  follow_values(model);
}

bool model_note(Model *model, PortId id, float value) {
  // A reading past its port's range is still the truth.
  const bool output = port_info(id).output;
  const bool is_pose = id >= PORT_HEAD_YAW && id <= PORT_HEAD_ROLL;
  float held = output && isfinite(value) ? value : port_value(id, value);
  if (is_pose && model->values[PORT_TRACKER] > 0) // A head is never quite still.
    held = roundf(held);
  if (model->values[id] == held)
    return false;
  model->values[id] = held;
  if (!output || id == PORT_TEMPO || is_pose) {
    follow_values(model);
    model->changes++;
    model->by_hand = false;
  }
  return true;
}

static void note_report(Model *model) {
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    const LayerFiles *files = &model->sound.sources.layers[layer];
    if (model->choosing && !same_layer_files(&model->named[layer], files))
      history_note_files(&model->history, layer, &model->named[layer]);
    model->named[layer] = *files;
  }
  model->reported = true;
  model->listen_owed |= model->listen_when_loaded;
  model->listen_when_loaded = false;
}

static void note_linked(Linked *linked, uint32_t count, const char *strings) {
  size_t size = 0;
  for (size_t i = 0; i < 2 * (size_t)count; i++)
    size += strlen(strings + size) + 1;
  memset(linked, 0, sizeof *linked);
  if (size > 0 && size <= sizeof linked->strings) {
    memcpy(linked->strings, strings, size);
    linked->count = count;
  }
}

static void note_file(Sources *sources, PropertyId id, uint32_t number, const char *text) {
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    if (id == PROPERTY_OF_ORIGIN(layer))
      snprintf(sources->layers[layer].origin, PATH_MAX, "%s", text);
    else if (id == PROPERTY_OF_LINKED(layer))
      note_linked(&sources->linked[layer], number, text);
    else if (layer > 0 && id == property_of_layer(layer))
      snprintf(sources->layers[layer].files[0], PATH_MAX, "%s", text);
  }
  if (id >= PROPERTY_IR4 && id <= PROPERTY_IR)
    snprintf(sources->layers[0].files[PROPERTY_IR - id], PATH_MAX, "%s", text);
}

void model_note_property(Model *model, PropertyId id, uint32_t number, const char *text) {
  text = text ? text : "";
  switch (id) {
  case PROPERTY_RATE:
    model->sound.sources.rate = number;
    break;
  case PROPERTY_BLOCK:
    model->block = number;
    break;
  case PROPERTY_PLAN:
    snprintf(model->plan, sizeof model->plan, "%s", text);
    break;
  case PROPERTY_WARNING:
    snprintf(model->warnings, sizeof model->warnings, "%s", text);
    break;
  case PROPERTY_ERROR:
    snprintf(model->error, sizeof model->error, "%s", text);
    break;
  case PROPERTY_MEMO:
    model->memo_is_new |= strcmp(text, model->memo) != 0;
    snprintf(model->memo, sizeof model->memo, "%s", text);
    break;
  default:
    note_file(&model->sound.sources, id, number, text);
  }
  if (id == PROPERTY_IR)
    note_report(model);
}

void model_move(Model *model, PortId id, float value) {
  const float before = model->values[id];
  if (!plugin_has_port(model->sound.plugin, id) || !model_note(model, id, value))
    return;
  model->link.set_control(model->link.context, id, model->values[id]);
  model->by_hand = true;
  if (id != PORT_ENABLED) // Bypass is for comparing, and no edit.
    history_note_value(&model->history, id, before);
}

void model_touch(const Model *model, PortId id, bool held) {
  model->link.touch(model->link.context, id, held);
}

void model_set(Model *model, PortId id, float value) {
  model_touch(model, id, true);
  model_move(model, id, value);
  model_touch(model, id, false);
}

void model_put(Model *model, PortId id, float value) {
  if (!model_note(model, id, value))
    return;
  model->by_hand = true;
  model_touch(model, id, true);
  model->link.set_control(model->link.context, id, model->values[id]);
  model_touch(model, id, false);
}

void model_name(Model *model, unsigned layer, const LayerFiles *files) {
  const LayerFiles asked = *files;
  model->choosing = false;
  model->named[layer] = asked;
  for (uint32_t i = 0; i < (layer == 0 ? PINFOLD_PLAYER_FILES : 1); i++)
    if (i == 0 || *asked.files[i])
      model->link.set_file(model->link.context, layer, i, asked.files[i]);
}

void model_note_load(Model *model, unsigned layer, const LayerFiles *before) {
  if (!same_layer_files(before, &model->named[layer]))
    history_note_files(&model->history, layer, before);
}

void model_load(Model *model, unsigned layer, const char *const *paths, size_t count) {
  LayerFiles files = {0};
  for (size_t i = 0; i < count && i < PINFOLD_PLAYER_FILES; i++)
    snprintf(files.files[i], PATH_MAX, "%s", paths[i]);
  if (!same_layer_files(&files, &model->named[layer]))
    history_note_files(&model->history, layer, &model->named[layer]);
  model_name(model, layer, &files);
}

bool model_open_dialog(Model *model, unsigned layer) {
  model->choosing = true;
  return model->link.open_dialog && model->link.open_dialog(model->link.context, layer);
}

/// False where that changed nothing, as after a load that failed.
static bool swap(Model *model, Step *step) {
  bool changed = false;
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    if (!step->layers[layer] || same_layer_files(step->layers[layer], &model->named[layer]))
      continue;
    const LayerFiles present = model->named[layer];
    model_name(model, layer, step->layers[layer]);
    *step->layers[layer] = present;
    changed = true;
  }
  for (PortId id = 0; id < PORT_COUNT; id++) {
    const float present = model->values[id];
    if (!step->has[id] || step->values[id] == present)
      continue;
    model_put(model, id, step->values[id]);
    step->values[id] = present;
    changed = true;
  }
  return changed;
}

void model_undo(Model *model, bool back) {
  history_end_step(&model->history, model->values, false, 0);
  for (Step *step; (step = history_move(&model->history, back)) && !swap(model, step);)
    continue;
}

void model_step(Model *model, int steps) {
  model->steps_owed += steps;
  model->choosing = true;
}

void model_listen(Model *model) {
  model->listen_owed = true;
}

static PortId next_trigger(Model *model) {
  if (model->steps_owed) {
    const int step = model->steps_owed > 0 ? 1 : -1;
    model->steps_owed -= step;
    return step > 0 ? PORT_NEXT : PORT_PREVIOUS;
  }
  if (model->recentre_owed) {
    model->recentre_owed = false;
    return PORT_RECENTRE;
  }
  const bool owed = model->listen_owed;
  model->listen_owed = false;
  return owed ? PORT_LISTEN : PORT_COUNT;
}

void model_tick(Model *model, double now) {
  if (now < model->trigger_free_at)
    return;
  const PortId lowered = model->raised;
  model->raised = lowered == PORT_COUNT ? next_trigger(model) : PORT_COUNT;
  if (lowered == model->raised)
    return;
  model->link.set_control(model->link.context, lowered == PORT_COUNT ? model->raised : lowered,
                          lowered == PORT_COUNT ? 1.0F : 0.0F);
  // The plugin sees a control once a block, so each edge must stand for longer than that.
  const uint32_t rate = model->sound.sources.rate;
  model->trigger_free_at = now + fmax(0.06, rate ? 2.0 * model->block / rate : 0);
}
