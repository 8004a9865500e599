// SPDX-License-Identifier: ISC
#include "live.h"

#include "common/console.h"

bool live_run(const LiveOptions *options) {
  (void)options;
  console_fail("this build has no JACK client: install JACK's headers and build again");
  return false;
}
