// SPDX-License-Identifier: ISC
#include "trajectory.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FIELDS = 2 * COLUMN_COUNT };

typedef struct {
  Csv *csv;
  Trajectory *trajectory;
  char separator;
  char decimal_mark;
  const char *names[MOST_FIELDS];
  Column columns[MOST_FIELDS]; ///< COLUMN_COUNT for one of remarks.
  size_t field_count;
  size_t room; ///< In rows.
  PinfoldError *why;
} Reader;

#define REFUSE(reader, format, ...)                                                                \
  (error_format((reader)->why, "%s:%zu: " format, (reader)->csv->name, (reader)->csv->line,        \
                __VA_ARGS__),                                                                      \
   false)

/// Whether `text` is nothing, or the column's own unit, as in "time (s)" or "yaw_deg".
static bool is_unit_of(Column column, const char *text) {
  const bool is_length = column >= COLUMN_X && column <= COLUMN_Z;
  const char *units = column == COLUMN_TIME ? " s sec seconds "
                      : is_length           ? " m metres meters "
                                            : " deg degrees \u00B0 \xB0 ";
  text += strspn(text, " _([/");
  const size_t length = strcspn(text, ")]");
  char word[16];
  (void)snprintf(word, sizeof word, " %.*s ", (int)MIN(length, sizeof word), text);
  return !*text || (ascii_holds(units, word) && strlen(text + length) <= 1);
}

/// COLUMN_COUNT if there is none.
static Column column_named(const char *name) {
  static const char *const names[] = {"time", "yaw", "pitch", "roll", "x", "y", "z", "set"};
  for (Column column = 0; column < COUNT_OF(names); column++)
    if (ascii_starts(name, names[column]) && is_unit_of(column, name + strlen(names[column])))
      return column;
  const bool is_elevation = ascii_starts(name, "el");
  if ((!is_elevation && !ascii_starts(name, "az")) || !is_digit(name[2]))
    return COLUMN_COUNT;
  char *end;
  const unsigned long input = strtoul(name + 2, &end, 10) - 1;
  const bool good = input < PINFOLD_MAX_CHANNELS && is_unit_of(COLUMN_DIRECTIONS, end);
  return good ? (Column)(COLUMN_DIRECTIONS + 2 * input + is_elevation) : COLUMN_COUNT;
}

static bool has_column(const Trajectory *trajectory, unsigned column) {
  for (size_t c = 0; c < trajectory->column_count; c++)
    if (trajectory->columns[c] == column)
      return true;
  return false;
}

static bool read_columns(Reader *reader, size_t count) {
  Trajectory *trajectory = reader->trajectory;
  reader->field_count = count;
  for (size_t i = 0; i < count; i++) {
    const Column column = reader->columns[i] = column_named(reader->names[i]);
    if (column == COLUMN_COUNT)
      continue;
    if (has_column(trajectory, column))
      return REFUSE(reader, "the column '%s' is there twice", reader->names[i]);
    if (column == COLUMN_TIME)
      trajectory->time_column = trajectory->column_count;
    if (column >= COLUMN_DIRECTIONS)
      trajectory->last_input = MAX(trajectory->last_input, (column - COLUMN_DIRECTIONS) / 2 + 1);
    trajectory->columns[trajectory->column_count++] = column;
  }
  return has_column(trajectory, COLUMN_TIME) ||
         REFUSE(reader, "the header has no %s", "time, in seconds");
}

static bool numbers_follow(const char *rest) {
  return rest && is_digit(rest[strspn(rest, BLANKS "\n\"-.")]);
}

/// Lines above it are a title.
static bool read_header(Reader *reader) {
  Csv *csv = reader->csv;
  if (*csv->rest == '#' && numbers_follow(strchr(csv->rest, '\n')))
    csv->rest++; // numpy writes it as a comment.
  for (char *row; (row = csv_next_row(csv));) {
    reader->separator = csv_separator(row, 0);
    const size_t count = csv_split(row, reader->separator, reader->names, MOST_FIELDS, NULL);
    if (count > MOST_FIELDS)
      return REFUSE(reader, "there are more than %d columns", MOST_FIELDS);
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
      known += column_named(reader->names[i]) != COLUMN_COUNT;
    if ((known && known == count) || (known && numbers_follow(csv->rest)) ||
        (known > 1 && 2 * known > count))
      return read_columns(reader, count);
  }
  error_format(reader->why, "%s: has no header above its rows, such as time,yaw", csv->name);
  return false;
}

static bool read_number(Reader *reader, const char *name, const char *text, double *value) {
  static const char minus[] = "\u2212";
  const bool is_negative = ascii_starts(text, minus);
  char plain[64];
  const int length =
      snprintf(plain, sizeof plain, "%s%s", is_negative ? "-" : "", text + 3 * (size_t)is_negative);
  char *mark = strpbrk(plain, ".,");
  const char own = *(mark ? mark : "");
  if (mark)
    *mark = '.';
  if (length >= (int)sizeof plain || !quantity_parse(plain, "", value) || !(fabs(*value) < 1e12))
    return REFUSE(reader, "%s: '%s' is not a finite number", name, text);
  if (own && reader->decimal_mark && own != reader->decimal_mark)
    return REFUSE(reader,
                  "%s: '%s': numbers have both points and commas: write only decimal points", name,
                  text);
  if (own)
    reader->decimal_mark = own;
  return true;
}

/// Numbers under another name are likely a misspelt column. But pandas and R number the rows.
static bool is_remark(Reader *reader, size_t field, const char *text) {
  const char *name = reader->names[field];
  const bool is_number = text[strspn(text, "+-.,0123456789eE")] == 0 && strpbrk(text, "0123456789");
  return !is_number || (field == 0 && !*name) ||
         REFUSE(reader,
                "the column '%s' is none of time (s), yaw, pitch, roll (deg), x, y, z (m), set, "
                "az1, el1, az2...",
                name);
}

static bool read_cell(Reader *reader, size_t field, const char *text, double *value) {
  Trajectory *trajectory = reader->trajectory;
  const Column column = reader->columns[field];
  const char *name = reader->names[field];
  *value = NAN;
  if (!*text)
    return column != COLUMN_TIME || REFUSE(reader, "the row has no %s", "time");
  if (!read_number(reader, name, text, value))
    return false;
  if (column == COLUMN_TIME) {
    const double before = trajectory->row_count ? *(value - trajectory->column_count) : 0;
    return *value >= before || REFUSE(reader, "the time goes back, from %g to %g", before, *value);
  }
  if (column == COLUMN_SET) {
    if (*value < 1 || *value > UINT32_MAX || *value != round(*value))
      return REFUSE(reader, "%s: '%s' is not a whole number from 1", name, text);
    trajectory->last_set = MAX(trajectory->last_set, (uint32_t)*value);
  }
  const bool is_elevation = column >= COLUMN_DIRECTIONS && (column - COLUMN_DIRECTIONS) % 2;
  return !is_elevation || fabs(*value) <= 90 ||
         REFUSE(reader, "%s: '%s' is not from -90 to 90 degrees", name, text);
}

static bool read_row(Reader *reader, char *row) {
  Trajectory *trajectory = reader->trajectory;
  const size_t columns = trajectory->column_count, wanted = reader->field_count;
  const char *fields[MOST_FIELDS];
  size_t whole;
  const size_t count = csv_split(row, reader->separator, fields, wanted, &whole);
  size_t needed = wanted;
  while (reader->columns[needed - 1] == COLUMN_COUNT)
    needed--;
  if (count > wanted || (reader->separator == ' ' ? count : whole) < needed)
    return REFUSE(reader, "the header has %zu columns, and this row %zu", wanted, count);
  if (trajectory->row_count == reader->room) {
    double *more = reallocarray(trajectory->cells, reader->room = 2 * reader->room + 16,
                                columns * sizeof *more);
    if (!more)
      return REFUSE(reader, "%s", "out of memory");
    trajectory->cells = more;
  }
  double *cells = trajectory->cells + trajectory->row_count * columns;
  for (size_t i = 0; i < wanted; i++)
    if (reader->columns[i] == COLUMN_COUNT ? !is_remark(reader, i, fields[i])
                                           : !read_cell(reader, i, fields[i], cells++))
      return false;
  trajectory->row_count++;
  return true;
}

bool trajectory_read(Trajectory *trajectory, Csv *csv, PinfoldError *why) {
  *trajectory = (Trajectory){.name = csv->name};
  Reader reader = {.csv = csv, .trajectory = trajectory, .why = why};
  bool good = read_header(&reader);
  for (char *row; good && (row = csv_next_row(csv));)
    good = read_row(&reader, row);
  if (good && !trajectory->row_count)
    error_format(why, "%s: has no rows under its header", csv->name);
  return good && trajectory->row_count;
}

static double time_of(const Trajectory *trajectory, size_t row) {
  return trajectory->cells[row * trajectory->column_count + trajectory->time_column];
}

double trajectory_first_change(const Trajectory *trajectory) {
  return trajectory->row_count > 1 ? time_of(trajectory, 1) : 0;
}

static void store(PinfoldMotion *motion, Column column, double value) {
  float *const fields[] = {NULL,
                           &motion->pose.yaw,
                           &motion->pose.pitch,
                           &motion->pose.roll,
                           &motion->position.x,
                           &motion->position.y,
                           &motion->position.z};
  if (column >= COLUMN_DIRECTIONS) {
    PinfoldDirection *direction = &motion->directions[(column - COLUMN_DIRECTIONS) / 2];
    *((column - COLUMN_DIRECTIONS) % 2 ? &direction->elevation : &direction->azimuth) =
        (float)value;
  } else if (column == COLUMN_SET) {
    motion->set = (uint32_t)value;
  } else if (column != COLUMN_TIME) {
    *fields[column] = (float)value;
  }
}

void trajectory_start(const Trajectory *trajectory, uint32_t inputs, PinfoldMotion *motion) {
  uint32_t places = 0, azimuths = 0;
  for (size_t c = 0; c < trajectory->column_count; c++) {
    const Column column = trajectory->columns[c];
    if (isnan(trajectory->cells[c]))
      continue;
    store(motion, column, trajectory->cells[c]);
    places += column >= COLUMN_X && column <= COLUMN_Z;
    azimuths += column >= COLUMN_DIRECTIONS && (column - COLUMN_DIRECTIONS) % 2 == 0;
  }
  motion->has_position |= places == 3;
  if (azimuths == inputs)
    motion->direction_count = inputs;
}

static void tell_engine(const Playhead *playhead, Column column) {
  const PinfoldMotion *now = &playhead->now;
  if (column >= COLUMN_DIRECTIONS) {
    const uint32_t input = (column - COLUMN_DIRECTIONS) / 2;
    pinfold_set_direction(playhead->engine, input, now->directions[input]);
  } else if (column == COLUMN_SET) {
    pinfold_choose_sets(playhead->engine, PINFOLD_ALL, &(PinfoldWeight){now->set, 1}, 1);
  } else if (column >= COLUMN_X) {
    pinfold_set_position(playhead->engine, now->position);
  } else if (column >= COLUMN_YAW) {
    pinfold_set_pose(playhead->engine, now->pose);
  }
}

uint64_t playhead_advance(Playhead *playhead, uint64_t frame) {
  const Trajectory *trajectory = playhead->trajectory;
  for (; playhead->row < trajectory->row_count; playhead->row++) {
    const uint64_t own = (uint64_t)round(time_of(trajectory, playhead->row) * playhead->rate);
    const uint64_t due = playhead->row && own ? own + playhead->delay : 0;
    if (due > frame)
      return due - frame;
    const double *cells = trajectory->cells + playhead->row * trajectory->column_count;
    for (size_t c = 0; c < trajectory->column_count; c++)
      if (!isnan(cells[c])) {
        store(&playhead->now, trajectory->columns[c], cells[c]);
        tell_engine(playhead, trajectory->columns[c]);
      }
  }
  return UINT64_MAX;
}
