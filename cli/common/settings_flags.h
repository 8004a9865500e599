// SPDX-License-Identifier: ISC
#ifndef PINFOLD_CLI_SETTINGS_FLAGS_H
#define PINFOLD_CLI_SETTINGS_FLAGS_H

#include "flags.h"

#include <pinfold/settings.h>

/// Adds --late, --device, --slack and --gpu-memory to the last section of the help. [main thread]
void settings_flags_add(CommandLine *line, PinfoldSettings *settings);

#endif
