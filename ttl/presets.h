// SPDX-License-Identifier: ISC
// The presets that the bundle comes with.
#ifndef PINFOLD_TTL_PRESETS_H
#define PINFOLD_TTL_PRESETS_H

#include "common/ports.h"

#include <stdio.h>

/// Names each preset, for the manifest.
void presets_list(FILE *out);

void presets_describe(FILE *out);

#endif
