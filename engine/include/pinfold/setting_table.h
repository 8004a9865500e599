// SPDX-License-Identifier: ISC
// The settings that users choose, by number, for code that makes flags, ports or keys of them.
#ifndef PINFOLD_SETTING_TABLE_H
#define PINFOLD_SETTING_TABLE_H

#include <pinfold/settings.h>
#include <pinfold/shaping.h>

/// The list only grows.
typedef enum {
  PINFOLD_SETTING_BACKEND = 0,
  PINFOLD_SETTING_TIMING = 1,
  PINFOLD_SETTING_LATE = 2,
  PINFOLD_SETTING_BLOCK = 3,
  PINFOLD_SETTING_DEVICE = 4,
  PINFOLD_SETTING_SLACK = 5,
  PINFOLD_SETTING_GPU_MEMORY = 6,
  PINFOLD_SETTING_CROSSFADE = 7,
  PINFOLD_SETTING_PRECISION = 8,
} PinfoldSettingId;

#define PINFOLD_SETTING_COUNT 9u

/// Describes one field of PinfoldSettings. The library may add fields at its end.
typedef struct {
  PinfoldParameter parameter; ///< Its unit may also be "frames" or "MB".
  bool whole;                 ///< A number that takes no fraction.
  const char *const *labels;  ///< The choices as people read them, or NULL.
  const char *details;        ///< Sentences for a manual, one a line.
  const char *variable;       ///< The environment variable that stands in for auto, or NULL.
} PinfoldSettingInfo;

/// In static storage; NULL past the last one. [any thread]
PINFOLD_API PINFOLD_REALTIME const PinfoldSettingInfo *pinfold_setting_info(PinfoldSettingId id);

/// Sets a field from text: a choice's name, or a number, which its unit may follow. A value out of
/// range is an error. [not audio]
PINFOLD_API PinfoldStatus pinfold_setting_parse(PinfoldSettings *settings, PinfoldSettingId id,
                                                const char *text, PinfoldError *why);

#endif
