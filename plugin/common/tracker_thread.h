// SPDX-License-Identifier: ISC
// Listens to a tracker for a plugin, which has no loop of its own. Any number may share a port.
#ifndef PINFOLD_COMMON_TRACKER_THREAD_H
#define PINFOLD_COMMON_TRACKER_THREAD_H

#include "common/tracker.h"

typedef struct TrackerThread TrackerThread;

typedef enum {
  TRACKER_CLOSED,
  TRACKER_NO_PORT, ///< Another program has the port, or the address is wrong. It keeps trying.
  TRACKER_WAITING, ///< Nothing of its kind has come yet.
  TRACKER_HEARD,
} TrackerState;

typedef struct {
  uint32_t serial; ///< Grows with each change.
  TrackerState state;
  Tracked tracked; ///< It stays when a tracker stops, and is zeros again after another setup.
} TrackerNews;

/// Starts a thread, which sleeps and opens nothing while the kind is off. NULL on failure.
/// [not audio]
TrackerThread *tracker_thread_new(void);

/// NULL is ignored. [not audio]
void tracker_thread_free(TrackerThread *thread);

/// Does nothing unless the setup differs from the last. [audio thread]
void tracker_thread_set(TrackerThread *thread, const TrackerSetup *setup);

/// Valid until the next call. [audio thread]
const TrackerNews *tracker_thread_read(TrackerThread *thread);

#endif
