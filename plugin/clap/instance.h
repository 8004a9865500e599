// SPDX-License-Identifier: ISC
// One instance of a CLAP plugin. Every extension of the host is optional.
//
// A parameter's id is its PortId. While the plugin is not active, the main thread stands in for the
// audio thread.
#ifndef PINFOLD_CLAP_INSTANCE_H
#define PINFOLD_CLAP_INSTANCE_H

#include "api.h"
#include "common/processor.h"
#include "common/protocol.h"
#include "common/saved.h"
#include "edits.h"
#include "embedded.h"

#include <pthread.h>

/// The files of a state that was loaded, until the player is given them.
typedef struct {
  pthread_mutex_t lock; ///< For the next two.
  bool is_waiting;
  Saved layers[PINFOLD_LAYERS];
  atomic_bool is_new;     ///< The audio thread has yet to take the state's controls.
  atomic_bool holds_work; ///< It has, and the files must not load before those are in force.
} Restored;

typedef struct Window Window;

typedef struct {
  clap_plugin_t plugin;
  const clap_host_t *host;
  const PluginInfo *info;
  Processor processor;
  float ports[PORT_COUNT];          ///< What the processor is connected to. [audio thread]
  _Atomic float values[PORT_COUNT]; ///< The same, for the main thread.
  atomic_uint reports, block;       ///< How many there have been, and the frames of the last call.
  atomic_bool is_dirty;             ///< The host is to be told that the project needs saving.
  bool has_played;                  ///< Since the last reset. [audio thread]
  Edits edits;
  Restored restored;

  // The main thread's.
  bool is_active;
  uint32_t most_frames;
  float latency; ///< That the host knows.
  Embedded embedded;
  Window *window;
  char memo[MEMO_BYTES];
  bool memo_is_new;
} Instance;

static inline Instance *instance_of(const clap_plugin_t *plugin) {
  return plugin->plugin_data;
}

/// NULL where the host lacks it. [any thread]
static inline const void *host_extension(const Instance *self, const char *id) {
  return self->host->get_extension ? self->host->get_extension(self->host, id) : NULL;
}

#endif
