// SPDX-License-Identifier: ISC
#include "ir/configs/conf_words.h"

#include "base/error.h"
#include "ir/common/text.h"
#include "ir/readers/clip.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bool words_remain(const Words *words) {
  const char next = words->rest[strspn(words->rest, BLANKS)];
  return !words->status && next && next != '#';
}

static bool expect(Words *words, const char *what) {
  if (!words->status && !words_remain(words))
    words->status =
        FAIL(words->why, PINFOLD_BAD_FILE, "the %s is missing: the form is %s", what, words->usage);
  words->rest += strspn(words->rest, BLANKS);
  return !words->status;
}

static double read_number(Words *words, const char *what, char (*word)[64]) {
  if (!expect(words, what))
    return 0;
  const size_t length = strcspn(words->rest, BLANKS "#");
  (void)snprintf(*word, sizeof *word, "%.*s", (int)length, words->rest);
  words->rest += length;
  const char *end;
  const double value = quantity_number(*word, &end);
  if (*end || length >= sizeof *word || !(fabs(value) <= FLT_MAX))
    words->status = FAIL(
        words->why, PINFOLD_BAD_FILE, "the %s is '%s', which is no number%s: the form is %s", what,
        *word, *end == ',' ? " (write a decimal point, and no commas)" : "", words->usage);
  return value;
}

uint32_t words_integer(Words *words, const char *what, uint32_t lowest, uint32_t highest) {
  char word[64] = "";
  const double value = read_number(words, what, &word);
  // A point may be a separator of thousands, so it is refused even where the value is whole.
  if (!words->status &&
      (value < lowest || value > highest || value != floor(value) || strchr(word, '.')))
    words->status =
        FAIL(words->why, PINFOLD_BAD_FILE, "the %s is %s, but must be a whole number from %u to %u",
             what, word, lowest, highest);
  return words->status ? lowest : (uint32_t)value;
}

bool words_take_minus(Words *words) {
  const char *next = words->rest + strspn(words->rest, BLANKS);
  if (next[0] != '-' || !is_digit(next[1]))
    return false;
  words->rest = next + 1;
  return true;
}

double words_gain(Words *words) {
  char word[64];
  const double value = read_number(words, "gain", &word);
  if (!words->status && fabs(value) > LARGEST_TAP)
    words->status = FAIL(words->why, PINFOLD_BAD_FILE,
                         "the gain is %s, an impossible value: gains are linear", word);
  return words->status ? 0 : value;
}

void words_string(Words *words, const char *what, Path *string) {
  string->text[0] = '\0';
  if (!expect(words, what))
    return;
  const char *in = words->rest;
  const int quote = *in == '"' || *in == '\'' ? *in++ : 0;
  size_t length = 0;
  for (; *in && (quote ? *in != quote : !strchr(BLANKS, *in)) && length + 1 < PATH_MAX; in++) {
    if (*in == '\\' && quote != '\'' && in[1])
      in++;
    string->text[length++] = (char)(*in == '\t' ? ' ' : *in);
  }
  string->text[length] = '\0';
  if (length + 1 == PATH_MAX)
    words->status = FAIL(words->why, PINFOLD_BAD_FILE, "the %s is too long", what);
  else if (quote && !*in)
    words->status = FAIL(words->why, PINFOLD_BAD_FILE, "the %s has no closing quote", what);
  words->rest = quote && *in ? in + 1 : in;
}

/// The length of `text` up to a comment and the blanks before it.
static int before_comment(const char *text) {
  size_t end = strcspn(text, BLANKS);
  for (size_t next; text[next = end + strspn(text + end, BLANKS)] && text[next] != '#';)
    end = next + strcspn(text + next, BLANKS);
  return (int)end;
}

void words_name(Words *words, Spellings *spellings) {
  spellings->count = 0;
  if (!expect(words, "file name"))
    return;
  const char *line = words->rest;
  const bool quoted = *line == '"' || *line == '\'';
  Path *ways = spellings->ways, word;
  words_string(words, "file name", &word);
  if (words->status)
    return;
  if (quoted) {
    ways[0] = word;
    path_format(&ways[1], "%.*s", (int)(words->rest - line) - 2, line + 1);
    spellings->count = 2;
  } else {
    // mcfx takes the rest of the line; jconvolver takes one word, and ignores what follows.
    path_format(&ways[0], "%.*s", before_comment(line), line);
    ways[1] = ways[0];
    path_format(&ways[2], "%s", line);
    ways[3] = word;
    spellings->count = 4;
  }
  for (char *c = ways[1].text; (c = strchr(c, '\\'));)
    *c = '/'; // As it was written on Windows.
}
