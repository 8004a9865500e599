// SPDX-License-Identifier: ISC
// Sessions of the stereo LV2 plugin, in scratch folders.
#ifndef PINFOLD_TESTS_PLUGIN_SESSIONS_H
#define PINFOLD_TESTS_PLUGIN_SESSIONS_H

#include "plugin/host.h"
#include "plugin/sounds.h"

/// Saves a new instance that has loaded `ir`.
static inline const char *session_with(const char *ir, const char *name) {
  Host *host = host_new((HostSetup){0});
  host_load(host, ir);
  host_save(host, test_scratch(name));
  host_free(host);
  return test_scratch(name);
}

/// A new instance that has restored `session`, and come to `status`.
static inline Host *opened(const char *session, int status) {
  Host *host = host_new((HostSetup){0});
  host_restore(host, session, false);
  assert_int_equal(host_settle(host), status);
  return host;
}

#endif
