// SPDX-License-Identifier: ISC
// A small host for the CLAP plugins in $PINFOLD_CLAP. What cannot be done ends the test program.
#ifndef PINFOLD_TESTS_CLAP_HOST_H
#define PINFOLD_TESTS_CLAP_HOST_H

#include "clap/api.h"
#include "support/support.h"

#include <stdatomic.h>

enum { CLAP_HOST_EVENTS = 256 };

typedef union {
  clap_event_header_t header;
  clap_event_param_value_t value;
  clap_event_transport_t transport;
} ClapEvent;

typedef struct {
  ClapEvent list[CLAP_HOST_EVENTS];
  uint32_t count;
} ClapEvents;

typedef struct {
  clap_host_t host;
  bool is_bare; ///< It offers no extension.
  bool is_active;
  const clap_plugin_t *plugin;
  const clap_plugin_params_t *params;
  uint32_t inputs, outputs;
  ClapEvents in;                   ///< For the next call.
  ClapEvents out;                  ///< All so far, while there is room.
  atomic_uint restarts, callbacks; ///< That the plugin has asked for.
  unsigned latency_changes, rescans, dirty_marks, timers;
} Clap;

typedef struct {
  char *bytes; ///< Release them with free.
  size_t size;
} ClapState;

const clap_plugin_factory_t *clap_factory(void);

/// `name` follows "org.pinfold.". It is not active yet. `ir`, or NULL, is PINFOLD_IR from now on.
Clap *clap_new(const char *name, const char *ir, bool is_bare);
void clap_free(Clap *clap);

const void *clap_extension(const Clap *clap, const char *id);

/// Deactivates it first, if it is active.
void clap_activate(Clap *clap, uint32_t rate);

clap_id clap_id_of(const Clap *clap, const char *name);
double clap_value(const Clap *clap, const char *name);

/// Adds an event for the next call or flush.
void clap_add_value(Clap *clap, uint32_t time, const char *name, double value);
void clap_add_tempo(Clap *clap, uint32_t time, double tempo);

/// Sets a parameter with a flush.
void clap_set(Clap *clap, const char *name, double value);

/// Calls of `block` frames, from `first` up to `end`.
void clap_play(Clap *clap, const TestAudio *in, TestAudio *out, size_t first, size_t end,
               size_t block);

/// Calls of silence, until nothing is loading. Gives the status.
int clap_settle(Clap *clap);

/// Resets it, and gives how far the output for noise is from that through the file, times `gain`.
/// With no file, it is compared with the noise itself.
double clap_error(Clap *clap, const char *ir_path, double gain);

/// Their streams take only some bytes at a time.
ClapState clap_save(const Clap *clap);
bool clap_load(const Clap *clap, ClapState state);

#endif
