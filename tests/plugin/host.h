// SPDX-License-Identifier: ISC
// A small LV2 host on lilv. It knows the plugins only from their Turtle, found through
// $PINFOLD_BUNDLE. What cannot be done ends the test program.
#ifndef PINFOLD_TESTS_PLUGIN_HOST_H
#define PINFOLD_TESTS_PLUGIN_HOST_H

#include "support/support.h"

#include <lilv/lilv.h>
#include <lv2/atom/forge.h>
#include <lv2/log/log.h>
#include <lv2/worker/worker.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#define URN "urn:pinfold:"
#define HOST_RATE 48000u
#define HOST_CHANNELS 64u
#define HOST_PORTS 256u
#define HOST_ATOM_BYTES 32768u

/// The values of the `status` port.
enum { NO_IR, LOADING, READY, FAILED, FALLBACK };

typedef enum {
  WORKER_THREAD,
  WORKER_INLINE, ///< Inside schedule_work, as Ardour's is during an export.
  WORKER_MANUAL, ///< Only in host_work.
  WORKER_NONE,
} WorkerKind;

typedef struct {
  const char *uri; ///< NULL: the stereo plugin.
  uint32_t rate;   ///< 0: HOST_RATE.
  WorkerKind worker;
  bool bare;        ///< No features at all and no atom ports, as in lv2apply.
  bool inactive;    ///< Not activated yet.
  LilvWorld *world; ///< NULL: the main thread's.
} HostSetup;

typedef struct {
  LV2_URID key;
  char *text;
} Heard;

typedef union {
  LV2_Atom_Sequence sequence;
  uint64_t words[HOST_ATOM_BYTES / sizeof(uint64_t)];
} AtomPort;

typedef struct {
  HostSetup setup;
  const LilvPlugin *plugin;
  LilvInstance *instance;
  uint32_t inputs, outputs;
  uint32_t audio_ports[2 * HOST_CHANNELS];
  float values[HOST_PORTS];

  LV2_Atom_Forge forge; ///< Adds events for the next call.
  LV2_Atom_Forge_Frame events;
  AtomPort control, notify;
  uint32_t notify_capacity;
  Heard heard[32];        ///< The last text of each property that was sent.
  unsigned state_changes; ///< The state:StateChanged messages so far.

  LV2_Log_Log log;
  atomic_uint log_lines;

  LV2_Worker_Schedule schedule;
  atomic_int jobs_open; ///< Scheduled, and not yet done.
  atomic_bool queue_full;
  atomic_bool quit;
  sem_t jobs;
  pthread_t thread;
} Host;

extern LV2_URID_Map host_map;
extern LV2_URID_Unmap host_unmap;

LV2_URID host_urid(const char *uri);

/// A world that holds the bundle alone. Each thread that makes hosts needs its own.
LilvWorld *host_world_new(void);

Host *host_new(HostSetup setup);
void host_free(Host *host);

/// The value of the control port with that symbol.
float *host_port(Host *host, const char *symbol);

/// Adds a patch:Set of a path, or a patch:Get of one property or, for NULL, of all.
void host_set(Host *host, const char *property, const char *path);
void host_get(Host *host, const char *property);

/// Adds a time:Position with that tempo.
void host_set_tempo(Host *host, float bpm);

/// What the plugin last sent for a path or string property; NULL if nothing yet.
const char *host_heard(const Host *host, const char *property);
void host_forget(Host *host);

/// Does one job that is queued for a manual worker. False if there is none.
bool host_work(Host *host);

/// One call, on `frames` frames from `first`.
void host_run(Host *host, const TestAudio *in, TestAudio *out, size_t first, size_t frames);

/// Calls of `block` frames, from `first` up to `end`.
void host_play(Host *host, const TestAudio *in, TestAudio *out, size_t first, size_t end,
               size_t block);

/// Calls of no frames, until nothing is loading and the worker is idle. Gives the status.
int host_settle(Host *host);

/// Names a file and settles.
int host_load(Host *host, const char *path);

/// Deactivates and activates.
void host_restart(Host *host);

/// Announces a sample rate as Carla does. Gives the LV2_Options_Status.
uint32_t host_set_rate(Host *host, float rate);

/// Restarts, and gives how far the output for noise is from that through the file, times `gain`.
/// With no file, it is compared with the noise itself.
double host_error(Host *host, const char *ir_path, double gain);

/// Saves as a session does: into `folder`, with links to the files that lie outside it.
void host_save(Host *host, const char *folder);

/// Restores what host_save wrote, with the controls. `schedule` offers restore the worker.
void host_restore(Host *host, const char *folder, bool schedule);

/// Restores a preset of the bundle.
void host_apply_preset(Host *host, const char *uri);

#endif
