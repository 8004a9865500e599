// SPDX-License-Identifier: ISC
// The plugins and their audio ports.
#include "base/numbers.h"
#include "common/ports.h"
#include "common/protocol.h"

#include <stdio.h>
#include <string.h>

const PluginInfo plugin_table[PLUGIN_COUNT] = {
    {PINFOLD_URN "mono", "Pinfold Mono", "Convolves one channel: a cabinet, a filter or a room.", 1,
     1, "pinfold_mono"},
    {PINFOLD_URN "mono-to-stereo", "Pinfold Mono to Stereo",
     "Puts one channel into a stereo room or cabinet.", 1, 2, NULL},
    {PINFOLD_URN "stereo", "Pinfold Stereo",
     "Convolves two channels with a mono, stereo or true-stereo impulse response.", 2, 2,
     "pinfold_stereo"},
    {PINFOLD_URN "headphones", "Pinfold Headphones",
     "Takes 7.1 to two ears through a HeSuVi or SOFA file.", 8, 2, "pinfold_headphones"},
    {PINFOLD_URN "matrix8", "Pinfold Matrix 8", "A convolution matrix of 8 by 8.", 8, 8, NULL},
    {PINFOLD_URN "matrix16", "Pinfold Matrix 16", "A convolution matrix of 16 by 16.", 16, 16,
     NULL},
    {PINFOLD_URN "matrix64", "Pinfold Matrix 64", "A convolution matrix of 64 by 64.", 64, 64,
     NULL},
    {PINFOLD_URN "binaural", "Pinfold Binaural",
     "Takes 16 sources that can move, or 7.1.4, to two ears through a SOFA file.", PLUGIN_SOURCES,
     2, NULL},
};

const PluginInfo *plugin_find(const char *uri) {
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++)
    if (strcmp(plugin_table[i].uri, uri) == 0)
      return &plugin_table[i];
  return NULL;
}

AudioPortInfo audio_port_info(const PluginInfo *plugin, uint32_t index) {
  // In the order of WAV files, as the loader takes 7.1 and 7.1.4.
  static const struct {
    const char *symbol, *name, *role;
  } speakers[] = {{"l", "left", "left"},           {"r", "right", "right"},
                  {"c", "centre", "center"},       {"lfe", "LFE", "lowFrequencyEffects"},
                  {"rl", "rear left", "rearLeft"}, {"rr", "rear right", "rearRight"},
                  {"sl", "side left", "sideLeft"}, {"sr", "side right", "sideRight"},
                  {"tfl", "top front left", NULL}, {"tfr", "top front right", NULL},
                  {"trl", "top rear left", NULL},  {"trr", "top rear right", NULL}};
  const bool input = index < plugin->inputs;
  const uint32_t channel = input ? index : index - plugin->inputs;
  const char *symbol = input ? "in" : "out";
  const char *name = input ? "In" : "Out";
  AudioPortInfo port = {.role = NULL};
  if ((input ? plugin->inputs : plugin->outputs) == 1) {
    (void)snprintf(port.symbol, sizeof port.symbol, "%s", symbol);
    (void)snprintf(port.name, sizeof port.name, "%s", name);
    port.role = "center";
  } else if (plugin->outputs == 2 && (!input || plugin->inputs <= COUNT_OF(speakers))) {
    (void)snprintf(port.symbol, sizeof port.symbol, "%s_%s", symbol, speakers[channel].symbol);
    (void)snprintf(port.name, sizeof port.name, "%s %s", name, speakers[channel].name);
    port.role = speakers[channel].role;
  } else {
    (void)snprintf(port.symbol, sizeof port.symbol, "%s_%u", symbol, channel + 1);
    (void)snprintf(port.name, sizeof port.name, "%s %u", name, channel + 1);
  }
  return port;
}
