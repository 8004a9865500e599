// SPDX-License-Identifier: ISC
#ifndef PINFOLD_PLAN_SETTINGS_H
#define PINFOLD_PLAN_SETTINGS_H

#include <pinfold/setting_table.h>

/// Sets a field from its environment variable, if that is set. An error names the variable.
/// [not audio]
PinfoldStatus settings_from_environment(PinfoldSettings *settings, PinfoldSettingId id,
                                        PinfoldError *why);

/// Checks the settings, which may be NULL, and fills in their defaults. [not audio]
PinfoldStatus settings_complete(const PinfoldSettings *given, uint32_t block_hint,
                                PinfoldSettings *settings, PinfoldError *why);

#endif
