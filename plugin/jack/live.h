// SPDX-License-Identifier: ISC
// The JACK client.
#ifndef PINFOLD_JACK_LIVE_H
#define PINFOLD_JACK_LIVE_H

#include <pinfold/ir.h>
#include <pinfold/settings.h>

/// Ports of other clients, one for each of ours in turn. "" leaves one out.
typedef struct {
  const char *names[PINFOLD_MAX_CHANNELS];
  uint32_t count;
} LivePeers;

typedef struct {
  PinfoldIrOptions ir;
  PinfoldSettings settings;        ///< A block of 0 is the server's period.
  float dry, wet;                  ///< Linear.
  const char *name, *server;       ///< NULL: as a .conf says, or the default.
  LivePeers sources, destinations; ///< In place of those that a .conf names.
  bool watch;
  const char *osc; ///< "[ADDRESS:]PORT", or NULL for none.

  /// Print one line each, from any thread but audio.
  __attribute__((format(printf, 1, 2))) void (*say)(const char *format, ...);
  __attribute__((format(printf, 1, 2))) void (*fail)(const char *format, ...);
  void (*show)(const char *line); ///< Replaces the status line. May be NULL.
} LiveOptions;

/// Runs until SIGINT or SIGTERM. False, after `fail`, if it cannot start or the server goes.
/// [main thread, once in a process]
bool live_run(const LiveOptions *options);

#endif
