// SPDX-License-Identifier: ISC
#include "plugin/ladspa_host.h"

#include "plugin/sounds.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/// The loader's own lock, which ThreadSanitizer cannot see, once more.
static pthread_mutex_t loader_lock = PTHREAD_MUTEX_INITIALIZER;

static const LADSPA_Descriptor *find(void *library, const char *label) {
  const LADSPA_Descriptor_Function list =
      (LADSPA_Descriptor_Function)dlsym(library, "ladspa_descriptor");
  for (unsigned long i = 0; list(i); i++)
    if (strcmp(list(i)->Label, label) == 0)
      return list(i);
  test_die("there is no plugin %s", label);
}

Ladspa *ladspa_new(const char *label) {
  const char *path = getenv("PINFOLD_LADSPA");
  Ladspa *plugin = test_zeros(1, sizeof *plugin);
  pthread_mutex_lock(&loader_lock);
  plugin->library = path ? dlopen(path, RTLD_NOW) : NULL;
  pthread_mutex_unlock(&loader_lock);
  if (!plugin->library)
    test_die("PINFOLD_LADSPA must name pinfold.so: %s", path ? dlerror() : "it is not set");
  const LADSPA_Descriptor *descriptor = plugin->descriptor = find(plugin->library, label);
  plugin->handle = descriptor->instantiate(descriptor, 48000);
  if (!plugin->handle)
    test_die("cannot instantiate %s", label);
  for (unsigned long port = 0; port < descriptor->PortCount; port++) {
    const LADSPA_PortRangeHint *hint = &descriptor->PortRangeHints[port];
    if (LADSPA_IS_HINT_DEFAULT_MINIMUM(hint->HintDescriptor))
      plugin->values[port] = hint->LowerBound;
    if (LADSPA_IS_PORT_CONTROL(descriptor->PortDescriptors[port]))
      descriptor->connect_port(plugin->handle, port, &plugin->values[port]);
    else if (LADSPA_IS_PORT_INPUT(descriptor->PortDescriptors[port]))
      plugin->inputs++;
    else
      plugin->outputs++;
  }
  return plugin;
}

void ladspa_free(Ladspa *plugin) {
  plugin->descriptor->cleanup(plugin->handle);
  pthread_mutex_lock(&loader_lock);
  dlclose(plugin->library);
  pthread_mutex_unlock(&loader_lock);
  free(plugin);
}

float *ladspa_port(Ladspa *plugin, const char *name) {
  for (unsigned long port = 0; port < plugin->descriptor->PortCount; port++)
    if (strcmp(plugin->descriptor->PortNames[port], name) == 0)
      return &plugin->values[port];
  test_die("there is no port %s", name);
}

void ladspa_activate(Ladspa *plugin) {
  plugin->descriptor->activate(plugin->handle);
}

void ladspa_play(Ladspa *plugin, const TestAudio *in, TestAudio *out, size_t block) {
  const LADSPA_Descriptor *descriptor = plugin->descriptor;
  for (size_t at = 0; at < out->frames; at += block) {
    for (uint32_t i = 0; i < plugin->inputs; i++)
      descriptor->connect_port(plugin->handle, i, in->samples[i] + at);
    for (uint32_t i = 0; i < plugin->outputs; i++)
      descriptor->connect_port(plugin->handle, plugin->inputs + i, out->samples[i] + at);
    descriptor->run(plugin->handle, out->frames - at < block ? out->frames - at : block);
  }
}

void ladspa_write_slots(const char *text) {
  static bool made;
  if (!made) {
    setenv("XDG_CONFIG_HOME", scratch_folder("config"), 1);
    scratch_folder("config/pinfold");
    made = true;
  }
  test_scratch_text("config/pinfold/slots.ini", text);
}
