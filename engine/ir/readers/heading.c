// SPDX-License-Identifier: ISC
#include "ir/readers/heading.h"

#include "base/numbers.h"
#include "ir/common/text.h"

#include <pinfold/filter.h>

#include <math.h>
#include <stdio.h>

/// Takes in a line of REW's header, such as "2.08E-5 // Sample interval (seconds)".
static bool read_rew_header(Heading *heading, char *line, const char *label) {
  static const char *const labels[] = {"Sample interval", "Response length", "Peak value",
                                       "Peak index",      "Start time",      "Data offset"};
  size_t which = 0;
  label += strspn(label, "/" BLANKS);
  while (which < COUNT_OF(labels) && !ascii_starts(label, labels[which]))
    which++;
  if (which > 1)
    return which < COUNT_OF(labels);
  char *comma = strchr(line, ',');
  if (comma)
    *comma = '.';
  const char *end;
  *(which == 0 ? &heading->interval : &heading->declared_length) =
      quantity_number(line + strspn(line, BLANKS "\""), &end);
  return true;
}

/// "96000 Hz", "44.1 kHz", or "44,100" with any mark between the thousands. 0 if it is no rate.
static double read_rate(const char *text) {
  char number[16];
  (void)snprintf(number, sizeof number, "%s", text);
  char *mark = number + strspn(number, "0123456789");
  if (*mark && strchr(",' ", *mark) && is_digit(mark[1]))
    *mark = '.';
  const char *end;
  double rate = quantity_number(number, &end);
  if (rate < 1000 && (end == mark + 4 || ascii_starts(end + strspn(end, BLANKS), "k")))
    rate *= 1000;
  return rate >= PINFOLD_MIN_RATE && rate <= PINFOLD_MAX_RATE ? round(rate) : 0;
}

/// What follows the name of the sample rate; NULL if the line has none.
static const char *find_rate(const char *line) {
  static const char *const firsts[] = {"sample", "sampling"}, *const seconds[] = {"rate",
                                                                                  "frequency"};
  for (; *line; line++) {
    for (size_t i = 0; i < COUNT_OF(firsts) * COUNT_OF(seconds); i++) {
      if (!ascii_starts(line, firsts[i / 2]))
        continue;
      const char *rest = line + strlen(firsts[i / 2]);
      rest += strspn(rest, BLANKS "_-");
      if (ascii_starts(rest, seconds[i % 2]))
        return rest + strlen(seconds[i % 2]);
    }
  }
  return NULL;
}

static bool has_word(const char *line, const char *word) {
  for (const char *at = line; *at; at++)
    if (ascii_starts(at, word) && (at == line || !is_letter(at[-1])) &&
        !is_letter(at[strlen(word)]))
      return true;
  return false;
}

bool heading_read_line(Heading *heading, char *line) {
  const char *rate = find_rate(line), *slashes = strstr(line, "//");
  if (rate && heading->rate == 0)
    heading->rate = read_rate(rate + strspn(rate, BLANKS ":=,;\"(Hhz)"));
  heading->mentions_frequency |= (!rate && text_holds(line, "freq")) || text_holds(line, "SPL");
  heading->mentions_decibels |= has_word(line, "dB") || has_word(line, "dBFS");
  heading->mentions_ms |=
      has_word(line, "ms") || has_word(line, "msec") || text_holds(line, "millisec");
  heading->mentions_us |=
      has_word(line, "us") || has_word(line, "\xc2\xb5s") || text_holds(line, "microsec");
  if (slashes && !strchr("*%`", line[strspn(line, BLANKS "\"")]) &&
      read_rew_header(heading, line, slashes))
    return true;
  heading->column_in_decibels |= text_holds(line, "(dB") || text_holds(line, "[dB");
  return false;
}

/// Text that people take for a filter, or NULL.
static const char *foreign_kind(const char *title) {
  if (strstr(title, " Fc ") || strstr(title, "GraphicEQ"))
    return "an equaliser's settings, which cannot stand beside taps: give it with --then";
  if (ascii_starts(title, "devices:") || ascii_starts(title, "logic:") ||
      ascii_starts(title, "coeff \""))
    return "a configuration for CamillaDSP or BruteFIR, which cannot stand beside taps";
  if (text_holds(title, "on dB scale"))
    return "levels in dB, as its header says, and those have lost their signs: export it on a "
           "linear scale";
  if (text_holds(title, "alternate lines"))
    return "two channels on alternate lines: export them on the same line";
  return NULL;
}

void heading_read_title(Heading *heading, const char *title) {
  if (!heading->foreign)
    heading->foreign = foreign_kind(title);
}
