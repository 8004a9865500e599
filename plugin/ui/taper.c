// SPDX-License-Identifier: ISC
#include "taper.h"

#include "box.h"

#include <string.h>

/// The share of a logarithmic knob that its stop for 0 takes.
#define STOP 0.02
/// A bare number under this, typed for the reverb time, is seconds.
#define SHORTEST_REVERB_MS 50

typedef struct {
  double lowest;    ///< Above 0, where the scale is logarithmic and has a stop for 0.
  bool no_limit;    ///< 0 lifts a limit, so its stop is at the top.
  const char *word; ///< For the lowest value of the port.
} Taper;

static const Taper tapers[PORT_COUNT] = {
    [PORT_DRY] = {.word = "Off"},
    [PORT_WET] = {.word = "Off"},
    [PORT_PREDELAY] = {.lowest = 0.5},
    [PORT_START] = {.lowest = 0.1},
    [PORT_LENGTH] = {2, true, "All"},
    [PORT_FADE_IN] = {0.5, false, "Off"},
    [PORT_FADE_OUT] = {0.5, false, "Off"},
    [PORT_DECAY] = {20, true, "Off"},
    [PORT_LOW_CUT] = {10, false, "Off"},
    [PORT_HIGH_CUT] = {200, true, "Off"},
    [PORT_SLACK] = {0.5, false, "Auto"},
    [PORT_REVERB_TIME] = {100, false, "As file"},
    [PORT_TRACKER_PORT] = {.word = "Usual"},
    [PORT_FILTER_LATENCY] = {.lowest = 1},
};

static bool is_of_layer(PortId id, PinfoldLayerControl control) {
  return id >= PORT_FIRST_LAYER && id < PORT_END_OF_LAYERS &&
         (id - PORT_FIRST_LAYER) % (PORT_OF_LAYER(1, 0) - PORT_FIRST_LAYER) == control;
}

/// Of the reverb time in a band, which the port has as per cent more.
static bool is_ratio(PortId id) {
  return id == PORT_REVERB_LOWS || id == PORT_REVERB_HIGHS;
}

/// Whether it is logarithmic from end to end.
static bool has_no_stop(const PortInfo *port) {
  return port->logarithmic && port->minimum > 0;
}

/// What a linear knob has at twelve o'clock.
static double middle_of(PortId id, const PortInfo *port) {
  return port->minimum < 0 && !tapers[id].word ? 0 : (port->minimum + port->maximum) / 2;
}

/// A layer's delay counts in frames near the middle, and a level in tenths of a dB.
static double bend_of(PortId id) {
  return is_of_layer(id, PINFOLD_LAYER_DELAY) ? 3 : is_of_layer(id, PINFOLD_LAYER_GAIN) ? 1.5 : 1;
}

double control_position(PortId id, float value) {
  const PortInfo port = port_info(id);
  const double lowest = tapers[id].lowest;
  const double middle = middle_of(id, &port);
  if (has_no_stop(&port))
    return logf(value / port.minimum) / logf(port.maximum / port.minimum);
  if (lowest == 0) {
    const double share =
        (value - middle) / ((value < middle ? port.minimum : port.maximum) - middle);
    return 0.5 + copysign(0.5 * pow(share, 1 / bend_of(id)), value - middle);
  }
  if (value <= 0)
    return tapers[id].no_limit;
  const double along = (1 - STOP) * clamp(log(value / lowest) / log(port.maximum / lowest), 0, 1);
  return tapers[id].no_limit ? along : along + STOP;
}

static float rounded(PortId id, double value, double quantum) {
  return port_value(id, (float)(quantum * round(value / quantum)) + 0.0F);
}

float control_value(PortId id, double position, bool fine) {
  const PortInfo port = port_info(id);
  const bool stops = !has_no_stop(&port);
  const double lowest = stops ? tapers[id].lowest : port.minimum;
  if (lowest == 0) {
    const double quantum = is_of_layer(id, PINFOLD_LAYER_DELAY) ? 0.001
                           : fine || !strcmp(port.unit, "dB")   ? 0.1
                                                                : 1;
    const double middle = middle_of(id, &port), end = position < 0.5 ? port.minimum : port.maximum;
    return rounded(id, middle + pow(fabs(2 * position - 1), bend_of(id)) * (end - middle), quantum);
  }
  if (stops && (tapers[id].no_limit ? position > 1 - STOP / 4 : position < STOP / 4))
    return 0;
  const double along =
      !stops ? position : (tapers[id].no_limit ? position : position - STOP) / (1 - STOP);
  const double value = lowest * pow(port.maximum / lowest, clamp(along, 0, 1));
  return rounded(id, value, pow(10, floor(log10(value)) - (fine ? 3 : 2)));
}

float control_step(PortId id, float value, int steps, bool fine) {
  const PortInfo port = port_info(id);
  if (port.kind != PORT_KIND_NUMBER)
    return port_value(id, value + (float)steps);
  if (is_of_layer(id, PINFOLD_LAYER_DELAY))
    return rounded(id, value + (fine ? 0.001 : 0.01) * steps, 0.001);
  if (tapers[id].lowest == 0 && !has_no_stop(&port)) {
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
  if (!strcmp(port.unit, "deg"))
    return words("%s°", text_from_quantity(value, "").text);
  if (is_ratio(id))
    return words("×%.2f", 1 + value / 100);
  if (is_of_layer(id, PINFOLD_LAYER_PAN))
    return fabsf(value) < 0.5F ? words("C") : words("%c %.0f", value < 0 ? 'L' : 'R', fabsf(value));
  if (is_of_layer(id, PINFOLD_LAYER_DELAY) && fabsf(value) >= 0.0005F)
    return words("%s%.*f ms", value < 0 ? "−" : "+", fabsf(value) < 9.9995F ? 3 : 2, fabsf(value));
  if (has_no_stop(&port) && !*port.unit)
    return words("%.2f", value);
  return words("%s%s", port.minimum < 0 && value >= 0.05F ? "+" : "",
               text_from_quantity(value, port.unit).text);
}

/// Such as "×1.5" or "1.5", where "50 %" is the port's own unit.
static bool parse_ratio(const char *text, double *percent) {
  text += ascii_starts(text, "×") ? strlen("×") : ascii_starts(text, "x");
  const bool read = text_to_quantity(text, "x", percent);
  *percent = 100 * (*percent - 1);
  return read;
}

/// Such as "L 30", "R30" or "C".
static bool parse_side(const char *text, double *percent) {
  const char side = ascii_lower(*text);
  *percent = side == 'c' ? 0 : 100;
  if (!side || !strchr("lcr", side) ||
      (text[1] && (side == 'c' || !text_to_quantity(text + 1, "%", percent))))
    return false;
  *percent *= side == 'l' ? -1 : 1;
  return true;
}

bool control_parse(PortId id, const char *text, float *value) {
  const PortInfo port = port_info(id);
  double number = port.minimum;
  const bool lowest =
      tapers[id].word && (ascii_equal(text, tapers[id].word) || ascii_equal(text, "off"));
  if (!lowest && !(is_ratio(id) && parse_ratio(text, &number)) &&
      !(is_of_layer(id, PINFOLD_LAYER_PAN) && parse_side(text, &number)) &&
      !text_to_quantity(text, port.unit, &number))
    return false;
  if (id == PORT_REVERB_TIME && number < SHORTEST_REVERB_MS && !strchr(text, 'm') &&
      !strchr(text, 's'))
    number *= 1000;
  *value = port_value(id, (float)clamp(number, port.minimum, port.maximum));
  return true;
}
