// SPDX-License-Identifier: ISC
// Hands the newest of a series of values from one thread to another, and neither ever waits. The
// user keeps three slots: at any moment one is the writer's, one the reader's, and one in between.
#ifndef PINFOLD_PLAYER_MAILBOX_H
#define PINFOLD_PLAYER_MAILBOX_H

#include <stdatomic.h>

enum { MAILBOX_SLOTS = 3, MAILBOX_NEW = 4 };

typedef struct {
  unsigned writing, reading;
  atomic_uint between;
} Mailbox;

static inline void mailbox_init(Mailbox *box) {
  box->writing = 0;
  box->reading = 1;
  atomic_init(&box->between, 2);
}

/// Sends the slot `writing`, which then names another. [the writer]
static inline void mailbox_send(Mailbox *box) {
  box->writing = atomic_exchange(&box->between, box->writing | MAILBOX_NEW) % MAILBOX_NEW;
}

/// The slot with the newest value. [the reader]
static inline unsigned mailbox_newest(Mailbox *box) {
  if (atomic_load(&box->between) & MAILBOX_NEW)
    box->reading = atomic_exchange(&box->between, box->reading) % MAILBOX_NEW;
  return box->reading;
}

#endif
