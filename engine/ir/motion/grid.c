// SPDX-License-Identifier: ISC
#include "ir/motion/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { YAW, PITCH, ROLL, X, Y, Z, AZIMUTH, ELEVATION, DISTANCE, FIGURE_COUNT };

/// In hundredths, which print the same in any locale.
typedef struct {
  bool known;
  long long low, high;
} Range;

static void widen(Range *range, double value, bool wraps) {
  long long hundredths = llround(100 * value);
  if (wraps && hundredths == -18000)
    hundredths = 18000;
  if (!range->known || hundredths < range->low)
    range->low = hundredths;
  if (!range->known || hundredths > range->high)
    range->high = hundredths;
  range->known = true;
}

static void note_listener(Range *ranges, const Listener *listener) {
  widen(&ranges[YAW], vector_azimuth(listener->head.front), true);
  widen(&ranges[PITCH], vector_elevation(listener->head.front), false);
  widen(&ranges[ROLL], axes_roll(&listener->head), true);
  widen(&ranges[X], listener->position.x, false);
  widen(&ranges[Y], listener->position.y, false);
  widen(&ranges[Z], listener->position.z, false);
}

static void note_source(Range *ranges, const Bank *bank, uint32_t set, uint32_t emitter) {
  const Vector heard = bank_heard(bank, set, emitter);
  if (vector_length(heard) < SAME_PLACE)
    return;
  widen(&ranges[AZIMUTH], vector_azimuth(heard), true);
  widen(&ranges[ELEVATION], vector_elevation(heard), false);
  if (bank->has_distances)
    widen(&ranges[DISTANCE], vector_length(heard), false);
}

static void add_text(Words *words, const char *text) {
  const size_t used = strlen(words->text);
  (void)snprintf(words->text + used, sizeof words->text - used, "%s", text);
}

static void add_number(Words *words, const char *before, long long hundredths) {
  char text[48];
  int length = snprintf(text, sizeof text, "%s%s%lld.%02lld", before, hundredths < 0 ? "-" : "",
                        llabs(hundredths) / 100, llabs(hundredths) % 100);
  while (text[length - 1] == '0')
    length--;
  text[length - (text[length - 1] == '.')] = 0;
  add_text(words, text);
}

static Words words_of(const Range *ranges) {
  static const char *const names[FIGURE_COUNT] = {"yaw", "pitch",   "roll",      "x",       "y",
                                                  "z",   "azimuth", "elevation", "distance"};
  Words words = {""};
  for (int f = 0; f < FIGURE_COUNT; f++) {
    if (!ranges[f].known)
      continue;
    add_text(&words, words.text[0] ? ", " : "");
    add_text(&words, names[f]);
    add_number(&words, " ", ranges[f].low);
    if (ranges[f].high != ranges[f].low)
      add_number(&words, " to ", ranges[f].high);
    add_text(&words, (f >= X && f <= Z) || f == DISTANCE ? " m" : "");
  }
  return words;
}

Grid grid_of(const Bank *bank) {
  Range ranges[FIGURE_COUNT] = {0};
  for (uint32_t set = 0; set < bank->sets; set++)
    note_listener(ranges, &bank->listeners[set]);
  Grid grid = {0};
  for (int f = YAW; f <= Z; f++) {
    ranges[f].known = ranges[f].low != ranges[f].high;
    grid.varying |= (uint32_t)ranges[f].known << f;
  }
  for (uint32_t i = 0; !grid.varying && i < bank->sets * bank->emitters; i++)
    note_source(ranges, bank, i / bank->emitters, i % bank->emitters);
  grid.words = words_of(ranges);
  return grid;
}

Words grid_place(const Grid *grid, const Bank *bank, uint32_t set, uint32_t emitter) {
  Range ranges[FIGURE_COUNT] = {0};
  note_listener(ranges, &bank->listeners[set]);
  for (int f = YAW; f <= Z; f++)
    ranges[f].known = grid->varying >> f & 1;
  note_source(ranges, bank, set, emitter);
  return words_of(ranges);
}
