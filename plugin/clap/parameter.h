// SPDX-License-Identifier: ISC
// Which ports are parameters, and how their values differ. [any thread]
#ifndef PINFOLD_CLAP_PARAMETER_H
#define PINFOLD_CLAP_PARAMETER_H

#include "common/ports.h"

/// Meters are left out, as a host would record each reading. CLAP has its own ways for the rest.
static inline bool is_parameter(const PluginInfo *plugin, uint32_t id) {
  if (id < PORT_ENABLED || id >= PORT_COUNT || id == PORT_FREEWHEEL || id == PORT_LATENCY ||
      !plugin_has_port(plugin, (PortId)id))
    return false;
  const PortInfo port = port_info((PortId)id);
  return !port.output || port.kind != PORT_KIND_NUMBER;
}

/// From a port's value to its parameter's, or back: CLAP has a bypass where LV2 has "enabled".
static inline float other_sense(PortId id, float value) {
  return id == PORT_ENABLED ? 1 - value : value;
}

#endif
