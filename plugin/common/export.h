// SPDX-License-Identifier: ISC
// Writes a filter as one sound file, which loads as the same filter. It prints nothing and keeps no
// state, so a plugin may call it. [not audio]
#ifndef PINFOLD_COMMON_EXPORT_H
#define PINFOLD_COMMON_EXPORT_H

#include "common/sample_format.h"

#include <pinfold/ir.h>

#include <stdio.h>

typedef struct {
  /// 0: the filter's length. A shorter filter is padded, and a longer one is cut with a fade.
  uint32_t frames;
  SampleFormat format;
  bool mono;      ///< One channel: the mean of the outputs, for one signal on all the inputs.
  bool turn_down; ///< Integer samples that would clip are scaled to fit, and not refused.
  bool raw;       ///< Little-endian samples alone, and not WAV.
} ExportSpec;

typedef struct {
  uint32_t channels, frames;
  PinfoldLayout layout; ///< How the channels are ordered: parallel, spread or matrix.
  float peak;           ///< Of the samples, before they were turned down.
  float turned_down_db; ///< 0 or more.
  float lost_share;     ///< Of the energy, to the cut and its fade: from 0 to 1.
} ExportResult;

/// Writes to a stream, which need not seek, and is called `name` in an error. A refusal comes
/// before the first byte.
PinfoldStatus export_write(const PinfoldFilter *filter, const ExportSpec *spec, FILE *to,
                           const char *name, ExportResult *result, PinfoldError *why);

/// Writes a file that appears whole or not at all. Without `replace`, a file that is there already
/// gives PINFOLD_BUSY.
PinfoldStatus export_save(const PinfoldFilter *filter, const ExportSpec *spec, const char *path,
                          bool replace, ExportResult *result, PinfoldError *why);

#endif
