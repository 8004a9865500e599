// SPDX-License-Identifier: ISC
// The flags that render, jack, info and export share: which filter, shaped how, on which engine.
// [main thread]
#ifndef PINFOLD_CLI_OPTIONS_H
#define PINFOLD_CLI_OPTIONS_H

#include "common/blend.h"
#include "common/command_line.h"

#include <pinfold/ir.h>
#include <pinfold/motion.h>
#include <pinfold/settings.h>

typedef struct {
  PinfoldIrOptions ir;
  PinfoldSettings settings;
  float dry, wet; ///< Linear.
  Blend blend;
  PinfoldMotion motion;
  const char **files, **stages;
} Options;

/// Adds the shared flags to the command's own, and reads the arguments as flags_parse does. The
/// Options must not move afterwards.
void options_parse(Options *options, CommandLine *line, bool has_engine, int argc, char **argv);

void options_free(Options *options);

/// Reports why the filter cannot run.
void options_blame(const Options *options, const PinfoldError *why);

#endif
