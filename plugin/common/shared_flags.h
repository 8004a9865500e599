// SPDX-License-Identifier: ISC
// The flags that commands share with each other and with the slot file, made from the library's
// tables. Each stores into what it is given. [not audio]
#ifndef PINFOLD_COMMON_SHARED_FLAGS_H
#define PINFOLD_COMMON_SHARED_FLAGS_H

#include "common/blend.h"
#include "common/flags.h"

#include <pinfold/ir.h>
#include <pinfold/motion.h>
#include <pinfold/setting_table.h>

typedef enum {
  READING_LAYOUT,
  READING_RATE,
  READING_FORMAT,
  READING_COMPENSATION,
  READING_LATENCY,
  READING_FLAG_COUNT,
} ReadingFlagId;

/// One of those that say how files are read.
Flag reading_flag(ReadingFlagId id, PinfoldIrOptions *options);

Flag motion_flag(PinfoldMotionId id, PinfoldMotion *motion);

Flag shaping_flag(PinfoldShapeId id, PinfoldShaping *shaping);

/// blend-gain and its kin, which act on the layer that was named last. Past the last, it has no
/// name.
Flag layer_flag(PinfoldLayerControl control, Blend *blend);

/// The mix and the equaliser, by number. Past the last, it has no name.
Flag live_flag(unsigned index, Blend *blend);

Flag strict_flag(Blend *blend);

Flag setting_flag(PinfoldSettingId id, PinfoldSettings *settings);

/// `level` is one of levels.h; `gain` is linear.
Flag level_flag(const PinfoldParameter *level, float *gain);

#endif
