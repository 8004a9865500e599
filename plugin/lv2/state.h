// SPDX-License-Identifier: ISC
// Saves and restores the named files. The host saves the controls. [not audio]
#ifndef PINFOLD_LV2_STATE_H
#define PINFOLD_LV2_STATE_H

#include <lv2/state/state.h>

LV2_State_Status state_save(LV2_Handle instance, LV2_State_Store_Function store,
                            LV2_State_Handle handle, uint32_t flags,
                            const LV2_Feature *const *features);

/// A file that fails to load is no failure here: its name is kept, and the report says why.
LV2_State_Status state_restore(LV2_Handle instance, LV2_State_Retrieve_Function retrieve,
                               LV2_State_Handle handle, uint32_t flags,
                               const LV2_Feature *const *features);

#endif
