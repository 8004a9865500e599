// SPDX-License-Identifier: ISC
// What the JACK client is asked to do.
#ifndef PINFOLD_JACK_LIVE_OPTIONS_H
#define PINFOLD_JACK_LIVE_OPTIONS_H

#include "common/blend.h"
#include "common/tracker.h"

#include <pinfold/settings.h>

/// Ports of other clients, one for each of ours in turn. "" leaves one out.
typedef struct {
  const char *names[PINFOLD_MAX_CHANNELS];
  uint32_t count;
} LivePeers;

typedef struct {
  PinfoldIrOptions ir;
  Blend blend;
  PinfoldSettings settings;        ///< A block of 0 is the server's period.
  float dry, wet;                  ///< Linear.
  const char *name, *server;       ///< NULL: as a .conf says, or the default.
  LivePeers sources, destinations; ///< In place of those that a .conf names.
  const char *sink; ///< A PipeWire loopback that feeds the inputs, in place of `sources`; or NULL.
  bool watch;
  const char *osc; ///< "[ADDRESS:]PORT", or NULL for none.
  TrackerSetup tracker;
  bool quiet; ///< Show no status line.
} LiveOptions;

#endif
