// SPDX-License-Identifier: ISC
#include "common/tracker_thread.h"

#include "base/numbers.h"
#include "base/thread.h"
#include "common/osc_packet.h"
#include "player/mailbox.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { RETRY_MS = 500 };

struct TrackerThread {
  pthread_t id;
  int bell;
  atomic_bool ends;
  Mailbox setup_box, news_box;
  TrackerSetup setups[MAILBOX_SLOTS];
  TrackerNews news[MAILBOX_SLOTS];
  TrackerSetup asked; ///< The audio thread's. All below is the listening thread's.
  Tracker tracker;
  SharedPort port;
  TrackerState state;
  uint32_t serial;
  char packet[PACKET_BYTES];
};

static void tell(TrackerThread *thread, TrackerState state) {
  thread->state = state;
  thread->news[thread->news_box.writing] =
      (TrackerNews){++thread->serial, state, thread->tracker.tracked};
  mailbox_send(&thread->news_box);
}

static void follow_setup(TrackerThread *thread) {
  const TrackerSetup *setup = &thread->setups[mailbox_newest(&thread->setup_box)];
  Tracker *tracker = &thread->tracker;
  if (memcmp(setup, &tracker->setup, sizeof *setup) == 0)
    return;
  if (!setup->kind || memcmp(&setup->address, &tracker->setup.address, sizeof setup->address) != 0)
    shared_port_close(&thread->port);
  *tracker = (Tracker){.setup = *setup};
  tell(thread, thread->port.source < 0 ? TRACKER_CLOSED : TRACKER_WAITING);
}

/// Whether it must be tried again.
static bool lacks_port(TrackerThread *thread) {
  const TrackerSetup *setup = &thread->tracker.setup;
  if (!setup->kind || thread->port.source >= 0)
    return false;
  const bool is_open = shared_port_open(&thread->port, &setup->address, NULL);
  if (is_open || thread->state != TRACKER_NO_PORT)
    tell(thread, is_open ? TRACKER_WAITING : TRACKER_NO_PORT);
  return !is_open;
}

static void *run(void *argument) {
  TrackerThread *thread = argument;
  SharedPort *port = &thread->port;
  while (!atomic_load(&thread->ends)) {
    follow_setup(thread);
    const int patience = lacks_port(thread) ? RETRY_MS : -1;
    struct pollfd sources[] = {
        {thread->bell, POLLIN, 0}, {port->source, POLLIN, 0}, {port->door, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), patience);
    eventfd_t rings;
    if (sources[0].revents)
      eventfd_read(thread->bell, &rings);
    const ssize_t size = shared_port_read(port, thread->packet, sizeof thread->packet);
    if (size > 0 && tracker_take(&thread->tracker, thread->packet, (size_t)size))
      tell(thread, TRACKER_HEARD);
  }
  shared_port_close(port);
  return NULL;
}

TrackerThread *tracker_thread_new(void) {
  TrackerThread *thread = calloc(1, sizeof *thread);
  if (!thread)
    return NULL;
  mailbox_init(&thread->setup_box);
  mailbox_init(&thread->news_box);
  thread->port = SHARED_PORT_CLOSED;
  thread->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  if (thread->bell >= 0 && thread_start(&thread->id, "pinfold-tracker", run, thread))
    return thread;
  if (thread->bell >= 0)
    close(thread->bell);
  free(thread);
  return NULL;
}

void tracker_thread_free(TrackerThread *thread) {
  if (!thread)
    return;
  atomic_store(&thread->ends, true);
  eventfd_write(thread->bell, 1);
  pthread_join(thread->id, NULL);
  close(thread->bell);
  free(thread);
}

void tracker_thread_set(TrackerThread *thread, const TrackerSetup *setup) {
  if (memcmp(setup, &thread->asked, sizeof *setup) == 0)
    return;
  thread->setups[thread->setup_box.writing] = thread->asked = *setup;
  mailbox_send(&thread->setup_box);
  eventfd_write(thread->bell, 1);
}

const TrackerNews *tracker_thread_read(TrackerThread *thread) {
  return &thread->news[mailbox_newest(&thread->news_box)];
}
