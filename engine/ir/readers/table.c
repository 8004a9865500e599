// SPDX-License-Identifier: ISC
// The first pass blanks out all that is not data, and sees how commas are used; the second reads
// the numbers. Line ends stay, so that errors can count them.
#include "ir/readers/table.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/list.h"
#include "ir/common/text.h"
#include "ir/readers/clip.h"

#include <pinfold/filter.h>

#include <float.h>
#include <math.h>
#include <string.h>

#define SEPARATORS BLANKS ",;\"'[]{}"

enum { MAX_TITLES = 16 };

typedef struct {
  Table *table;
  const char *name;
  size_t line;
  size_t titles, data_lines;
  bool points;         ///< A number has a decimal point.
  size_t inner_commas; ///< Commas between two digits.
  size_t grouped;      ///< Those of them that may separate thousands.
  bool comma_runs;     ///< Two of them with only digits between, so they separate numbers.
  bool title_ends_in_comma;
  size_t first_line; ///< Of data.
  size_t brackets;   ///< Those that open.
  size_t open_rows;  ///< Those that end in one comma.
  bool last_is_open;
  PinfoldError uneven; ///< Tells of the first row of another length.
} Reader;

/// The start of the first field.
static const char *first_field(const char *line) {
  return line + strspn(line, SEPARATORS);
}

/// What spreadsheets write where a number should be. Some of it looks like a comment.
static bool is_failed_cell(const char *field) {
  static const char *const marks[] = {"#N/A",   "#VALUE!", "#DIV/0!", "#REF!", "#NUM!",
                                      "#NAME?", "n/a",     "na",      "null",  "none"};
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (ascii_starts(field, marks[i]) && strchr(",;\t\"", field[strlen(marks[i])]))
      return true;
  return false;
}

/// Whether more than two thirds of the fields are numbers.
static bool is_mostly_numbers(const char *line) {
  size_t numbers = 0, words = 0;
  for (const char *field, *end; *(field = first_field(line));) {
    line = field + strcspn(field, SEPARATORS);
    quantity_number(field, &end);
    numbers += end == line;
    words += end != line;
  }
  return numbers > 2 * words;
}

/// A title starts with a word, or has one after its number: "48 kHz low pass".
static bool is_title(const char *line) {
  const char *field = first_field(line), *end;
  if (!*field || is_failed_cell(field) || is_mostly_numbers(line))
    return false;
  quantity_number(field, &end);
  if (end == field)
    return !strchr("+-.(", field[0]) || !is_digit(field[1]);
  if (is_letter(*field)) // strtod also reads the start of "Info" and "Nantes".
    return !strchr(SEPARATORS, *end);
  if (strchr(",;\t\"", *end))
    return false;
  for (const char *c = end; *c; c++)
    if (is_letter(c[0]) && is_letter(c[1]))
      return !ascii_starts(c, "nan") && !ascii_starts(c, "inf");
  return false;
}

static void note_commas(Reader *reader, const char *line) {
  for (const char *c = line; (c = strpbrk(c, ".,")); c++) {
    reader->points = reader->points || *c == '.';
    if (reader->points || c == line || !is_digit(c[-1]) || !is_digit(c[1]))
      continue;
    const char *start = c;
    while (start > line && is_digit(start[-1]))
      start--;
    const size_t after = strspn(c + 1, "0123456789");
    const char *end = c + 1 + strspn(c + 1, "0123456789eE+-");
    reader->inner_commas++;
    reader->grouped += after == 3 && end == c + 4 && c - start <= 3 && *start != '0';
    reader->comma_runs = reader->comma_runs ||
                         (*end == ',' && (is_digit(end[1]) || end[1] == '-')) ||
                         (start > line + 1 && start[-1] == '-' && start[-2] == ',');
  }
}

/// Word processors and spreadsheets put these in for a minus and a space.
static void plain_signs(char *line) {
  for (char *c = line; (c = strstr(c, "\xe2\x88\x92"));)
    memcpy(c, (char[]){' ', ' ', '-'}, 3);
  char *out = line;
  for (const char *in = line; *in; in++) {
    const bool space = in[0] == '\xc2' && in[1] == '\xa0';
    in += space;
    *out++ = (char)(space ? ' ' : *in);
  }
  memset(out, ' ', strlen(out));
}

static void note_title(Reader *reader, const char *line) {
  reader->titles++;
  heading_read_title(&reader->table->heading, line);
  reader->title_ends_in_comma = line[strlen(line) - 1] == ',';
  bool plain = true;
  size_t words = 0;
  for (const char *c = line; *c; c++) {
    plain = plain && !is_digit(*c) && (unsigned char)*c < 0x80;
    words += is_letter(c[0]) && is_letter(c[1]) && is_letter(c[2]) && !is_letter(c[3]);
  }
  reader->table->doubtful_title =
      plain || (words > 1 && !is_digit(*first_field(line))) ? 0 : reader->line;
}

/// How much of the line is data.
static size_t data_length(Reader *reader, char *line) {
  Table *table = reader->table;
  const bool above = reader->data_lines == 0;
  plain_signs(line);
  if (above && heading_read_line(&table->heading, line))
    return 0;
  const char *start = line + strspn(line, BLANKS "\"");
  char *slashes = strstr(line, "//"), *hash = strchr(line, '#');
  if (strchr("*%`", *start) || (*start == ';' && is_title(start)))
    return 0;
  if (slashes)
    *slashes = '\0';
  if (hash && !is_failed_cell(hash))
    *hash = '\0';
  if (above && is_title(line)) {
    note_title(reader, line);
    return 0;
  }
  for (const char *c = line; (c = strpbrk(c, "[{")); c++)
    reader->brackets++;
  if (!*first_field(line))
    return 0;
  reader->data_lines++;
  note_commas(reader, line);
  return strlen(line);
}

static void keep_data(Reader *reader, char *text) {
  for (char *line = text; *line && reader->titles <= MAX_TITLES;) {
    const size_t length = strcspn(line, "\n");
    const bool last = !line[length];
    line[length] = '\0';
    reader->line++;
    const size_t kept = data_length(reader, line);
    memset(line + kept, ' ', length - kept);
    line[length] = last ? '\0' : '\n';
    line += length + !last;
  }
}

static PinfoldStatus add_value(Reader *reader, const char *field, size_t length,
                               PinfoldError *why) {
  const char *end;
  const double value = quantity_number(field, &end);
  const int shown = length < 40 ? (int)length : 40;
  if (end != field + length)
    return FAIL(why, PINFOLD_BAD_FILE, "%s:%zu: '%.*s' is not a number", reader->name, reader->line,
                shown, field);
  if (!(fabs(value) <= FLT_MAX))
    return FAIL(why, PINFOLD_BAD_FILE, "%s:%zu: '%.*s' is a NaN or an infinity", reader->name,
                reader->line, shown, field);
  if (fabs(value) > LARGEST_TAP)
    return FAIL(why, PINFOLD_BAD_FILE, "%s:%zu: '%.*s' is an impossible value", reader->name,
                reader->line, shown, field);
  if (reader->table->count == PINFOLD_MAX_TAPS)
    return FAIL(why, PINFOLD_TOO_LARGE, "%s: more than %u numbers", reader->name, PINFOLD_MAX_TAPS);
  double *values = list_grow(reader->table->values, reader->table->count, sizeof *values);
  if (!values)
    return FAIL_NO_MEMORY(why);
  reader->table->values = values;
  values[reader->table->count++] = value;
  return PINFOLD_OK;
}

/// The commas and semicolons in a gap between numbers.
static size_t marks_in(const char *gap, const char *end) {
  size_t marks = 0;
  for (; gap < end; gap++)
    marks += *gap == ',' || *gap == ';';
  return marks;
}

static PinfoldStatus read_row(Reader *reader, char *line, bool decimal_commas, PinfoldError *why) {
  Table *table = reader->table;
  for (char *c = line; decimal_commas && (c = strchr(c, ',')); c++)
    if (c > line && is_digit(c[-1]) && is_digit(c[1]))
      *c = '.';
  const size_t before = reader->table->count;
  const char *end = line;
  for (const char *field; *(field = first_field(end));) {
    if (end == line ? reader->data_lines == 1 && marks_in(end, field) : marks_in(end, field) > 1)
      return FAIL(why, PINFOLD_BAD_FILE,
                  "%s:%zu: an empty cell among the numbers: write 0, or remove it", reader->name,
                  reader->line);
    end = field + strcspn(field, SEPARATORS);
    const PinfoldStatus status = add_value(reader, field, (size_t)(end - field), why);
    if (status)
      return status;
  }
  const size_t columns = reader->table->count - before;
  if (table->rows++ == 0) {
    table->columns = columns;
    table->wrapped = strchr(end, ',') && !reader->title_ends_in_comma;
    reader->first_line = reader->line;
  }
  reader->last_is_open = strchr(end, ',') && marks_in(end, end + strlen(end)) == 1;
  reader->open_rows += reader->last_is_open;
  if (columns != table->columns && !reader->uneven.message[0])
    error_format(&reader->uneven, "%s:%zu: the row has %zu numbers, but line %zu has %zu%s",
                 reader->name, reader->line, columns, reader->first_line, table->columns,
                 reader->points && strchr(line, ',')
                     ? ": is a cell empty, or are decimal commas and points mixed?"
                     : "");
  return PINFOLD_OK;
}

/// Rows that end in commas are a wrapped list, unless they may be columns with an empty one behind:
/// all alike, or with a first column that rises as an axis does.
static bool is_list(const Reader *reader) {
  const Table *table = reader->table;
  const bool uneven = reader->uneven.message[0];
  if (reader->brackets > 1 || table->rows < 2)
    return false;
  if (!table->wrapped || reader->open_rows - reader->last_is_open != table->rows - 1)
    return uneven && reader->brackets == 1 && !reader->open_rows; // As NumPy prints an array.
  bool rises = table->rows > 4;
  for (size_t at = table->columns; at < table->count; at += table->columns)
    rises = rises && table->values[at] >= table->values[at - table->columns];
  return !rises && (uneven || !reader->last_is_open || reader->brackets == 1);
}

/// "0,5,0,25" is four whole numbers, or two with decimal commas.
static bool may_be_pairs(const Table *table) {
  size_t zeros = 0;
  bool fractions = false;
  for (size_t i = 0; i + 1 < table->columns; i += 2) {
    if (signbit(table->values[i + 1]))
      return false;
    zeros += table->values[i] == 0;
    fractions = fractions || table->values[i + 1] > 1;
  }
  return table->columns % 2 == 0 && fractions && 4 * zeros >= table->columns;
}

/// "0,1", "1,0", "2,0" may be an index and a whole number.
static bool may_be_indexed(const Table *table) {
  for (size_t row = 0; row < table->rows; row++)
    if (table->columns != 1 || floor(table->values[row]) != floor(table->values[0]) + (double)row)
      return false;
  return table->rows > 3;
}

static PinfoldStatus check_commas(const Reader *reader, bool decimal_commas, PinfoldError *why) {
  const Table *table = reader->table;
  if (reader->points || !reader->inner_commas)
    return PINFOLD_OK;
  const bool unclear = decimal_commas ? reader->table->count == 1 || may_be_indexed(table) ||
                                            reader->grouped == reader->inner_commas
                                      : may_be_pairs(table);
  if (unclear)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s:%zu: its commas may be decimal commas or separators: write the numbers with "
                "decimal points",
                reader->name, reader->first_line);
  return PINFOLD_OK;
}

PinfoldStatus table_read(Table *table, const char *name, char *text, PinfoldError *why) {
  *table = (Table){0};
  Reader reader = {.table = table, .name = name};
  keep_data(&reader, text);
  if (table->heading.foreign)
    return FAIL(why, PINFOLD_BAD_FILE, "%s: holds %s", name, table->heading.foreign);
  if (!reader.data_lines)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: is text, but neither coefficients nor a jconvolver configuration", name);
  const bool decimal_commas = !reader.points && !reader.comma_runs;
  PinfoldStatus status = PINFOLD_OK;
  reader.line = 0;
  for (char *line; !status && (line = text_next_line(&text));) {
    reader.line++;
    if (line[0])
      status = read_row(&reader, line, decimal_commas, why);
  }
  if (status)
    return status;
  const bool list = is_list(&reader);
  if (reader.uneven.message[0] && !list)
    return FAIL(why, PINFOLD_BAD_FILE, "%s", reader.uneven.message);
  if (list) {
    table->rows = 1;
    table->columns = table->count;
  }
  return check_commas(&reader, decimal_commas, why);
}
