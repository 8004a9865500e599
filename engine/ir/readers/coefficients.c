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

typedef enum { COLUMN_TAPS, COLUMN_INDEX, COLUMN_SECONDS, COLUMN_FREQUENCY, COLUMN_AXIS } Column;

/// An axis of frequencies reaches at least this far.
#define LEAST_TOP_HZ 100

/// With some room, as it may be printed with few digits.
static bool is_sample_interval(double seconds) {
  return seconds > 0.999 / PINFOLD_MAX_RATE && seconds < 1.001 / PINFOLD_MIN_RATE;
}

/// Taps rise and fall, so a first column that only rises is an axis.
static Column first_column(const Table *table, double *step) {
  if (table->columns < 2 || table->rows < 2)
    return COLUMN_TAPS;
  const double first = cell(table, 0, 0), last = cell(table, table->rows - 1, 0);
  *step = (last - first) / (double)(table->rows - 1);
  bool even = true;
  for (size_t row = 1; row < table->rows; row++) {
    if (cell(table, row, 0) <= cell(table, row - 1, 0))
      return COLUMN_TAPS;
    even = even && fabs(cell(table, row, 0) - first - (double)row * *step) < *step / 4;
  }
  const bool counts = even && *step == 1 && (first == 0 || first == 1);
  if (table->mentions_frequency && last >= LEAST_TOP_HZ && !(counts && table->columns == 2))
    return COLUMN_FREQUENCY;
  if (counts && table->rows > 2)
    return COLUMN_INDEX;
  if (even && is_sample_interval(*step))
    return COLUMN_SECONDS;
  if (first >= 0 && last >= LEAST_TOP_HZ && table->rows > 2)
    return COLUMN_FREQUENCY;
  return table->rows > 4 ? COLUMN_AXIS : COLUMN_TAPS; // A few taps may rise by chance.
}

/// Intervals are printed with few digits, so one near a usual rate means that rate.
static uint32_t rate_of(double interval) {
  static const uint32_t families[] = {8000, 11025, 12000};
  const double rate = fmin(1 / interval, UINT32_MAX);
  for (size_t f = 0; f < COUNT_OF(families); f++)
    for (uint32_t usual = families[f]; usual <= PINFOLD_MAX_RATE; usual *= 2)
      if (fabs(rate / usual - 1) < 5e-4)
        return usual;
  return (uint32_t)fmax(round(rate), 1);
}

/// Sets the clip's channels, length and rate. `skipped` counts the columns that hold no taps.
static PinfoldStatus interpret(Clip *clip, const Table *table, size_t *skipped, Report *report,
                               PinfoldError *why) {
  double step = 0;
  const Column column = first_column(table, &step);
  if (column == COLUMN_FREQUENCY)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: holds a frequency response, not an impulse response: export the impulse "
                "response instead",
                clip->path);
  if (column == COLUMN_AXIS)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: the first column only rises, but is neither an index nor seconds: keep just "
                "the columns of taps",
                clip->path);
  *skipped = column != COLUMN_TAPS;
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
  if (table->interval > 0 || column == COLUMN_SECONDS)
    clip->rate = rate_of(table->interval > 0 ? table->interval : step);
  if (table->declared_length > (double)clip->frames)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: truncated: its header says %.0f samples, but %llu follow", clip->path,
                table->declared_length, (unsigned long long)clip->frames);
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
  (void)snprintf(clip->format, sizeof clip->format, "%s", table.interval > 0 ? "REW text" : "text");
  free(table.values);
  return status;
}
