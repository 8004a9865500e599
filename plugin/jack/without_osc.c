// SPDX-License-Identifier: ISC
#include "osc.h"

#include "common/console.h"

int osc_open(const LiveOptions *options) {
  (void)options;
  console_fail("this build has no OSC: install liblo's headers and build again");
  return -1;
}

void osc_serve(int socket, Session *session) {
  (void)socket;
  (void)session;
}
