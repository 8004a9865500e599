// SPDX-License-Identifier: ISC
#include "row/plugin.h"

#include "base/error.h"
#include "machine.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void read_stats(const Subject *subject, PinfoldStats *stats) {
  const float *controls = ((const Plugin *)subject)->controls;
  stats->backend = (PinfoldBackend)(PINFOLD_BACKEND_CPU + (uint32_t)controls[PORT_BACKEND]);
  stats->latency = (uint32_t)controls[PORT_LATENCY];
  stats->misses = (uint64_t)controls[PORT_MISSES];
  if (!isnan(controls[PORT_STAND_INS]))
    stats->stand_ins = (uint64_t)controls[PORT_STAND_INS];
  if (controls[PORT_STATUS] == STATUS_FALLBACK)
    stats->health = PINFOLD_HEALTH_FALLBACK;
}

static void set_live(Subject *subject, bool live) {
  ((Plugin *)subject)->controls[PORT_FREEWHEEL] = live ? 0 : 1;
}

static const PluginInfo *plugin_for(const RowSpec *spec) {
  for (const PluginInfo *info = plugin_table; info < plugin_table + PLUGIN_COUNT; info++)
    if (info->inputs == spec->inputs && info->outputs == spec->outputs &&
        (spec->kind == ROW_LV2 || info->ladspa_label))
      return info;
  return NULL;
}

static const char *flag_without_control(const RowSpec *spec) {
  if (spec->kind != ROW_LV2)
    return NULL;
  if (spec->settings.gpu_memory)
    return "--gpu-memory";
  return spec->settings.slack_ms > port_info(PORT_SLACK).maximum ? "--slack" : NULL;
}

// A plugin tells a live host by its real-time priority, which the benchmark may not get. It would
// then wait for late results, and never count a miss.
static PinfoldLate late_rule(const RowSpec *spec) {
  const bool misjudged = !spec->settings.late && !spec->free_running && !machine_allows_realtime();
  return misjudged ? PINFOLD_LATE_DROP : spec->settings.late;
}

PinfoldStatus subject_prepare_plugins(const RowSpec *spec, const Noise *noise, PinfoldError *why) {
  if (!plugin_for(spec))
    return FAIL(why, PINFOLD_UNAVAILABLE, "no such plugin has %u inputs and %u outputs",
                spec->inputs, spec->outputs);
  const char *flag = flag_without_control(spec);
  if (flag)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the plugin has no control that can follow this %s",
                flag);
  unsetenv("PINFOLD_IR");
  setenv("PINFOLD_BACKEND", pinfold_backend_name(spec->settings.backend), 1);
  setenv("PINFOLD_TIMING", pinfold_timing_name(spec->settings.timing), 1);
  setenv("PINFOLD_LATE", pinfold_late_name(late_rule(spec)), 1);
  setenv("PINFOLD_PRECISION", row_wants_compact(spec) ? "compact" : "full", 1);
  setenv("XDG_CONFIG_HOME", spec->scratch, 1);
  return noise_write_pool(noise, spec->scratch, why);
}

PinfoldStatus plugin_init(Plugin *self, const RowSpec *spec, const NoiseMatrix *matrix,
                          PinfoldError *why) {
  self->subject.stats = read_stats;
  self->subject.set_live = set_live;
  // LADSPA has no freewheel.
  self->subject.needs_pace = spec->kind == ROW_LADSPA && late_rule(spec) == PINFOLD_LATE_DROP;
  self->info = plugin_for(spec);
  for (PortId id = 0; id < PORT_COUNT; id++)
    self->controls[id] = port_info(id).initial;
  self->controls[PORT_STAND_INS] = NAN; // Not every plugin has the port.
  self->controls[PORT_SLACK] = spec->settings.slack_ms;
  self->controls[PORT_DEVICE] = (float)spec->settings.device;
  if (asprintf(&self->conf, "%s/ir-%u.conf", spec->scratch, matrix->filter_seed) >= 0)
    return noise_write_conf(matrix, self->conf, why);
  self->conf = NULL;
  return FAIL_NO_MEMORY(why);
}

void plugin_clear(Plugin *self) {
  if (self->conf)
    unlink(self->conf);
  free(self->conf);
}

void *plugin_entry(const char *const *places, const char *symbol, PinfoldError *why) {
  char path[PATH_MAX];
  if (!machine_find(places, path))
    return FAIL(why, NULL, "there is no %s beside Pinfold's library", places[0]);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *entry = library ? dlsym(library, symbol) : NULL;
  return entry ? entry : FAIL(why, NULL, "%s", dlerror());
}
