// SPDX-License-Identifier: ISC
#include "ir/shaping/parameters.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/quantity.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  size_t offset;
  PinfoldParameter parameter;
} Field;

static const char *const normalisations[] = {"off", "energy", "peak", "loudness", "output"};

#define AT(field) offsetof(PinfoldShaping, field)
#define LINEAR(low, high, usual) PINFOLD_PARAMETER_NUMBER, low, high, usual, false, NULL
#define LOGARITHMIC(high, usual) PINFOLD_PARAMETER_NUMBER, 0, high, usual, true, NULL
#define TOGGLE PINFOLD_PARAMETER_TOGGLE, 0, 1, 1, false, NULL

static const Field fields[PINFOLD_SHAPE_COUNT] = {
    {AT(gain_db), {"gain", "gain", "Gain", "dB", "Gain, after normalising", LINEAR(-60, 60, 24)}},
    {AT(normalise),
     {"normalise", "normalise", "Normalise", "",
      "Level by loudness, to compare IRs, or by output, against clipping", PINFOLD_PARAMETER_CHOICE,
      0, 4, 4, false, normalisations}},
    {AT(predelay_ms),
     {"predelay", "predelay", "Predelay", "ms", "Delay before the response",
      LOGARITHMIC(10000, 500)}},
    {AT(trim), {"trim", "trim", "Trim", "", "Cut the silence at the start", TOGGLE}},
    {AT(start_ms),
     {"start", "start", "Start", "ms", "Cut this much from the start", LOGARITHMIC(600000, 10000)}},
    {AT(length_ms),
     {"length", "length", "Length", "ms", "Keep at most this much", LOGARITHMIC(600000, 30000)}},
    {AT(fade_in_ms),
     {"fade-in", "fade_in", "Fade in", "ms", "Fade over the start", LOGARITHMIC(600000, 10000)}},
    {AT(fade_out_ms),
     {"fade-out", "fade_out", "Fade out", "ms", "Fade over the end", LOGARITHMIC(600000, 30000)}},
    {AT(decay_ms),
     {"decay", "decay", "Decay", "ms", "An envelope that falls by 60 dB in this time",
      LOGARITHMIC(600000, 30000)}},
    {AT(reverse), {"reverse", "reverse", "Reverse", "", "Play the response backwards", TOGGLE}},
    {AT(stretch_percent),
     {"stretch", "stretch", "Stretch", "%", "Longer and lower, or shorter and higher",
      LINEAR(-75, 300, 100)}},
    {AT(low_cut_hz),
     {"low-cut", "low_cut", "Low cut", "Hz", "High-pass filter, 12 dB an octave",
      LOGARITHMIC(20000, 2000)}},
    {AT(high_cut_hz),
     {"high-cut", "high_cut", "High cut", "Hz", "Low-pass filter, 12 dB an octave",
      LOGARITHMIC(24000, 20000)}},
    {AT(width_percent),
     {"width", "width", "Width", "%", "Change of stereo width; -100 is mono",
      LINEAR(-100, 100, 100)}},
    {AT(onset),
     {"onset", "onset", "Onset", "", "Start at the direct sound, even behind noise", TOGGLE}},
    {AT(reverb_time_ms),
     {"reverb-time", "reverb_time", "Reverb time", "ms",
      "The time that the reverb takes to fall by 60 dB", LOGARITHMIC(60000, 20000)}},
    {AT(reverb_lows_percent),
     {"reverb-lows", "reverb_lows", "Low reverb time", "%", "Longer or shorter reverb below 250 Hz",
      LINEAR(-75, 300, 200)}},
    {AT(reverb_highs_percent),
     {"reverb-highs", "reverb_highs", "High reverb time", "%",
      "Longer or shorter reverb above 4 kHz", LINEAR(-75, 300, 200)}},
};

const PinfoldParameter *pinfold_shaping_parameter(PinfoldShapeId id) {
  return (unsigned)id < COUNT_OF(fields) ? &fields[id].parameter : NULL;
}

float pinfold_shaping_get(const PinfoldShaping *shaping, PinfoldShapeId id) {
  if ((unsigned)id >= COUNT_OF(fields))
    return 0;
  const void *field = (const char *)shaping + fields[id].offset;
  if (fields[id].parameter.kind == PINFOLD_PARAMETER_TOGGLE)
    return *(const bool *)field ? 1 : 0;
  if (fields[id].parameter.kind == PINFOLD_PARAMETER_CHOICE)
    return (float)*(const PinfoldNormalise *)field;
  return *(const float *)field;
}

void pinfold_shaping_set(PinfoldShaping *shaping, PinfoldShapeId id, float value) {
  const PinfoldParameter *parameter = pinfold_shaping_parameter(id);
  if (!parameter)
    return;
  value = isnan(value) ? 0 : fminf(fmaxf(value, parameter->minimum), parameter->maximum);
  void *field = (char *)shaping + fields[id].offset;
  if (parameter->kind == PINFOLD_PARAMETER_TOGGLE)
    *(bool *)field = value > 0;
  else if (parameter->kind == PINFOLD_PARAMETER_CHOICE)
    *(PinfoldNormalise *)field = (PinfoldNormalise)lroundf(value);
  else
    *(float *)field = value;
}

static PinfoldStatus check_range(const PinfoldParameter *parameter, double value,
                                 PinfoldError *why) {
  if ((float)value >= parameter->minimum && (float)value <= parameter->maximum)
    return PINFOLD_OK;
  return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s takes %g to %g%s%s, not %g", parameter->name,
              parameter->minimum, parameter->maximum, parameter->unit[0] ? " " : "",
              parameter->unit, value);
}

PinfoldStatus shaping_check(const PinfoldShaping *shaping, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (unsigned id = 0; !status && id < COUNT_OF(fields); id++)
    status = check_range(&fields[id].parameter, pinfold_shaping_get(shaping, id), why);
  return status;
}

static bool read_value(const PinfoldParameter *parameter, const char *text, double *value) {
  *value = parameter->kind == PINFOLD_PARAMETER_TOGGLE && ascii_equal(text, "on");
  if (*value != 0 || ascii_equal(text, "off"))
    return true;
  for (unsigned i = 0; parameter->choices && (float)i <= parameter->maximum; i++) {
    *value = i;
    if (ascii_equal(text, parameter->choices[i]))
      return true;
  }
  return quantity_parse(text, parameter->unit, value) &&
         (parameter->kind == PINFOLD_PARAMETER_NUMBER || *value == round(*value));
}

static PinfoldStatus refuse(const PinfoldParameter *parameter, const char *text,
                            PinfoldError *why) {
  char wanted[160] = "on or off";
  if (parameter->kind == PINFOLD_PARAMETER_NUMBER)
    (void)snprintf(wanted, sizeof wanted, "a number%s%s", parameter->unit[0] ? " of " : "",
                   parameter->unit);
  const size_t last = (size_t)parameter->maximum;
  for (size_t i = 0, used = 0; parameter->choices && i <= last && used < sizeof wanted; i++)
    used += (size_t)snprintf(wanted + used, sizeof wanted - used, "%s%s",
                             i == 0     ? ""
                             : i < last ? ", "
                                        : " or ",
                             parameter->choices[i]);
  return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s takes %s, not '%s'", parameter->name, wanted, text);
}

PinfoldStatus parameter_parse(const PinfoldParameter *parameter, const char *text, float *value,
                              PinfoldError *why) {
  double read;
  if (!read_value(parameter, text, &read))
    return refuse(parameter, text, why);
  const PinfoldStatus status = check_range(parameter, read, why);
  if (!status)
    *value = (float)read;
  return status;
}

PinfoldStatus pinfold_shaping_parse(PinfoldShaping *shaping, PinfoldShapeId id, const char *text,
                                    PinfoldError *why) {
  const PinfoldParameter *parameter = pinfold_shaping_parameter(id);
  if (!parameter)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no such shaping parameter");
  float value = 0;
  const PinfoldStatus status = parameter_parse(parameter, text, &value, why);
  if (!status)
    pinfold_shaping_set(shaping, id, value);
  return status;
}
