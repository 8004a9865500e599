// SPDX-License-Identifier: ISC
#ifndef PINFOLD_CLI_PLOT_H
#define PINFOLD_CLI_PLOT_H

#include "facts.h"

/// Draws waveform, decay, frequency response, phase, group delay and a map of the paths as SVG.
/// The facts must have every path. [main thread]
bool plot_write(const char *path, const Facts *facts);

#endif
