// SPDX-License-Identifier: ISC
// The part of a plot that shows a matrix: a cell for each path, shaded by its peak gain.
// [main thread]
#ifndef PINFOLD_CLI_PATH_MAP_H
#define PINFOLD_CLI_PATH_MAP_H

#include "facts.h"

#include <stdio.h>

/// 0 for a single input and output, which need no map.
double path_map_height(const Facts *facts);

void path_map_draw(FILE *file, double top, const Facts *facts);

#endif
