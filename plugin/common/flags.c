// SPDX-License-Identifier: ISC
#include "common/flags.h"

#include "base/ascii.h"
#include "base/quantity.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const char *unit_name(const char *unit) {
  return !*unit ? "N" : *unit == '%' ? "PERCENT" : unit;
}

static const char *choice_of(const Flag *flag, unsigned index) {
  const PinfoldParameter *parameter = flag->parameter;
  if (flag->choice)
    return flag->choice(index);
  const bool listed = parameter && parameter->choices && (float)index <= parameter->maximum;
  return listed ? parameter->choices[index] : NULL;
}

FlagValue flag_value(const Flag *flag) {
  FlagValue value = {""};
  (void)snprintf(value.name, sizeof value.name, "%s", flag->value ? flag->value : "");
  if (flag->parameter && flag->parameter->kind == PINFOLD_PARAMETER_NUMBER) {
    const char *unit = unit_name(flag->parameter->unit);
    for (size_t i = 0; unit[i]; i++)
      value.name[i] = ascii_upper(unit[i]);
  }
  for (unsigned i = 0; choice_of(flag, i); i++) {
    const size_t used = strlen(value.name);
    (void)snprintf(value.name + used, sizeof value.name - used, "%s%s", i ? "|" : "",
                   choice_of(flag, i));
  }
  return value;
}

bool flag_error(PinfoldError *why, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(why->message, sizeof why->message, format, arguments);
  va_end(arguments);
  return false;
}

bool flag_switch(const Flag *flag, const char *text, PinfoldError *why) {
  (void)text;
  (void)why;
  *(bool *)flag->target = true;
  return true;
}

bool flag_text(const Flag *flag, const char *text, PinfoldError *why) {
  *(const char **)flag->target = text;
  return *text || flag_error(why, "the value is empty");
}

/// The name of a flag's value is its unit, which may follow the number.
static bool read_in_range(const Flag *flag, const char *text, double *value) {
  return quantity_parse(text, flag->value, value) && *value >= flag->minimum &&
         *value <= flag->maximum;
}

bool flag_count(const Flag *flag, const char *text, PinfoldError *why) {
  double value;
  if (!read_in_range(flag, text, &value) || value != round(value))
    return flag_error(why, "'%s' is not a whole number from %.0f to %.0f", text, flag->minimum,
                      flag->maximum);
  *(uint32_t *)flag->target = (uint32_t)value;
  return true;
}

bool flag_number(const Flag *flag, const char *text, PinfoldError *why) {
  double value;
  if (!read_in_range(flag, text, &value))
    return flag_error(why, "'%s' is not a number from %g to %g", text, flag->minimum,
                      flag->maximum);
  *(float *)flag->target = (float)value;
  return true;
}

bool flag_choice(const Flag *flag, const char *text, PinfoldError *why) {
  FlagValue choices = flag_value(flag);
  char *rest = choices.name;
  for (unsigned place = 0; rest; place++) {
    if (ascii_equal(text, strsep(&rest, "|"))) {
      *(unsigned *)flag->target = place;
      return true;
    }
  }
  return flag_error(why, "'%s' is not one of %s", text, flag_value(flag).name);
}
