// SPDX-License-Identifier: ISC
// The LADSPA plugins, as the plainest of hosts runs them. An instance gets its IR from a slot.
#include "row/plugin.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "child.h"
#include "machine.h"

#include <ladspa.h>

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_PORTS = 32 };

typedef struct {
  Plugin plugin;
  const LADSPA_Descriptor *descriptor;
  float slot;
  float unused[MOST_PORTS];
} Ladspa;

// There are fewer slots than instances, so each holds one only while it loads.
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;
static const Plugin *loading[MOST_SETUP_THREADS];

static void process(Subject *subject, const float *const *in, float *const *out, uint32_t frames) {
  const Ladspa *self = (Ladspa *)subject;
  const Plugin *plugin = &self->plugin;
  for (uint32_t i = 0; i < plugin->info->inputs; i++)
    self->descriptor->connect_port(plugin->handle, i, (float *)in[i]);
  for (uint32_t o = 0; o < plugin->info->outputs; o++)
    self->descriptor->connect_port(plugin->handle, plugin->info->inputs + o, out[o]);
  self->descriptor->run(plugin->handle, frames);
}

static void close_ladspa(Subject *subject) {
  Ladspa *self = (Ladspa *)subject;
  if (self->plugin.handle)
    self->descriptor->cleanup(self->plugin.handle);
  plugin_clear(&self->plugin);
  free(self);
}

static void connect_ports(Ladspa *self) {
  Plugin *plugin = &self->plugin;
  for (unsigned long port = 0; port < MIN(self->descriptor->PortCount, MOST_PORTS); port++) {
    const char *name = self->descriptor->PortNames[port];
    float *value = strcmp(name, "slot") == 0 ? &self->slot : &self->unused[port];
    for (PortId id = 0; id < PORT_COUNT; id++)
      if (strcmp(name, port_info(id).symbol) == 0)
        value = &plugin->controls[id];
    self->descriptor->connect_port(plugin->handle, port, value);
  }
}

static void write_slot(FILE *file, size_t number, const Plugin *plugin,
                       const PinfoldSettings *settings) {
  fprintf(file, "[%zu]\nir = ../%s\ndevice = %u\n", number, basename(plugin->conf),
          settings->device);
  // Only where they are asked for, as the first release's plugin can be measured too.
  if (settings->slack_ms > 0)
    fprintf(file, "slack = %.9g\n", (double)settings->slack_ms);
  if (settings->gpu_memory)
    fprintf(file, "gpu-memory = %.17g\n", (double)settings->gpu_memory / BYTES_PER_MB);
}

// Other instances are reading the file meanwhile, so it is replaced whole.
static PinfoldStatus write_slots(const RowSpec *spec, PinfoldError *why) {
  char draft[PATH_MAX], path[PATH_MAX];
  snprintf(path, sizeof path, "%s/pinfold", spec->scratch);
  mkdir(path, 0700);
  snprintf(path, sizeof path, "%s/pinfold/slots.ini", spec->scratch);
  snprintf(draft, sizeof draft, "%s/slots.ini", spec->scratch);
  FILE *file = fopen(draft, "we");
  for (size_t i = 0; file && i < COUNT_OF(loading); i++)
    if (loading[i])
      write_slot(file, i + 1, loading[i], &spec->settings);
  return file && fclose(file) == 0 && rename(draft, path) == 0
             ? PINFOLD_OK
             : FAIL(why, PINFOLD_IO_ERROR, "%s: %s", path, strerror(errno));
}

static PinfoldStatus load(Ladspa *self, const RowSpec *spec, PinfoldError *why) {
  pthread_mutex_lock(&slots_lock);
  size_t index = 0;
  while (loading[index])
    index++;
  loading[index] = &self->plugin;
  const PinfoldStatus status = write_slots(spec, why);
  pthread_mutex_unlock(&slots_lock);
  if (!status) {
    self->slot = (float)index + 1;
    self->descriptor->activate(self->plugin.handle);
    // With no real-time priority, a first call waits for the IR.
    self->descriptor->run(self->plugin.handle, 0);
  }
  pthread_mutex_lock(&slots_lock);
  loading[index] = NULL;
  pthread_mutex_unlock(&slots_lock);
  return status;
}

// LADSPA cannot name the period. The plugin learns it from a live host's first calls, and makes a
// new plan in the background. No port says when that is done, but it takes about as long as a load.
static PinfoldStatus show_period(Ladspa *self, const RowSpec *spec, PinfoldError *why) {
  // A process makes such plans one at a time.
  static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
  const Plugin *plugin = &self->plugin;
  const uint32_t block = spec->settings.block;
  float *silence = calloc(block, sizeof *silence);
  if (!silence)
    return FAIL_NO_MEMORY(why);
  for (uint32_t port = 0; port < plugin->info->inputs + plugin->info->outputs; port++)
    self->descriptor->connect_port(plugin->handle, port, silence);
  pthread_mutex_lock(&turn);
  machine_set_realtime(true);
  for (int call = 0; call < CALLS_TO_SHOW_PERIOD; call++) {
    self->descriptor->run(plugin->handle, block);
    clock_nap(row_period_ns(spec));
    child_progress();
  }
  machine_set_realtime(false);
  clock_nap((int64_t)(2 * plugin->subject.load_ms + 50) * NS_PER_MS);
  pthread_mutex_unlock(&turn);
  free(silence);
  return PINFOLD_OK;
}

PinfoldStatus subject_open_ladspa(const RowSpec *spec, const NoiseMatrix *matrix, Subject **subject,
                                  PinfoldError *why) {
  static const char *const places[] = {"ladspa/pinfold.so", "../plugin/ladspa/pinfold.so", NULL};
  const LADSPA_Descriptor_Function describe =
      (LADSPA_Descriptor_Function)plugin_entry(places, "ladspa_descriptor", why);
  if (!describe)
    return PINFOLD_UNAVAILABLE;
  Ladspa *self = calloc(1, sizeof *self);
  if (!self)
    return FAIL_NO_MEMORY(why);
  Plugin *plugin = &self->plugin;
  plugin->subject = (Subject){.process = process, .close = close_ladspa};
  *subject = &plugin->subject;
  PinfoldStatus status = plugin_init(plugin, spec, matrix, why);
  if (status)
    return status;
  for (unsigned long i = 0; (self->descriptor = describe(i)); i++)
    if (strcmp(self->descriptor->Label, plugin->info->ladspa_label) == 0)
      break;
  const int64_t start = clock_now();
  plugin->handle =
      self->descriptor ? self->descriptor->instantiate(self->descriptor, BENCH_RATE) : NULL;
  if (!plugin->handle)
    return FAIL(why, PINFOLD_UNAVAILABLE, "%s does not start", plugin->info->ladspa_label);
  connect_ports(self);
  status = load(self, spec, why);
  plugin->subject.load_ms = (double)(clock_now() - start) / NS_PER_MS;
  if (status || spec->free_running || spec->settings.block == USUAL_BLOCK)
    return status;
  return show_period(self, spec, why);
}
