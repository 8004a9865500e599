// SPDX-License-Identifier: ISC
// The flags that render, jack, info and export share: which filter, shaped how, on which engine.
// [main thread]
#ifndef PINFOLD_CLI_OPTIONS_H
#define PINFOLD_CLI_OPTIONS_H

#include "common/command_line.h"

#include <pinfold/ir.h>
#include <pinfold/motion.h>
#include <pinfold/settings.h>

typedef struct {
  PinfoldIrOptions ir;
  PinfoldSettings settings;
  float dry, wet; ///< Linear.
  PinfoldMotion motion;
  const char **files, **stages;
} Options;

/// Adds the shared flags to the command's own, and reads the arguments as flags_parse does. The
/// Options must not move afterwards.
void options_parse(Options *options, CommandLine *line, bool has_engine, int argc, char **argv);

void options_free(Options *options);

/// Loads the filter, or reports why not and gives NULL.
PinfoldIr *options_load(const Options *options);

/// Whether writing `path` leaves the filter's files alone. If not, it says so of the `result`.
bool options_spared(const PinfoldIr *ir, const char *path, const char *result);

/// Prints the loader's warnings.
void options_warn(const PinfoldIr *ir);

/// Reports why the filter cannot run.
void options_blame(const Options *options, const PinfoldError *why);

#endif
