// SPDX-License-Identifier: ISC
// How signal handlers and JACK's callbacks reach the main loop.
#ifndef PINFOLD_JACK_EVENTS_H
#define PINFOLD_JACK_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  EVENT_STOP,
  EVENT_HANG_UP, ///< SIGHUP. The value says whether the kernel sent it.
  EVENT_SERVER_GONE,
  EVENT_NEW_PORT, ///< The value is its id.
  EVENT_RATE,
  EVENT_NEWS, ///< The player has finished some work.
} EventKind;

typedef struct {
  EventKind kind;
  uint32_t value;
} Event;

/// Gives the descriptor to poll, or -1. From now on SIGHUP is an event. [main thread]
int events_open(void);

/// From now on the first SIGINT or SIGTERM is an event; a second ends the process. [main thread]
void events_catch_stop(void);

/// Never blocks. [any thread, or a signal handler]
void events_post(EventKind kind, uint32_t value);

/// False when there is none. [main thread]
bool events_next(Event *event);

#endif
