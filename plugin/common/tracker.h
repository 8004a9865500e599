// SPDX-License-Identifier: ISC
// What head trackers send, read into Pinfold's signs. docs/motion.md lists the messages.
#ifndef PINFOLD_COMMON_TRACKER_H
#define PINFOLD_COMMON_TRACKER_H

#include "common/flags.h"
#include "common/head.h"
#include "common/udp.h"

#define TRACKER_KINDS "off|sparta|iem|adm|opentrack"
typedef enum {
  TRACKER_OFF,
  TRACKER_SPARTA,
  TRACKER_IEM,
  TRACKER_ADM,
  TRACKER_OPENTRACK,
} TrackerKind;

#define TRACKER_AXES "yaw|pitch|roll|x|y|z"
typedef enum { AXIS_YAW, AXIS_PITCH, AXIS_ROLL, AXIS_X, AXIS_Y, AXIS_Z, AXIS_COUNT } TrackerAxis;

/// It has no padding, so memcmp compares two.
typedef struct {
  TrackerKind kind;
  uint32_t inverted; ///< A bit for each TrackerAxis whose number changes sign as it arrives.
  UdpAddress address;
} TrackerSetup;

/// It starts as zeros, but for `setup`.
typedef struct {
  TrackerSetup setup;
  Tracked tracked;
  double angles[3];                      ///< As they were sent, since some send one at a time.
  float points[PINFOLD_MAX_CHANNELS][3]; ///< Likewise, of each source.
} Tracker;

static inline bool tracker_speaks_osc(TrackerKind kind) {
  return kind != TRACKER_OFF && kind != TRACKER_OPENTRACK;
}

/// Where that kind is usually sent. [any thread]
uint32_t tracker_usual_port(TrackerKind kind);

/// "tracker" and "tracker-invert", by number. Past the last, it has no name. [not audio]
Flag tracker_flag(unsigned index, TrackerSetup *setup);

/// Takes in a UDP packet. False, with nothing changed, if no message in it is of this tracker's
/// kind, whole and finite. [one thread at a time]
bool tracker_take(Tracker *tracker, char *packet, size_t size);

#endif
