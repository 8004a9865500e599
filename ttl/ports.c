// SPDX-License-Identifier: ISC
#include "ports.h"

#include "protocol.h"

#include <pinfold/devices.h>

#include <math.h>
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
};

static const char *const layouts[] = {"Auto",   "Parallel", "Spread", "True stereo",
                                      "Matrix", "HeSuVi",   "Packed"};
static const char *const backends[] = {"Auto", "CPU", "GPU, resident", "GPU, cuFFT"};
static const char *const timings[] = {"Auto", "Direct", "Hybrid", "Pipelined"};
static const char *const statuses[] = {"No IR", "Loading", "Ready", "Load failed",
                                       "No GPU: on the CPU"};

#define RANGE(low, high) .minimum = (low), .maximum = (high)
#define TOGGLE .kind = PORT_KIND_TOGGLE, RANGE(0, 1)
#define TRIGGER .kind = PORT_KIND_TRIGGER, RANGE(0, 1)
#define INTEGER(high) .kind = PORT_KIND_INTEGER, RANGE(0, high)
#define CHOICE(labels, last) .kind = PORT_KIND_CHOICE, .choices = (labels), RANGE(0, last)

// The shaping ports come from the library's own table.
static const PortInfo ports[PORT_COUNT] = {
    [PORT_CONTROL] = {"control", "Control", "Messages to the plugin", "", .kind = PORT_KIND_ATOM},
    [PORT_NOTIFY] = {"notify", "Notify", "Messages from the plugin", "", .kind = PORT_KIND_ATOM,
                     .output = true},
    [PORT_ENABLED] = {"enabled", "Enabled", "Off fades to the dry signal", "", TOGGLE,
                      .initial = 1},
    [PORT_DRY] = {"dry", "Dry", "The level of the input; the lowest is off", "dB",
                  RANGE(LEVEL_OFF_DB, 20), .initial = LEVEL_OFF_DB},
    [PORT_WET] = {"wet", "Wet", "The level of the convolved signal; the lowest is off", "dB",
                  RANGE(LEVEL_OFF_DB, 20)},
    [PORT_PREVIOUS] = {"previous", "Previous IR", "Loads the previous file in the folder", "",
                       TRIGGER},
    [PORT_NEXT] = {"next", "Next IR", "Loads the next file in the folder", "", TRIGGER},
    [PORT_LAYOUT] = {"layout", "Layout", "How the file's channels become paths", "",
                     CHOICE(layouts, PINFOLD_LAYOUT_PACKED)},
    [PORT_USE_BACKEND] = {"use_backend", "Back end", "What should compute the convolution", "",
                          CHOICE(backends, PINFOLD_BACKEND_CUFFT)},
    [PORT_TIMING] = {"timing", "Timing", "How the callback and the GPU share the work", "",
                     CHOICE(timings, PINFOLD_TIMING_PIPELINED)},
    [PORT_SLACK] = {"slack", "Slack", "How long the GPU may take; 0 is automatic", "ms",
                    RANGE(0, 100)},
    [PORT_DEVICE] = {"device", "GPU", "Which GPU, where there are several", "",
                     INTEGER(PINFOLD_MAX_DEVICES - 1)},
    [PORT_FREEWHEEL] = {"freewheel", "Freewheel", "Set by the host during an export", "", TOGGLE},
    [PORT_LATENCY] = {"latency", "Latency", "The delay that the plugin adds", "frames",
                      INTEGER(131072), .output = true},
    [PORT_MISSES] = {"misses", "Missed deadlines", "Blocks whose output lacked a late part", "",
                     INTEGER(1000000), .output = true},
    [PORT_BACKEND] = {"backend", "Back end in use", "What computes the convolution", "",
                      CHOICE(backends + 1, 2), .output = true},
    [PORT_CLIPPING] = {"clipping", "Clipping", "The output went above full scale", "", TOGGLE,
                       .output = true},
    [PORT_STATUS] = {"status", "Status", "The state of the impulse response", "",
                     CHOICE(statuses, STATUS_FALLBACK), .output = true},
    [PORT_LEVEL_IN] = {"level_in", "Input level", "The peak of all inputs", "dB",
                       RANGE(LEVEL_OFF_DB, 20), .initial = LEVEL_OFF_DB, .output = true},
    [PORT_LEVEL_OUT] = {"level_out", "Output level", "The peak of all outputs", "dB",
                        RANGE(LEVEL_OFF_DB, 20), .initial = LEVEL_OFF_DB, .output = true},
    [PORT_CALL_TIME] = {"call_time", "Callback time", "The longest recent call", "us",
                        RANGE(0, 100000), .output = true},
    [PORT_LOAD] = {"load", "Load", "The most that a recent call took of its deadline", "%",
                   RANGE(0, 200), .output = true},
    [PORT_STAND_INS] = {"stand_ins", "Stand-ins", "Blocks in which the CPU stood in for a late GPU",
                        "", INTEGER(1000000), .output = true, .since = 4},
};

const PluginInfo *plugin_find(const char *uri) {
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++)
    if (strcmp(plugin_table[i].uri, uri) == 0)
      return &plugin_table[i];
  return NULL;
}

PortInfo port_info(PortId id) {
  if (id < PORT_GAIN || id > PORT_WIDTH)
    return ports[id];
  static const PortKind kinds[] = {[PINFOLD_PARAMETER_NUMBER] = PORT_KIND_NUMBER,
                                   [PINFOLD_PARAMETER_TOGGLE] = PORT_KIND_TOGGLE,
                                   [PINFOLD_PARAMETER_CHOICE] = PORT_KIND_CHOICE};
  const PinfoldParameter *shape = pinfold_shaping_parameter((PinfoldShapeId)(id - PORT_GAIN));
  return (PortInfo){shape->symbol,
                    shape->label,
                    shape->help,
                    shape->unit,
                    .kind = kinds[shape->kind],
                    .choices = shape->choices,
                    RANGE(shape->minimum, shape->usual_maximum)};
}

float port_value(PortId id, float value) {
  const PortInfo port = port_info(id);
  if (isnan(value))
    return port.initial;
  if (port.kind == PORT_KIND_TOGGLE || port.kind == PORT_KIND_TRIGGER)
    return value > 0 ? 1.0F : 0.0F;
  const float held = fminf(fmaxf(value, port.minimum), port.maximum);
  return port.kind == PORT_KIND_NUMBER ? held : roundf(held);
}

float port_gain(PortId id, float value) {
  const float level = port_value(id, value);
  return level <= LEVEL_OFF_DB ? 0.0F : powf(10.0F, level / 20.0F);
}

PinfoldControls port_controls(const float values[PORT_COUNT]) {
  PinfoldControls controls = {
      .layout = (PinfoldLayout)port_value(PORT_LAYOUT, values[PORT_LAYOUT]),
      .backend = (PinfoldBackend)port_value(PORT_USE_BACKEND, values[PORT_USE_BACKEND]),
      .timing = (PinfoldTiming)port_value(PORT_TIMING, values[PORT_TIMING]),
      .slack_ms = port_value(PORT_SLACK, values[PORT_SLACK]),
      .device = (uint32_t)port_value(PORT_DEVICE, values[PORT_DEVICE]),
  };
  for (PortId id = PORT_GAIN; id <= PORT_WIDTH; id++)
    pinfold_shaping_set(&controls.shaping, (PinfoldShapeId)(id - PORT_GAIN),
                        port_value(id, values[id]));
  return controls;
}

AudioPortInfo audio_port_info(const PluginInfo *plugin, uint32_t index) {
  // In the order of WAV files, as the loader takes 7.1.
  static const struct {
    const char *symbol, *name, *role;
  } speakers[] = {{"l", "left", "left"},           {"r", "right", "right"},
                  {"c", "centre", "center"},       {"lfe", "LFE", "lowFrequencyEffects"},
                  {"rl", "rear left", "rearLeft"}, {"rr", "rear right", "rearRight"},
                  {"sl", "side left", "sideLeft"}, {"sr", "side right", "sideRight"}};
  const bool input = index < plugin->inputs;
  const uint32_t channel = input ? index : index - plugin->inputs;
  const char *symbol = input ? "in" : "out";
  const char *name = input ? "In" : "Out";
  AudioPortInfo port = {.role = NULL};
  if ((input ? plugin->inputs : plugin->outputs) == 1) {
    (void)snprintf(port.symbol, sizeof port.symbol, "%s", symbol);
    (void)snprintf(port.name, sizeof port.name, "%s", name);
    port.role = "center";
  } else if (plugin->outputs == 2) {
    (void)snprintf(port.symbol, sizeof port.symbol, "%s_%s", symbol, speakers[channel].symbol);
    (void)snprintf(port.name, sizeof port.name, "%s %s", name, speakers[channel].name);
    port.role = speakers[channel].role;
  } else {
    (void)snprintf(port.symbol, sizeof port.symbol, "%s_%u", symbol, channel + 1);
    (void)snprintf(port.name, sizeof port.name, "%s %u", name, channel + 1);
  }
  return port;
}
