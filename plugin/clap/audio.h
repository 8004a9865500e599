// SPDX-License-Identifier: ISC
// The audio thread's side: events in and out, and the callback.
#ifndef PINFOLD_CLAP_AUDIO_H
#define PINFOLD_CLAP_AUDIO_H

#include "instance.h"

/// Gives it a player at that rate, unless it has one. [main thread, not active]
bool audio_start(Instance *self, uint32_t rate);

/// Does all that a call would, with no audio, and loads what is named. False if there can be no
/// player. [main thread, not active]
bool audio_catch_up(Instance *self);

void audio_reset(const clap_plugin_t *plugin);
clap_process_status audio_process(const clap_plugin_t *plugin, const clap_process_t *process);
void audio_flush(const clap_plugin_t *plugin, const clap_input_events_t *in,
                 const clap_output_events_t *out);

#endif
