// SPDX-License-Identifier: ISC
#ifndef PINFOLD_CLI_PLOT_H
#define PINFOLD_CLI_PLOT_H

#include <pinfold/analysis.h>
#include <pinfold/ir.h>

/// Draws waveform, decay and frequency response as SVG. The legend counts outputs from
/// `first_output`. [main thread]
bool plot_write(const char *path, const PinfoldIr *ir, const PinfoldAnalysis *whole,
                uint32_t first_output);

#endif
