// SPDX-License-Identifier: ISC
#include "ir/chains/section.h"

#include <math.h>

/// Polynomials in s, from the constant up, with s = i at the frequency that is mapped exactly.
typedef struct {
  double b[3], a[3];
} Analogue;

/// Of a shelf.
static double q_of_slope(double slope, double gain_db) {
  const double gain = pow(10, gain_db / 40);
  return 1 / sqrt((gain + 1 / gain) * (1 / slope - 1) + 2);
}

static Analogue first_order(SectionKind kind, double g) {
  switch (kind) {
  case SECTION_LOW_PASS:
    return (Analogue){{1}, {1, 1}};
  case SECTION_HIGH_PASS:
    return (Analogue){{0, 1}, {1, 1}};
  case SECTION_LOW_SHELF:
    return (Analogue){{g * g, g}, {1, g}};
  case SECTION_HIGH_SHELF:
    return (Analogue){{g, g * g}, {g, 1}};
  default:
    return (Analogue){{1, -1}, {1, 1}};
  }
}

/// `g` is the root of the gain, and `d` is 1 / Q.
static Analogue second_order(const Section *section, double g, double d, double rate) {
  const double shelf = sqrt(g) * d;
  switch (section->kind) {
  case SECTION_LOW_PASS:
    return (Analogue){{1}, {1, d, 1}};
  case SECTION_HIGH_PASS:
    return (Analogue){{0, 0, 1}, {1, d, 1}};
  case SECTION_ALL_PASS:
    return (Analogue){{1, -d, 1}, {1, d, 1}};
  case SECTION_LOW_SHELF:
    return (Analogue){{g * g, g * shelf, g}, {1, shelf, g}};
  case SECTION_HIGH_SHELF:
    return (Analogue){{g, g * shelf, g * g}, {g, shelf, 1}};
  case SECTION_BAND_PASS:
    return (Analogue){{0, d}, {1, d, 1}};
  case SECTION_NOTCH:
    return (Analogue){{1, 0, 1}, {1, d, 1}};
  case SECTION_PEAK:
    return (Analogue){{1, d * g, 1}, {1, d / g, 1}};
  case SECTION_MOVED_NOTCH: {
    const double zero = tan(M_PI * section->other_hz / rate) / tan(M_PI * section->hz / rate);
    return (Analogue){{zero * zero, 0, 1}, {1, d, 1}};
  }
  default: {
    const double from = 2 * section->hz / (section->hz + section->other_hz), to = 2 - from;
    return (Analogue){{from * from, from * d, 1}, {to * to, to / section->other_q, 1}};
  }
  }
}

static void map(const double s[3], double k, bool is_first_order, double z[3]) {
  z[0] = is_first_order ? s[0] * k + s[1] : (s[0] * k + s[1]) * k + s[2];
  z[1] = is_first_order ? s[0] * k - s[1] : 2 * (s[0] * k * k - s[2]);
  z[2] = is_first_order ? 0 : (s[0] * k - s[1]) * k + s[2];
}

void section_design(const Section *section, double rate, double b[3], double a[3]) {
  const double hz =
      section->kind == SECTION_LINKWITZ ? (section->hz + section->other_hz) / 2 : section->hz;
  const double w = 2 * M_PI * hz / rate, g = pow(10, section->gain_db / 40);
  const double d = section->octaves != 0 ? 2 * sinh(M_LN2 / 2 * section->octaves * w / sin(w))
                   : section->slope != 0 ? 1 / q_of_slope(section->slope, section->gain_db)
                                         : 1 / section->q;
  const Analogue analogue =
      section->first_order ? first_order(section->kind, g) : second_order(section, g, d, rate);
  map(analogue.b, tan(w / 2), section->first_order, b);
  map(analogue.a, tan(w / 2), section->first_order, a);
  const double lead = a[0];
  for (int k = 0; k < 3; k++) {
    b[k] /= lead;
    a[k] /= lead;
  }
}

/// Schur and Cohn's test: every reflection coefficient is less than 1.
bool poles_lie_within(const double *a, size_t count, double radius) {
  long double scaled[MAX_RECURSIVE_ORDER + 1];
  for (size_t k = 0; k < count; k++)
    scaled[k] = a[k] / powl(radius, (long double)k);
  for (size_t order = count - 1; order > 0 && order < count; order--) {
    const long double reflection = scaled[order], rest = 1 - reflection * reflection;
    if (!(rest > 0))
      return false;
    for (size_t low = 1, high = order - 1; low <= high; low++, high--) {
      const long double x = scaled[low], y = scaled[high];
      scaled[low] = (x - reflection * y) / rest;
      scaled[high] = (y - reflection * x) / rest;
    }
  }
  return true;
}
