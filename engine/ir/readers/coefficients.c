// SPDX-License-Identifier: ISC
#include "ir/readers/coefficients.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/readers/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double cell(const Table *table, size_t row, size_t column) {
  return table->values[row * table->columns + column];
}

typedef enum { COLUMN_TAPS, COLUMN_INDEX, COLUMN_TIME, COLUMN_FREQUENCY, COLUMN_AXIS } Column;

/// An axis of frequencies reaches at least this far.
#define LEAST_TOP_HZ 100

/// A column, as a straight line.
typedef struct {
  double first, last, step;
  double resolution; ///< The last decimal that is printed.
  bool rises, never_falls;
  bool is_long; ///< A few taps may rise by chance.
  bool even;    ///< To within that decimal.
} Axis;

static Axis measure_axis(const Table *table, size_t column) {
  Axis axis = {cell(table, 0, column), cell(table, table->rows - 1, column),
               .resolution = 1,        .is_long = table->rows > 4,
               .rises = true,          .never_falls = true};
  axis.step = (axis.last - axis.first) / (double)(table->rows - 1);
  double worst = 0;
  for (size_t row = 1; row < table->rows && axis.never_falls; row++) {
    const double value = cell(table, row, column);
    axis.rises = axis.rises && value > cell(table, row - 1, column);
    axis.never_falls = value >= cell(table, row - 1, column);
    worst = fmax(worst, fabs(value - axis.first - (double)row * axis.step));
    while (axis.resolution > 1e-12 && fabs(remainder(value / axis.resolution, 1)) > 1e-4)
      axis.resolution /= 10;
  }
  const bool rounded =
      worst <= axis.resolution * 1.001 && axis.last - axis.first >= 4 * axis.resolution;
  axis.even = axis.never_falls && (worst < axis.step / 4 || (rounded && axis.resolution < 1));
  return axis;
}

/// The usual rates within `tolerance` of `*rate`, which becomes the last of them.
static size_t match_usual(double *rate, double tolerance) {
  static const uint32_t families[] = {8000, 11025, 12000};
  const double measured = *rate;
  size_t count = 0;
  for (size_t f = 0; f < COUNT_OF(families); f++) {
    for (uint32_t usual = families[f]; usual <= PINFOLD_MAX_RATE; usual *= 2) {
      if (fabs(measured / usual - 1) < tolerance) {
        *rate = usual;
        count++;
      }
    }
  }
  return count;
}

/// Intervals are printed with few digits, so one this near to a usual rate means that rate.
#define RATE_TOLERANCE 5e-4

/// Whether the axis is time, in seconds, ms or µs. `*rate` is 0 if its digits leave that open.
static bool is_time(const Heading *heading, const Axis *axis, double *rate) {
  const bool named[] = {true, heading->mentions_ms, heading->mentions_us};
  for (size_t unit = 0; axis->even && unit < COUNT_OF(named); unit++) {
    const double slack = fmax(axis->resolution / (axis->last - axis->first), RATE_TOLERANCE);
    const double measured = pow(1000, (double)unit) / axis->step;
    *rate = measured;
    const bool exact = match_usual(rate, RATE_TOLERANCE);
    const size_t usual = exact ? 1 : match_usual(rate, fmin(slack, 0.25));
    const bool possible = usual || (measured >= PINFOLD_MIN_RATE && measured <= PINFOLD_MAX_RATE);
    const bool unnamed_ms =
        unit == 1 && axis->is_long && usual == 1 && slack < 0.02 && !heading->mentions_frequency;
    if (possible && (named[unit] || unnamed_ms)) {
      *rate = usual > 1 ? 0 : round(*rate);
      return true;
    }
  }
  *rate = 0;
  return false;
}

/// Taps rise and fall, so a first column that only rises is an axis.
static Column first_column(const Table *table, double *rate) {
  if (table->columns < 2 || table->rows < 2)
    return COLUMN_TAPS;
  const Axis axis = measure_axis(table, 0);
  const Heading *heading = &table->heading;
  const bool counts = axis.rises && axis.even && axis.step == 1 && axis.resolution == 1 &&
                      axis.first <= 1 && (axis.first >= 0 || axis.is_long);
  if (axis.rises && heading->mentions_frequency && axis.last >= LEAST_TOP_HZ &&
      !(counts && table->columns == 2) && !heading->mentions_ms)
    return COLUMN_FREQUENCY;
  if (counts && table->rows > 2)
    return COLUMN_INDEX;
  if (is_time(heading, &axis, rate))
    return COLUMN_TIME;
  if (!axis.rises)
    return COLUMN_TAPS;
  if (axis.first >= 0 && axis.last >= LEAST_TOP_HZ && table->rows > 2)
    return COLUMN_FREQUENCY;
  return axis.is_long ? COLUMN_AXIS : COLUMN_TAPS;
}

/// The place, from 1, of a later column that is time at a usual rate, or an index; else 0.
static size_t misplaced_axis(const Table *table) {
  enum { ENOUGH_ROWS = 8 };
  for (size_t column = 1; table->rows >= ENOUGH_ROWS && column < table->columns; column++) {
    const Axis axis = measure_axis(table, column);
    double rate;
    if ((axis.even && axis.step == 1) ||
        (is_time(&table->heading, &axis, &rate) && match_usual(&rate, RATE_TOLERANCE)))
      return column + 1;
  }
  return 0;
}

/// Levels lie far to one side of zero, and taps, also as whole numbers, do not.
static bool holds_decibels(const Table *table, size_t skipped) {
  enum { FAR = 10, ENOUGH = 16 };
  size_t count = 0, low = 0, high = 0;
  bool fractions = false;
  for (size_t i = 0; i < table->count; i++) {
    if (skipped && i % table->columns == 0)
      continue;
    count++;
    low += table->values[i] < -FAR;
    high += table->values[i] > FAR;
    fractions = fractions || table->values[i] != floor(table->values[i]);
  }
  if (4 * low > 3 * count)
    return table->heading.mentions_decibels || (fractions && count >= ENOUGH);
  return 4 * high > 3 * count && fractions && table->heading.column_in_decibels;
}

static uint32_t stated_rate(const Heading *heading, double axis_rate) {
  if (!(heading->interval > 0))
    return (uint32_t)(heading->rate > 0 ? heading->rate : axis_rate);
  double rate = fmin(1 / heading->interval, UINT32_MAX);
  match_usual(&rate, RATE_TOLERANCE);
  return (uint32_t)fmax(round(rate), 1);
}

/// Sets the clip's channels, length and rate. `skipped` counts the columns that hold no taps.
static PinfoldStatus interpret(Clip *clip, const Table *table, size_t *skipped, Report *report,
                               PinfoldError *why) {
  double axis_rate = 0;
  const Column column = first_column(table, &axis_rate);
  if (column == COLUMN_FREQUENCY)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: holds a frequency response, not an impulse response: export the impulse "
                "response instead",
                clip->path);
  if (column == COLUMN_AXIS)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: the first column only rises, but is neither an index nor a time at an audio "
                "rate: keep just "
                "the columns of taps",
                clip->path);
  const size_t misplaced = misplaced_axis(table);
  if (misplaced)
    return FAIL(
        why, PINFOLD_BAD_FILE,
        "%s: column %zu is a time or an index, not taps: make it the only one, and the first",
        clip->path, misplaced);
  *skipped = column != COLUMN_TAPS;
  if (holds_decibels(table, *skipped))
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: holds levels in dB, not taps: export the impulse response on a linear scale",
                clip->path);
  const size_t channels = table->rows == 1 ? 1 : table->columns - *skipped;
  if (channels > 1 && (table->wrapped || channels > table->rows))
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: %zu rows of %zu numbers may be one list or several channels: put one number "
                "on each line, or each channel in a column",
                clip->path, table->rows, table->columns);
  if (channels > 1)
    report_warn(report, "%s: its %zu columns are taken as channels", clip->path, channels);
  if (table->doubtful_title)
    report_warn(report, "%s:%zu: this line is taken as a title, not as a tap", clip->path,
                table->doubtful_title);
  clip->channels = (uint32_t)channels;
  clip->frames = table->rows == 1 ? table->columns : table->rows;
  clip->rate = stated_rate(&table->heading, axis_rate);
  if (column == COLUMN_TIME && !clip->rate)
    report_warn(report,
                "%s: its times have too few digits to give a rate, so it counts as a file that "
                "does not say",
                clip->path);
  if (table->heading.declared_length > (double)clip->frames)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: truncated: its header says %.0f samples, but %llu follow", clip->path,
                table->heading.declared_length, (unsigned long long)clip->frames);
  return PINFOLD_OK;
}

static PinfoldStatus copy_taps(Clip *clip, const Table *table, size_t skipped, PinfoldError *why) {
  clip->samples = malloc(clip->channels * clip->frames * sizeof *clip->samples);
  if (!clip->samples)
    return FAIL_NO_MEMORY(why);
  const size_t stride = skipped + clip->channels;
  for (size_t channel = 0; channel < clip->channels; channel++)
    for (size_t frame = 0; frame < clip->frames; frame++)
      clip->samples[channel * clip->frames + frame] =
          (float)table->values[frame * stride + skipped + channel];
  return PINFOLD_OK;
}

PinfoldStatus coefficients_parse(Clip *clip, char *text, Report *report, PinfoldError *why) {
  Table table;
  size_t skipped = 0;
  PinfoldStatus status = table_read(&table, clip->path, text, why);
  if (!status)
    status = interpret(clip, &table, &skipped, report, why);
  if (!status)
    status = copy_taps(clip, &table, skipped, why);
  (void)snprintf(clip->format, sizeof clip->format, "%s",
                 table.heading.interval > 0 ? "REW text" : "text");
  free(table.values);
  return status;
}
