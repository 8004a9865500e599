// SPDX-License-Identifier: ISC
#include "events.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

// A pipe keeps small writes whole. It stays open for good, as a signal may come at any time.
static int ends[2] = {-1, -1};

void events_post(EventKind kind, uint32_t value) {
  const int saved = errno;
  (void)!write(ends[1], &(Event){kind, value}, sizeof(Event));
  errno = saved;
}

bool events_next(Event *event) {
  return read(ends[0], event, sizeof *event) == sizeof *event;
}

static void post_stop(int number) {
  (void)number;
  events_post(EVENT_STOP, 0);
}

/// The kernel sends it only when the terminal or its session ends.
static void post_hang_up(int number, siginfo_t *info, void *context) {
  (void)number, (void)context;
  events_post(EVENT_HANG_UP, info->si_code == SI_KERNEL);
}

int events_open(void) {
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
    return -1;
  const struct sigaction action = {.sa_sigaction = post_hang_up,
                                   .sa_flags = SA_RESTART | SA_SIGINFO};
  sigaction(SIGHUP, &action, NULL);
  (void)signal(SIGPIPE, SIG_IGN); // From the socket of a server that has gone.
  return ends[0];
}

void events_catch_stop(void) {
  const struct sigaction action = {.sa_handler = post_stop,
                                   .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}
