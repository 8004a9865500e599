// SPDX-License-Identifier: ISC
#ifndef PINFOLD_PLAN_SETTINGS_H
#define PINFOLD_PLAN_SETTINGS_H

#include <pinfold/settings.h>

/// Checks the settings, which may be NULL, and fills in their defaults. [not audio]
PinfoldStatus settings_complete(const PinfoldSettings *given, uint32_t block_hint,
                                PinfoldSettings *settings, PinfoldError *why);

#endif
