// SPDX-License-Identifier: ISC
// The extensions that have files of their own.
#ifndef PINFOLD_CLAP_EXTENSIONS_H
#define PINFOLD_CLAP_EXTENSIONS_H

#include "api.h"

extern const clap_plugin_params_t params_extension;
extern const clap_plugin_state_t state_extension;

// Only in a build with the editor.
extern const clap_plugin_gui_t gui_extension;
extern const clap_plugin_timer_support_t timer_extension;

#endif
