// SPDX-License-Identifier: ISC
// Tells first-order B-format from true stereo, by the taps.
#ifndef PINFOLD_IR_LAYOUTS_B_FORMAT_H
#define PINFOLD_IR_LAYOUTS_B_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool looks_like_b_format(const float *const channels[4], size_t frames, uint32_t rate);

#endif
