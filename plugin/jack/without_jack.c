// SPDX-License-Identifier: ISC
#include "live.h"

bool live_run(const LiveOptions *options) {
  options->fail("this build has no JACK client: install JACK's headers and build again");
  return false;
}
