// SPDX-License-Identifier: ISC
// The filter that the options describe. [main thread]
#ifndef PINFOLD_CLI_LOADED_H
#define PINFOLD_CLI_LOADED_H

#include "options.h"

/// It starts as zeros.
typedef struct {
  Blended blended;
  const PinfoldIr *ir;   ///< The first layer.
  PinfoldFilter *filter; ///< The wet signal, of all layers.
  float dry, wet;        ///< Linear, with the mix control.
  bool seeks_reverb; ///< A reverb time is asked for, and the layers are as their files have them.
} Loaded;

/// Clear it, also after a failure.
PinfoldStatus loaded_read(Loaded *loaded, const Options *options, PinfoldError *why);

void loaded_clear(Loaded *loaded);

/// Whether writing `path` leaves the filter's files alone. If not, it says so of the `result`.
bool loaded_is_spared(const Loaded *loaded, const char *path, const char *result);

/// Prints the loader's warnings, and those of flags that miss their aim.
void loaded_warn(const Loaded *loaded);

#endif
