// SPDX-License-Identifier: ISC
// The commands of jconvolver's configuration files, and mcfx's packed matrix.
#ifndef PINFOLD_IR_CONFIGS_CONF_H
#define PINFOLD_IR_CONFIGS_CONF_H

#include "ir/layouts/load_context.h"

/// Follows the commands in `text`, which it overwrites.
PinfoldStatus conf_read(const Load *load, char *text, PinfoldError *why);

#endif
