// SPDX-License-Identifier: ISC
// The flags that render, jack and info share: which filter, shaped how, on which engine.
// [main thread]
#ifndef PINFOLD_CLI_OPTIONS_H
#define PINFOLD_CLI_OPTIONS_H

#include "common/command_line.h"

#include <pinfold/ir.h>
#include <pinfold/settings.h>

typedef struct {
  PinfoldIrOptions ir;
  PinfoldSettings settings;
  float dry, wet; ///< Linear.
  const char **files;
} Options;

/// Adds the shared flags to the command's own, and reads the arguments as flags_parse does.
void options_parse(Options *options, CommandLine *line, int argc, char **argv);

void options_free(Options *options);

/// Loads the filter, or reports why not and gives NULL.
PinfoldIr *options_load(const Options *options);

/// Reports why the filter cannot run.
void options_blame(const Options *options, const PinfoldError *why);

#endif
