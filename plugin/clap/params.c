// SPDX-License-Identifier: ISC
// The table of ports as CLAP's parameters. [main thread]
#include "audio.h"
#include "base/ascii.h"
#include "base/quantity.h"
#include "extensions.h"
#include "parameter.h"

#include <math.h>
#include <stdio.h>

static uint32_t count(const clap_plugin_t *plugin) {
  uint32_t found = 0;
  for (PortId id = 0; id < PORT_COUNT; id++)
    found += is_parameter(instance_of(plugin)->info, id);
  return found;
}

static clap_param_info_flags flags_of(PortId id, const PortInfo *port) {
  clap_param_info_flags flags = port->output ? CLAP_PARAM_IS_READONLY : CLAP_PARAM_IS_AUTOMATABLE;
  if (port->kind != PORT_KIND_NUMBER)
    flags |= CLAP_PARAM_IS_STEPPED;
  return id == PORT_ENABLED ? flags | CLAP_PARAM_IS_BYPASS : flags;
}

static bool get_info(const clap_plugin_t *plugin, uint32_t index, clap_param_info_t *info) {
  for (PortId id = 0; id < PORT_COUNT; id++) {
    if (!is_parameter(instance_of(plugin)->info, id) || index-- > 0)
      continue;
    const PortInfo port = port_info(id);
    *info = (clap_param_info_t){.id = id,
                                .flags = flags_of(id, &port),
                                .min_value = port.minimum,
                                .max_value = port.maximum,
                                .default_value = other_sense(id, port.initial)};
    (void)snprintf(info->name, sizeof info->name, "%s", id == PORT_ENABLED ? "Bypass" : port.name);
    (void)snprintf(info->module, sizeof info->module, "%s", port_group_info(port.group).name);
    return true;
  }
  return false;
}

static bool get_value(const clap_plugin_t *plugin, clap_id id, double *value) {
  Instance *self = instance_of(plugin);
  if (!is_parameter(self->info, id))
    return false;
  *value = other_sense((PortId)id, atomic_load(&self->values[id]));
  return true;
}

/// NULL for a port that is a number.
static const char *word_for(PortId id, unsigned value) {
  const PortKind kind = port_info(id).kind;
  if (kind == PORT_KIND_TOGGLE || kind == PORT_KIND_TRIGGER)
    return value ? "On" : "Off";
  return kind == PORT_KIND_CHOICE ? port_label(id, value) : NULL;
}

static void use_points(char *text) {
  for (char *comma = text; (comma = strchr(comma, ','));)
    *comma = '.';
}

static bool value_to_text(const clap_plugin_t *plugin, clap_id id, double value, char *text,
                          uint32_t size) {
  if (!is_parameter(instance_of(plugin)->info, id) || size == 0)
    return false;
  const PortInfo port = port_info((PortId)id);
  const bool is_whole = port.kind != PORT_KIND_NUMBER;
  const float held = port_value((PortId)id, (float)(is_whole ? trunc(value) : value));
  const char *word = is_whole ? word_for((PortId)id, (unsigned)held) : NULL;
  if (word) {
    (void)snprintf(text, size, "%s", word);
    return true;
  }
  const float span = port.maximum - port.minimum;
  const int decimals = is_whole || span > 1000 ? 0 : span > 100 ? 1 : 2;
  (void)snprintf(text, size, "%.*f%s%s", decimals, (double)held, *port.unit ? " " : "", port.unit);
  use_points(text);
  return true;
}

static bool text_to_value(const clap_plugin_t *plugin, clap_id id, const char *text,
                          double *value) {
  if (!is_parameter(instance_of(plugin)->info, id))
    return false;
  const PortInfo port = port_info((PortId)id);
  for (unsigned choice = 0; (float)choice <= port.maximum && word_for((PortId)id, choice);
       choice++) {
    if (ascii_equal(text, word_for((PortId)id, choice))) {
      *value = choice;
      return true;
    }
  }
  char number[64];
  (void)snprintf(number, sizeof number, "%s", text);
  use_points(number);
  double read;
  if (!quantity_parse(number, port.unit, &read))
    return false;
  *value = port_value((PortId)id, (float)read);
  return true;
}

const clap_plugin_params_t params_extension = {count,         get_info,      get_value,
                                               value_to_text, text_to_value, audio_flush};
