// SPDX-License-Identifier: ISC
// A small host for the LADSPA plugins in $PINFOLD_LADSPA. What cannot be done ends the program.
#ifndef PINFOLD_TESTS_PLUGIN_LADSPA_HOST_H
#define PINFOLD_TESTS_PLUGIN_LADSPA_HOST_H

#include "support/support.h"

#include <ladspa.h>

typedef struct {
  void *library;
  const LADSPA_Descriptor *descriptor;
  LADSPA_Handle handle;
  uint32_t inputs, outputs;
  float values[32];
} Ladspa;

/// Loads the library and makes an instance with default controls. It is not active yet.
Ladspa *ladspa_new(const char *label);

/// Cleans up and closes the library.
void ladspa_free(Ladspa *plugin);

float *ladspa_port(Ladspa *plugin, const char *name);

void ladspa_activate(Ladspa *plugin);

/// Calls of `block` frames, over all of `out`.
void ladspa_play(Ladspa *plugin, const TestAudio *in, TestAudio *out, size_t block);

/// Makes a scratch folder the XDG config folder, and writes the slot file there.
void ladspa_write_slots(const char *text);

#endif
