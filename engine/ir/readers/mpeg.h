// SPDX-License-Identifier: ISC
// MP3 and its kin.
#ifndef PINFOLD_IR_READERS_MPEG_H
#define PINFOLD_IR_READERS_MPEG_H

#include "ir/readers/clip.h"

/// Decodes the whole file into the clip.
PinfoldStatus mpeg_read(Clip *clip, PinfoldError *why);

#endif
