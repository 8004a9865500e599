// SPDX-License-Identifier: ISC
#include "osc.h"

int osc_open(const LiveOptions *options) {
  options->fail("this build has no OSC: install liblo's headers and build again");
  return -1;
}

void osc_announce(int socket, const LiveOptions *options) {
  (void)socket;
  (void)options;
}

void osc_serve(int socket, Session *session) {
  (void)socket;
  (void)session;
}
