// SPDX-License-Identifier: ISC
#include "common/listener.h"

#include "common/port_settings.h"

#include <pinfold/bank.h>

#include <string.h>

bool listener_start(Listener *listener, const PluginInfo *plugin) {
  if (!plugin_has_head(plugin))
    return true;
  listener->tracker = tracker_thread_new();
  return listener->tracker;
}

void listener_stop(Listener *listener) {
  tracker_thread_free(listener->tracker);
}

static float value_of(const float values[PORT_COUNT], PortId id) {
  return port_value(id, values[id]);
}

static TrackerSetup tracker_setup(const float values[PORT_COUNT]) {
  TrackerSetup setup = {.kind = (TrackerKind)value_of(values, PORT_TRACKER),
                        .address.port = (uint32_t)value_of(values, PORT_TRACKER_PORT)};
  if (!setup.address.port)
    setup.address.port = tracker_usual_port(setup.kind);
  if (values[PORT_TRACKER_NETWORK] > 0)
    strcpy(setup.address.host, "0.0.0.0");
  for (unsigned axis = AXIS_YAW; axis <= AXIS_ROLL; axis++)
    setup.inverted |= (uint32_t)(values[PORT_INVERT_YAW + axis] > 0) << axis;
  return setup;
}

void listener_set_head(Listener *listener, const float values[PORT_COUNT], bool exports) {
  const TrackerSetup setup = tracker_setup(values);
  tracker_thread_set(listener->tracker, &setup);
  const PinfoldPose before = listener->given;
  const PinfoldPose given = {value_of(values, PORT_YAW), value_of(values, PORT_PITCH),
                             value_of(values, PORT_ROLL)};
  const bool turns =
      given.yaw != before.yaw || given.pitch != before.pitch || given.roll != before.roll;
  if (exports && !listener->exports) {
    listener->export_centre = (Centre){0};
    listener->moves = false;
  }
  listener->is_due |= turns || exports != listener->exports;
  listener->moves |=
      given.yaw != 0 || given.pitch != 0 || given.roll != 0 || setup.kind != TRACKER_OFF;
  listener->exports = exports;
  listener->given = given;
}

void listener_set_sources(Listener *listener, const PluginInfo *plugin,
                          const float values[PORT_COUNT]) {
  port_directions(plugin, values, listener->directions);
  listener->direction_count = plugin->inputs;
  listener->is_due = listener->moves = true;
}

static const Tracked *heard(const Listener *listener, const TrackerNews *news) {
  static const Tracked nothing;
  return listener->exports ? &nothing : &news->tracked;
}

static Centre *centre_in_use(Listener *listener) {
  return listener->exports ? &listener->export_centre : &listener->centre;
}

void listener_recentre(Listener *listener) {
  const Tracked *tracked = heard(listener, tracker_thread_read(listener->tracker));
  *centre_in_use(listener) = head_centre(listener->given, tracked);
  listener->is_due = true;
}

void listener_steer(Listener *listener, PinfoldEngine *engine) {
  const TrackerNews *news = tracker_thread_read(listener->tracker);
  if (!listener->is_due && news->serial == listener->serial)
    return;
  listener->is_due = false;
  listener->serial = news->serial;
  listener->state = news->state;
  // A tracker that is switched off takes its centre along.
  if (!news->tracked.has_pose)
    listener->centre = (Centre){.given = listener->centre.given};
  const Tracked *tracked = heard(listener, news);
  listener->pose = head_pose(listener->given, tracked, centre_in_use(listener));
  if (!listener->moves)
    return;
  pinfold_set_pose(engine, listener->pose);
  PinfoldPosition position;
  if (head_position(listener->given, NULL, tracked, centre_in_use(listener), &position))
    pinfold_set_position(engine, position);
  for (uint32_t i = 0; i < PLUGIN_SOURCES; i++)
    if (tracked->has_direction[i] || i < listener->direction_count)
      pinfold_set_direction(
          engine, i, tracked->has_direction[i] ? tracked->directions[i] : listener->directions[i]);
}
