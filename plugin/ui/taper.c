// SPDX-License-Identifier: ISC
#include "taper.h"

#include "box.h"

#include <string.h>

/// The share of a logarithmic knob that its stop for 0 takes.
#define STOP 0.02

static const struct {
  double lowest;    ///< Above 0, where the scale is logarithmic.
  bool no_limit;    ///< 0 lifts a limit, so its stop is at the top.
  const char *word; ///< For the lowest value of the port.
} tapers[PORT_COUNT] = {
    [PORT_DRY] = {.word = "Off"},          [PORT_WET] = {.word = "Off"},
    [PORT_PREDELAY] = {.lowest = 0.5},     [PORT_START] = {.lowest = 0.1},
    [PORT_LENGTH] = {2, true, "All"},      [PORT_FADE_IN] = {0.5, false, "Off"},
    [PORT_FADE_OUT] = {0.5, false, "Off"}, [PORT_DECAY] = {20, true, "Off"},
    [PORT_LOW_CUT] = {10, false, "Off"},   [PORT_HIGH_CUT] = {200, true, "Off"},
    [PORT_SLACK] = {0.5, false, "Auto"},
};

/// What a linear knob has at twelve o'clock.
static double middle_of(PortId id, const PortInfo *port) {
  return id == PORT_GAIN || id == PORT_STRETCH ? 0 : (port->minimum + port->maximum) / 2;
}

double control_position(PortId id, float value) {
  const PortInfo port = port_info(id);
  const double lowest = tapers[id].lowest;
  const double middle = middle_of(id, &port);
  if (lowest == 0)
    return 0.5 +
           0.5 * (value - middle) / fabs((value < middle ? port.minimum : port.maximum) - middle);
  if (value <= 0)
    return tapers[id].no_limit;
  const double along = (1 - STOP) * clamp(log(value / lowest) / log(port.maximum / lowest), 0, 1);
  return tapers[id].no_limit ? along : along + STOP;
}

float control_value(PortId id, double position, bool fine) {
  const PortInfo port = port_info(id);
  const double lowest = tapers[id].lowest;
  if (lowest == 0) {
    const double quantum = fine || !strcmp(port.unit, "dB") ? 0.1 : 1;
    const double middle = middle_of(id, &port), end = position < 0.5 ? port.minimum : port.maximum;
    const double value = middle + fabs(2 * position - 1) * (end - middle);
    return port_value(id, (float)(quantum * round(value / quantum)) + 0.0F);
  }
  if (tapers[id].no_limit ? position > 1 - STOP / 4 : position < STOP / 4)
    return 0;
  const double along = (tapers[id].no_limit ? position : position - STOP) / (1 - STOP);
  const double value = lowest * pow(port.maximum / lowest, clamp(along, 0, 1));
  const double quantum = pow(10, floor(log10(value)) - (fine ? 3 : 2));
  return port_value(id, (float)(quantum * round(value / quantum)));
}

float control_step(PortId id, float value, int steps, bool fine) {
  const PortInfo port = port_info(id);
  if (port.kind != PORT_KIND_NUMBER)
    return port_value(id, value + (float)steps);
  if (tapers[id].lowest == 0) {
    const double step = fine ? 0.1 : strcmp(port.unit, "dB") ? 2 : 0.5;
    return port_value(id, (float)(round(10 * (value + step * steps)) / 10) + 0.0F);
  }
  const double position = control_position(id, value);
  const float next = control_value(id, position + steps * (fine ? 0.001 : 0.01), fine);
  return next != value ? next : control_value(id, position + steps * STOP, fine); // Past the stop.
}

Words control_text(PortId id, float value) {
  const PortInfo port = port_info(id);
  if (port.kind == PORT_KIND_CHOICE) {
    Words label = words("%s", port_label(id, (unsigned)value));
    label.text[0] = ascii_upper(label.text[0]);
    return label;
  }
  if (tapers[id].word && value <= port.minimum)
    return words("%s", tapers[id].word);
  return words("%s%s", port.minimum < 0 && value >= 0.05F ? "+" : "",
               text_from_quantity(value, port.unit).text);
}

bool control_parse(PortId id, const char *text, float *value) {
  const PortInfo port = port_info(id);
  double number = port.minimum;
  const bool lowest =
      tapers[id].word && (ascii_equal(text, tapers[id].word) || ascii_equal(text, "off"));
  if (!lowest && !text_to_quantity(text, port.unit, &number))
    return false;
  *value = port_value(id, (float)clamp(number, port.minimum, port.maximum));
  return true;
}
