// SPDX-License-Identifier: ISC
// The plugins, as the plainest of hosts runs them. They get their IR from the environment.
#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "child.h"
#include "machine.h"
#include "ports.h"
#include "row/subject.h"

#include <ladspa.h>
#include <lv2/atom/atom.h>
#include <lv2/buf-size/buf-size.h>
#include <lv2/options/options.h>
#include <lv2/urid/urid.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  MOST_URIS = 128,
  MOST_LADSPA_PORTS = 32,
  MOST_WAV_CHANNELS = 1024,
  CALLS_TO_SHOW_PERIOD = 20,
};

typedef struct {
  Subject subject;
  const PluginInfo *info;
  const LADSPA_Descriptor *ladspa; ///< One of these two.
  const LV2_Descriptor *lv2;
  void *handle;
  float controls[PORT_COUNT];
  float unused_controls[MOST_LADSPA_PORTS];
  LV2_URID_Map map;
  char *uris[MOST_URIS];
  char ir[PATH_MAX];
} Plugin;

static void run_ladspa(Subject *subject, const float *const *in, float *const *out,
                       uint32_t frames) {
  const Plugin *self = (Plugin *)subject;
  for (uint32_t i = 0; i < self->info->inputs; i++)
    self->ladspa->connect_port(self->handle, i, (float *)in[i]);
  for (uint32_t o = 0; o < self->info->outputs; o++)
    self->ladspa->connect_port(self->handle, self->info->inputs + o, out[o]);
  self->ladspa->run(self->handle, frames);
}

static void run_lv2(Subject *subject, const float *const *in, float *const *out, uint32_t frames) {
  const Plugin *self = (Plugin *)subject;
  for (uint32_t i = 0; i < self->info->inputs; i++)
    self->lv2->connect_port(self->handle, i, (float *)in[i]);
  for (uint32_t o = 0; o < self->info->outputs; o++)
    self->lv2->connect_port(self->handle, self->info->inputs + o, out[o]);
  self->lv2->run(self->handle, frames);
}

static void read_stats(const Subject *subject, PinfoldStats *stats) {
  const float *controls = ((const Plugin *)subject)->controls;
  stats->backend = (PinfoldBackend)(PINFOLD_BACKEND_CPU + (uint32_t)controls[PORT_BACKEND]);
  stats->latency = (uint32_t)controls[PORT_LATENCY];
  stats->misses = (uint64_t)controls[PORT_MISSES];
  if (controls[PORT_STATUS] == STATUS_FALLBACK)
    stats->health = PINFOLD_HEALTH_FALLBACK;
}

static void set_live(Subject *subject, bool live) {
  ((Plugin *)subject)->controls[PORT_FREEWHEEL] = live ? 0 : 1;
}

static void close_plugin(Subject *subject) {
  Plugin *self = (Plugin *)subject;
  if (self->handle)
    (self->lv2 ? self->lv2->cleanup : self->ladspa->cleanup)(self->handle);
  for (size_t i = 0; i < MOST_URIS; i++)
    free(self->uris[i]);
  unlink(self->ir);
  free(self);
}

static const PluginInfo *plugin_for(const RowSpec *spec) {
  for (const PluginInfo *info = plugin_table; info < plugin_table + PLUGIN_COUNT; info++)
    if (info->inputs == spec->inputs && info->outputs == spec->outputs &&
        (spec->kind == ROW_LV2 || info->ladspa_label))
      return info;
  return NULL;
}

static const char *flag_without_control(const RowSpec *spec) {
  const bool lv2 = spec->kind == ROW_LV2;
  if (spec->settings.gpu_memory)
    return "--gpu-memory";
  if (spec->settings.slack_ms > (lv2 ? port_info(PORT_SLACK).maximum : 0))
    return "--slack";
  return spec->settings.device && !lv2 ? "--device" : NULL;
}

// A plugin tells a live host by its real-time priority, which the benchmark may not get. It would
// then wait for late results, and never count a miss.
static PinfoldLate late_rule(const RowSpec *spec) {
  const bool misjudged = !spec->settings.late && !spec->free_running && !machine_allows_realtime();
  return misjudged ? PINFOLD_LATE_DROP : spec->settings.late;
}

static PinfoldStatus prepare(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                             PinfoldError *why) {
  const PluginInfo *info = plugin_for(spec);
  if (!info || info->inputs * info->outputs > MOST_WAV_CHANNELS)
    return FAIL(why, PINFOLD_UNAVAILABLE, "no such plugin takes a dense %ux%u matrix from one file",
                spec->inputs, spec->outputs);
  const char *flag = flag_without_control(spec);
  if (flag)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the plugin has no control that can follow this %s",
                flag);
  Plugin *self = calloc(1, sizeof *self);
  if (!self)
    return FAIL_NO_MEMORY(why);
  *subject = &self->subject;
  const PinfoldLate late = late_rule(spec);
  self->subject = (Subject){.process = spec->kind == ROW_LV2 ? run_lv2 : run_ladspa,
                            .stats = read_stats,
                            .close = close_plugin,
                            .set_live = set_live,
                            // LADSPA has no freewheel.
                            .needs_pace = spec->kind == ROW_LADSPA && late == PINFOLD_LATE_DROP};
  self->info = info;
  for (PortId id = 0; id < PORT_COUNT; id++)
    self->controls[id] = port_info(id).initial;
  self->controls[PORT_SLACK] = spec->settings.slack_ms;
  self->controls[PORT_DEVICE] = (float)spec->settings.device;
  snprintf(self->ir, sizeof self->ir, "%s/ir-%u.wav", spec->scratch, matrix->filter_seed);
  setenv("PINFOLD_IR", self->ir, 1);
  setenv("PINFOLD_BACKEND", pinfold_backend_name(spec->settings.backend), 1);
  setenv("PINFOLD_TIMING", pinfold_timing_name(spec->settings.timing), 1);
  setenv("PINFOLD_LATE", pinfold_late_name(late), 1);
  return noise_write(matrix, BENCH_RATE, self->ir, why);
}

// The library stays loaded for as long as the row's process lives.
static void *entry_of(const char *const *places, const char *symbol, PinfoldError *why) {
  char path[PATH_MAX];
  if (!machine_find(places, path))
    return FAIL(why, NULL, "there is no %s beside Pinfold's library", places[0]);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *entry = library ? dlsym(library, symbol) : NULL;
  return entry ? entry : FAIL(why, NULL, "%s", dlerror());
}

static void connect_ladspa_controls(Plugin *self) {
  for (unsigned long port = self->info->inputs + self->info->outputs;
       port < MIN(self->ladspa->PortCount, MOST_LADSPA_PORTS); port++) {
    float *value = &self->unused_controls[port];
    for (PortId id = 0; id < PORT_COUNT; id++)
      if (strcmp(self->ladspa->PortNames[port], port_info(id).symbol) == 0)
        value = &self->controls[id];
    self->ladspa->connect_port(self->handle, port, value);
  }
}

// LADSPA cannot name the period. The plugin learns it from a live host's first calls, and makes a
// new plan in the background. No port says when that is done, but it takes about as long as a load.
static PinfoldStatus show_period(Plugin *self, const RowSpec *spec, PinfoldError *why) {
  const uint32_t block = spec->settings.block;
  float *silence = calloc(block, sizeof *silence);
  if (!silence)
    return FAIL_NO_MEMORY(why);
  for (uint32_t port = 0; port < self->info->inputs + self->info->outputs; port++)
    self->ladspa->connect_port(self->handle, port, silence);
  machine_set_realtime(true);
  for (int call = 0; call < CALLS_TO_SHOW_PERIOD; call++) {
    self->ladspa->run(self->handle, block);
    clock_nap(row_period_ns(spec));
    child_progress();
  }
  machine_set_realtime(false);
  free(silence);
  clock_nap((int64_t)(2 * self->subject.load_ms + 50) * NS_PER_MS);
  return PINFOLD_OK;
}

PinfoldStatus subject_open_ladspa(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                                  PinfoldError *why) {
  static const char *const places[] = {"ladspa/pinfold.so", "../plugin/ladspa/pinfold.so", NULL};
  const LADSPA_Descriptor_Function describe =
      (LADSPA_Descriptor_Function)entry_of(places, "ladspa_descriptor", why);
  const PinfoldStatus status = describe ? prepare(spec, matrix, subject, why) : PINFOLD_UNAVAILABLE;
  if (status)
    return status;
  Plugin *self = (Plugin *)*subject;
  for (unsigned long i = 0; (self->ladspa = describe(i)); i++)
    if (strcmp(self->ladspa->Label, self->info->ladspa_label) == 0)
      break;
  const int64_t start = clock_now();
  self->handle = self->ladspa ? self->ladspa->instantiate(self->ladspa, BENCH_RATE) : NULL;
  if (!self->handle)
    return FAIL(why, PINFOLD_UNAVAILABLE, "%s does not start", self->info->ladspa_label);
  connect_ladspa_controls(self);
  self->ladspa->activate(self->handle);
  self->subject.load_ms = (double)(clock_now() - start) / NS_PER_MS;
  if (spec->free_running || spec->settings.block == USUAL_BLOCK)
    return PINFOLD_OK;
  return show_period(self, spec, why);
}

// The plugin maps all its URIs while it is being made, so this needs no lock.
static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char *uri) {
  Plugin *self = handle;
  for (LV2_URID i = 0; i < MOST_URIS; i++) {
    if (!self->uris[i])
      self->uris[i] = strdup(uri);
    if (self->uris[i] && strcmp(self->uris[i], uri) == 0)
      return i + 1;
  }
  return 0;
}

static void *instantiate_lv2(Plugin *self, int32_t block) {
  self->map = (LV2_URID_Map){.handle = self, .map = map_uri};
  LV2_Options_Option options[2] = {{.key = map_uri(self, LV2_BUF_SIZE__nominalBlockLength),
                                    .size = sizeof block,
                                    .type = map_uri(self, LV2_ATOM__Int),
                                    .value = &block}};
  const LV2_Feature map_feature = {LV2_URID__map, &self->map};
  const LV2_Feature options_feature = {LV2_OPTIONS__options, options};
  const LV2_Feature *const features[] = {&map_feature, &options_feature, NULL};
  return self->lv2->instantiate(self->lv2, BENCH_RATE, "", features);
}

PinfoldStatus subject_open_lv2(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                               PinfoldError *why) {
  static const char *const places[] = {"lv2/pinfold.lv2/pinfold.so", "../plugin/lv2/pinfold.so",
                                       NULL};
  const LV2_Descriptor_Function describe =
      (LV2_Descriptor_Function)entry_of(places, "lv2_descriptor", why);
  const PinfoldStatus status = describe ? prepare(spec, matrix, subject, why) : PINFOLD_UNAVAILABLE;
  if (status)
    return status;
  Plugin *self = (Plugin *)*subject;
  for (uint32_t i = 0; (self->lv2 = describe(i)); i++)
    if (strcmp(self->lv2->URI, self->info->uri) == 0)
      break;
  const int64_t start = clock_now();
  self->handle = self->lv2 ? instantiate_lv2(self, (int32_t)spec->settings.block) : NULL;
  if (!self->handle)
    return FAIL(why, PINFOLD_UNAVAILABLE, "%s does not start", self->info->uri);
  for (PortId id = 0; id < PORT_COUNT; id++)
    if (port_info(id).kind != PORT_KIND_ATOM)
      self->lv2->connect_port(self->handle, port_index(self->info, id), &self->controls[id]);
  self->lv2->activate(self->handle);
  self->subject.load_ms = (double)(clock_now() - start) / NS_PER_MS;
  return PINFOLD_OK;
}
