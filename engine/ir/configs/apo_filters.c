// SPDX-License-Identifier: ISC
#include "ir/configs/apo_filters.h"

#include "base/numbers.h"
#include "ir/chains/transform.h"
#include "ir/common/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NARROW_SPACE "\xe2\x80\xaf"
#define MINUS_SIGN "\xe2\x88\x92"

/// Takes out blanks, which may stand anywhere, and makes decimal commas points.
static void squeeze(char *text) {
  char *out = text;
  for (const char *in = text; *in; in++) {
    if (ascii_starts(in, NARROW_SPACE)) {
      in += 2;
    } else if (ascii_starts(in, MINUS_SIGN)) {
      *out++ = '-';
      in += 2;
    } else if (!strchr(BLANKS "\xa0", *in)) {
      *out++ = (char)(*in == ',' ? '.' : *in);
    }
  }
  *out = '\0';
}

static bool take(const char **rest, const char *word) {
  const bool there = ascii_starts(*rest, word);
  *rest += there ? strlen(word) : 0;
  return there;
}

static bool starts_number(const char *text) {
  return is_digit(text[strspn(text, "+-.")]);
}

static double read_number(Circuit *circuit, const char **rest) {
  const char *first = *rest;
  const double number = starts_number(first) ? quantity_number(first, rest) : NAN;
  if (isfinite(number) && *rest != first)
    return number;
  circuit_fail(circuit, "a number is expected at '%.40s'", first);
  *rest = "";
  return 0;
}

static void expect_end(Circuit *circuit, const char *rest) {
  if (*rest)
    circuit_fail(circuit, "'%.40s' is not understood", rest);
}

void apo_preamp(Circuit *circuit, Selected selected, char *text) {
  squeeze(text);
  const char *rest = text;
  const double gain_db = take(&rest, "-inf") ? -INFINITY : read_number(circuit, &rest);
  take(&rest, "dB");
  expect_end(circuit, rest);
  circuit_gain(circuit, selected, pow(10, gain_db / 20));
}

void apo_delay(Circuit *circuit, Selected selected, char *text) {
  squeeze(text);
  const char *rest = text;
  const double delay = read_number(circuit, &rest);
  const bool in_ms = ascii_equal(rest, "ms");
  if (!in_ms && !ascii_equal(rest, "samples"))
    circuit_fail(circuit, "a delay is in ms or in samples");
  if (!in_ms && delay != 0)
    circuit->counts_frames = true;
  circuit_delay(circuit, selected, in_ms ? delay * circuit->rate / 1000 : delay);
}

static void recursive_filter(Circuit *circuit, Selected selected, const char *rest) {
  double numbers[2 * (MAX_RECURSIVE_ORDER + 1)];
  double order = 0;
  if (take(&rest, "Order")) {
    rest += strspn(rest, BLANKS);
    order = read_number(circuit, &rest);
    rest += strspn(rest, BLANKS);
  }
  if (!take(&rest, "Coefficients") || !(order >= 1 && order <= MAX_RECURSIVE_ORDER)) {
    circuit_fail(circuit, "IIR needs an Order from 1 to %u, and Coefficients", MAX_RECURSIVE_ORDER);
    return;
  }
  const size_t each = (size_t)order + 1;
  size_t count = 0;
  while (*(rest += strspn(rest, BLANKS)) && count < 2 * each)
    numbers[count++] = read_number(circuit, &rest);
  if (count < 2 * each || *rest) {
    circuit_fail(circuit, "IIR of order %g needs %zu coefficients", order, 2 * each);
    return;
  }
  const double lead = numbers[each];
  for (size_t k = 0; k < count; k++)
    numbers[k] /= lead;
  circuit->counts_frames = true;
  circuit_recursive(circuit, selected, numbers, each, numbers + each, each);
}

enum { FIRST_ORDER = 1, AT_CORNER = 2 };

/// Longer names stand before those that they start with. Some are only REW's.
static const struct {
  const char *name;
  SectionKind kind;
  unsigned flags;
  double usual_q; ///< 0: it must be given.
} types[] = {
    {"PK", SECTION_PEAK, 0, 0},
    {"PEQ", SECTION_PEAK, 0, 0},
    {"Modal", SECTION_PEAK, 0, 0},
    {"LP1", SECTION_LOW_PASS, FIRST_ORDER, 1},
    {"HP1", SECTION_HIGH_PASS, FIRST_ORDER, 1},
    {"LPQ", SECTION_LOW_PASS, 0, M_SQRT1_2},
    {"HPQ", SECTION_HIGH_PASS, 0, M_SQRT1_2},
    {"LP", SECTION_LOW_PASS, 0, M_SQRT1_2},
    {"HP", SECTION_HIGH_PASS, 0, M_SQRT1_2},
    {"BP", SECTION_BAND_PASS, 0, M_SQRT1_2},
    {"LSC", SECTION_LOW_SHELF, 0, 0},
    {"HSC", SECTION_HIGH_SHELF, 0, 0},
    {"LSQ", SECTION_LOW_SHELF, 0, 0},
    {"HSQ", SECTION_HIGH_SHELF, 0, 0},
    {"LS", SECTION_LOW_SHELF, AT_CORNER, 0},
    {"HS", SECTION_HIGH_SHELF, AT_CORNER, 0},
    {"NotchQ", SECTION_NOTCH, 0, 30},
    {"Notch", SECTION_NOTCH, 0, 30},
    {"NO", SECTION_NOTCH, 0, 30},
    {"AllPass", SECTION_ALL_PASS, 0, 0},
    {"AP", SECTION_ALL_PASS, 0, 0},
    {"L-T", SECTION_LINKWITZ, 0, 0},
};

/// REW has written 8000 as 8.000, and Equalizer APO reads any three decimals so.
static double read_frequency(Circuit *circuit, const char **rest) {
  const char *first = *rest;
  const double number = read_number(circuit, rest);
  const size_t length = circuit_ok(circuit) ? (size_t)(*rest - first) : 0;
  if (take(rest, "kHz"))
    return 1000 * number;
  take(rest, "Hz");
  if (length < 5 || first[length - 4] != '.' || number < 1 || number > 24)
    return number;
  circuit_warn(circuit, "%.*s is read as %g Hz, as in Equalizer APO", (int)length, first,
               1000 * number);
  return 1000 * number;
}

/// Returns whether there was a gain.
static bool read_fields(Circuit *circuit, const char *rest, Section *section) {
  bool has_gain = false;
  if (starts_number(rest)) {
    section->slope = read_number(circuit, &rest) / 12;
    take(&rest, "dB");
  }
  while (*rest && circuit_ok(circuit)) {
    if (take(&rest, "Fc")) {
      section->hz = read_frequency(circuit, &rest);
    } else if (take(&rest, "Gain")) {
      section->gain_db = read_number(circuit, &rest);
      take(&rest, "dB");
      has_gain = true;
    } else if (take(&rest, "Fp")) {
      section->other_hz = read_frequency(circuit, &rest);
    } else if (take(&rest, "Qp")) {
      section->other_q = read_number(circuit, &rest);
    } else if (take(&rest, "Q")) {
      section->q = read_number(circuit, &rest);
    } else if (take(&rest, "BWOct")) {
      section->octaves = read_number(circuit, &rest);
    } else if (take(&rest, "T60target")) { // Only how REW came to the Q.
      read_number(circuit, &rest);
      take(&rest, "ms");
    } else {
      expect_end(circuit, rest);
    }
  }
  return has_gain;
}

/// With no width, a shelf has a slope of 0.9 about its centre. LS and HS with one give the corner.
static void place_shelf(Section *section, bool at_corner) {
  section->octaves = 0;
  if (section->q == 0 && section->slope == 0) {
    section->slope = 0.9;
  } else if (at_corner) {
    const double g = pow(10, section->gain_db / 40);
    const double steps =
        section->slope != 0 ? 1 / section->slope : (pow(section->q, -2) - 2) / (g + 1 / g) + 1;
    const double factor = pow(10, fabs(section->gain_db) / 80 * steps);
    section->hz *= section->kind == SECTION_LOW_SHELF ? factor : 1 / factor;
  }
}

static void parametric_filter(Circuit *circuit, Selected selected, const char *rest) {
  size_t t = 0;
  while (t < COUNT_OF(types) && !take(&rest, types[t].name))
    t++;
  if (t == COUNT_OF(types)) {
    circuit_fail(circuit, "the type of filter in '%.40s' is not known", rest);
    return;
  }
  Section section = {types[t].kind, .first_order = types[t].flags & FIRST_ORDER};
  const bool is_shelf = section.kind == SECTION_LOW_SHELF || section.kind == SECTION_HIGH_SHELF;
  const bool has_gain = read_fields(circuit, rest, &section);
  if (section.hz == 0)
    circuit_fail(circuit, "%s needs an Fc above 0", types[t].name);
  if (!has_gain && (is_shelf || section.kind == SECTION_PEAK))
    circuit_fail(circuit, "%s needs a Gain", types[t].name);
  if (section.slope != 0 && !is_shelf)
    circuit_fail(circuit, "only a shelf has a slope");
  if (is_shelf)
    place_shelf(&section, types[t].flags & AT_CORNER);
  else if (section.q == 0 && section.octaves == 0)
    section.q = types[t].usual_q;
  circuit_section(circuit, selected, &section);
}

void apo_filter(Circuit *circuit, Selected selected, char *text) {
  const char *rest = text;
  if (take(&rest, "OFF"))
    return;
  if (!take(&rest, "ON"))
    circuit_fail(circuit, "a filter starts with ON or OFF");
  rest += strspn(rest, BLANKS);
  if (take(&rest, "IIR")) {
    recursive_filter(circuit, selected, rest + strspn(rest, BLANKS));
    return;
  }
  squeeze(text + (rest - text));
  if (!ascii_starts(rest, "None"))
    parametric_filter(circuit, selected, rest);
}

bool apo_is_table_row(const char *line) {
  const size_t digits = strspn(line, "0123456789"), blanks = strspn(line + digits, BLANKS);
  const char *word = line + digits + blanks;
  return digits && blanks && (ascii_starts(word, "True") || ascii_starts(word, "False"));
}

void apo_table_row(Circuit *circuit, Selected selected, char *text) {
  enum { ENABLED = 1, TYPE = 3, FREQUENCY, GAIN, Q, COLUMNS };
  const char *cells[COLUMNS];
  for (size_t c = 0; c < COLUMNS; c++) {
    cells[c] = strtok_r(c ? NULL : text, BLANKS, &text);
    cells[c] = cells[c] ? cells[c] : "";
  }
  if (ascii_equal(cells[ENABLED], "False") || ascii_equal(cells[TYPE], "None"))
    return;
  static const char *const names[] = {"PK", "PK", "LSC", "HSC"};
  const int type = text_word_index("PK Modal LS_Q HS_Q", cells[TYPE], true);
  if (type < 0) {
    circuit_fail(circuit, "'%.40s' is not read from a table: export the filter settings as text",
                 cells[TYPE]);
    return;
  }
  char line[256];
  (void)snprintf(line, sizeof line, "ON %s Fc %.40s Gain %.40s Q %.40s", names[type],
                 cells[FREQUENCY], cells[GAIN], cells[Q]);
  apo_filter(circuit, selected, line);
}

typedef struct {
  double hz, gain_db;
} Band;

typedef struct {
  Band *bands;
  size_t count;
  double rate;
} Curve;

static int compare_bands(const void *a, const void *b) {
  const Band *first = a, *second = b;
  return (first->hz > second->hz) - (first->hz < second->hz);
}

/// Straight between the bands on a logarithmic axis, level outside them, and never below -100 dB.
static double curve_at(const void *context, double frequency) {
  const Curve *curve = context;
  const double hz = frequency * curve->rate;
  size_t low = 0, high = curve->count - 1;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    *(curve->bands[middle].hz < hz ? &low : &high) = middle;
  }
  const Band *a = &curve->bands[low], *b = &curve->bands[high];
  const double share = hz <= a->hz ? 0 : hz >= b->hz ? 1 : log(hz / a->hz) / log(b->hz / a->hz);
  return fmax(a->gain_db + share * (b->gain_db - a->gain_db), -100);
}

static void read_bands(Circuit *circuit, char *text, Curve *curve) {
  const bool has_points = strchr(text, '.') != NULL;
  for (char *c = text; *c; c++)
    *c = (char)(*c == ';' || (*c == ',' && has_points) ? ' ' : *c == ',' ? '.' : *c);
  for (const char *rest = text; *(rest += strspn(rest, BLANKS));) {
    Band *band = &curve->bands[curve->count++];
    band->hz = read_number(circuit, &rest);
    rest += strspn(rest, BLANKS);
    band->gain_db = take(&rest, "-inf") ? -200 : read_number(circuit, &rest);
    if (!(band->hz > 0) || fabs(band->gain_db) > 240)
      circuit_fail(circuit, "a band needs a frequency above 0, and a gain within 240 dB");
  }
  qsort(curve->bands, curve->count, sizeof *curve->bands, compare_bands);
}

/// As in Equalizer APO: minimum phase, in 16384 taps under half a Hann window.
void apo_graphic(Circuit *circuit, Selected selected, char *text) {
  enum { TAPS = 16384 };
  Curve curve = {circuit_allocate(circuit, strlen(text) / 2 + 1, sizeof(Band)), 0, circuit->rate};
  if (curve.bands)
    read_bands(circuit, text, &curve);
  const bool makes = curve.count && !circuit->surveying;
  double *taps = makes ? circuit_allocate(circuit, 2 * TAPS, sizeof *taps) : NULL;
  if (taps && transform_minimum_phase(curve_at, &curve, taps, 2 * TAPS)) {
    for (size_t i = 0; i < TAPS; i++)
      taps[i] *= 0.5 + 0.5 * cos(M_PI * (double)i / TAPS);
    circuit_filter(circuit, selected, formula_taps(circuit->formulas, taps, TAPS, true));
  } else if (taps) {
    circuit_adopt(circuit, PINFOLD_NO_MEMORY, &(PinfoldError){"out of memory"});
  }
  free(taps);
  free(curve.bands);
}
