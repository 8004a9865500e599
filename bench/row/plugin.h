// SPDX-License-Identifier: ISC
// What the subjects for LADSPA and LV2 share. Each instance loads a .conf of its own, which takes
// its taps from the one file of noise.
#ifndef PINFOLD_BENCH_PLUGIN_H
#define PINFOLD_BENCH_PLUGIN_H

#include "common/ports.h"
#include "row/subject.h"

/// The start of either kind of subject.
typedef struct {
  Subject subject;
  const PluginInfo *info;
  void *handle;
  float controls[PORT_COUNT];
  char *conf;
} Plugin;

/// Fills in all but the handle and the subject's `process` and `close`, and writes the .conf. Clear
/// it whatever the result.
PinfoldStatus plugin_init(Plugin *self, const RowSpec *spec, const NoiseMatrix *matrix,
                          PinfoldError *why);
void plugin_clear(Plugin *self);

/// A symbol of the first of `places` that machine_find finds; or NULL with a reason. The binary
/// stays loaded for as long as the row's process lives.
void *plugin_entry(const char *const *places, const char *symbol, PinfoldError *why);

#endif
