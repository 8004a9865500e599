// SPDX-License-Identifier: ISC
// A motion file: where the listener and the inputs are at each time. [main thread]
#ifndef PINFOLD_CLI_TRAJECTORY_H
#define PINFOLD_CLI_TRAJECTORY_H

#include "csv.h"

#include <pinfold/bank.h>

/// Each input has an azimuth and an elevation, in turn.
typedef enum {
  COLUMN_TIME,
  COLUMN_YAW,
  COLUMN_PITCH,
  COLUMN_ROLL,
  COLUMN_X,
  COLUMN_Y,
  COLUMN_Z,
  COLUMN_SET,
  COLUMN_DIRECTIONS,
  COLUMN_COUNT = COLUMN_DIRECTIONS + 2 * PINFOLD_MAX_CHANNELS,
} Column;

typedef struct {
  const char *name;
  Column columns[COLUMN_COUNT];
  size_t column_count, time_column;
  double *cells; ///< Row by row. NaN where a cell is empty, and its value holds.
  size_t row_count;
  uint32_t last_input, last_set; ///< The highest that it names, from 1; or 0.
} Trajectory;

/// Free `cells`, also after a failure.
bool trajectory_read(Trajectory *trajectory, Csv *csv, PinfoldError *why);

/// Puts the first row into what a bank for `inputs` inputs is loaded with, as far as that is whole.
void trajectory_start(const Trajectory *trajectory, uint32_t inputs, PinfoldMotion *motion);

/// When the second row takes effect, in seconds; 0 without one.
double trajectory_first_change(const Trajectory *trajectory);

typedef struct {
  const Trajectory *trajectory;
  PinfoldEngine *engine;
  uint32_t rate;
  uint64_t delay;    ///< The frames before time 0.
  PinfoldMotion now; ///< Give it the start, for the columns that the file lacks.
  size_t row;
} Playhead;

/// Tells the engine of the rows up to `frame`. Gives the frames until the next, or UINT64_MAX.
uint64_t playhead_advance(Playhead *playhead, uint64_t frame);

#endif
