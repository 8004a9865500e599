// SPDX-License-Identifier: ISC
// Any bytes as a motion file, as a list of files, and as a tracker's packet.
#include "../../cli/trajectory.h"
#include "common/tracker.h"
#include "support/fuzzing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds) {
  if (!holds)
    abort();
}

static bool read_table(Csv *csv, char *bytes, size_t size) {
  FILE *file = fmemopen(bytes, size, "r");
  require(file);
  const bool good = csv_read(csv, file, "table", NULL);
  fclose(file);
  return good;
}

static void play(const Trajectory *trajectory) {
  Playhead playhead = {.trajectory = trajectory, .rate = PINFOLD_MAX_RATE, .delay = 7};
  require(!pinfold_engine_new(2, 2, playhead.rate, &playhead.engine, NULL));
  trajectory_start(trajectory, 2, &playhead.now);
  for (uint64_t frame = 0, step; (step = playhead_advance(&playhead, frame)) != UINT64_MAX;) {
    const PinfoldMotion *now = &playhead.now;
    require(step > 0 && isfinite(now->pose.yaw + now->position.z) &&
            fabsf(now->directions[0].elevation) <= 90);
    frame += step;
  }
  require(playhead.row == trajectory->row_count);
  pinfold_engine_free(playhead.engine);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (!size)
    return 0;
  char *copy = memcpy(malloc(size), bytes, size);
  Csv csv;
  Trajectory trajectory = {0};
  PinfoldError why;
  if (read_table(&csv, copy, size) && trajectory_read(&trajectory, &csv, &why))
    play(&trajectory);
  free(trajectory.cells);
  free(csv.text);

  const char *fields[3];
  if (read_table(&csv, copy, size))
    for (char *row; (row = csv_next_row(&csv));)
      csv_split(row, csv_separator(row, 3), fields, 3, NULL);
  free(csv.text);

  for (TrackerKind kind = TRACKER_SPARTA; kind <= TRACKER_OPENTRACK; kind++) {
    Tracker tracker = {.setup.kind = kind};
    tracker_take(&tracker, copy, size);
    const PinfoldPose pose = tracker.tracked.pose;
    require(isfinite(pose.yaw + pose.pitch + pose.roll + tracker.tracked.place.x));
  }
  free(copy);
  return 0;
}
