// SPDX-License-Identifier: ISC
// From channels that stand side by side to paths.
#ifndef PINFOLD_IR_LAYOUTS_ROUTING_H
#define PINFOLD_IR_LAYOUTS_ROUTING_H

#include "ir/layouts/load_context.h"

/// Lays out the channels of `clips`.
PinfoldStatus routing_read(const Load *load, Clip *const *clips, size_t count, PinfoldError *why);

/// Warns if those clips are four channels that look like B-format. They must be loaded.
void routing_check_b_format(const Load *load, Clip *const *clips, size_t count);

#endif
