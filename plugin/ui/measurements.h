// SPDX-License-Identifier: ISC
// Finds which measurements of a bank the inputs take as the head and the sources move. It asks the
// loader, which chooses as the plugin does. [UI thread]
#ifndef PINFOLD_UI_MEASUREMENTS_H
#define PINFOLD_UI_MEASUREMENTS_H

#include "picture.h"
#include "text.h"

#include <pinfold/bank.h>

typedef struct {
  uint32_t input, set;
  float weight;
  PinfoldDirection direction; ///< In the room.
  Words place;
} Measurement;

typedef struct {
  size_t count;
  bool of_room; ///< The inputs have no directions: they are the sources of the file.
  Measurement at[PLUGIN_SOURCES * PINFOLD_MAX_WEIGHTS]; ///< By input, the heaviest first.
  char bank[256];                                       ///< What it holds, in words.
} Measured;

/// Starts as zeros.
typedef struct {
  Measured found;
  struct MeasurementsTask *task;
  bool busy, running; ///< As in PictureWorker.
  unsigned formings;  ///< The picture's, at the last start.
  double made_at;
} Measurements;

/// Takes at most half a core `by_hand`, and else a tenth. True if `found` has been replaced.
bool measurements_tick(Measurements *measurements, const Sound *sound, const Picture *picture,
                       bool by_hand, double now);
void measurements_stop(Measurements *measurements);

#endif
