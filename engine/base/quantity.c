// SPDX-License-Identifier: ISC
#include "base/quantity.h"

#include "base/ascii.h"
#include "base/numbers.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

double quantity_number(const char *text, const char **end) {
  // The C locale is a constant of the C library, so this neither allocates nor fails.
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  char *stop;
  const double value = strtod_l(text, &stop, plain);
  freelocale(plain);
  *end = stop;
  return value;
}

/// What a number of `unit` is multiplied by when `suffix` follows it; NaN for another unit.
static double factor_of(const char *suffix, const char *unit) {
  static const struct {
    const char *unit, *suffix;
    double factor;
  } multiples[] = {{"ms", "s", 1000}, {"Hz", "k", 1000}, {"Hz", "kHz", 1000},
                   {"MB", "M", 1},    {"MB", "G", 1024}, {"MB", "GB", 1024}};
  if (!*suffix || ascii_equal(suffix, unit))
    return 1;
  for (size_t i = 0; i < COUNT_OF(multiples); i++)
    if (ascii_equal(unit, multiples[i].unit) && ascii_equal(suffix, multiples[i].suffix))
      return multiples[i].factor;
  return NAN;
}

bool quantity_parse(const char *text, const char *unit, double *value) {
  const char *end;
  const double number = quantity_number(text, &end);
  *value = number * factor_of(end + strspn(end, " \t\v\f"), unit);
  return end != text && !isnan(*value);
}
