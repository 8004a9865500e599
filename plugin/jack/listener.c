// SPDX-License-Identifier: ISC
#include "listener.h"

void listener_attach(Listener *listener, PinfoldEngine *engine, uint32_t inputs) {
  listener->engine = engine;
  listener->inputs = inputs;
  if (listener->has_moved)
    listener_move(listener);
  for (uint32_t i = 0; i < inputs; i++) {
    if (listener->is_aimed[i])
      listener_aim(listener, i, listener->given.directions[i]);
    if (listener->sets[i])
      listener_choose(listener, i, listener->sets[i]);
  }
}

PinfoldPose listener_pose(const Listener *listener) {
  return head_pose(listener->given.pose, &listener->tracker.tracked, &listener->centre);
}

void listener_move(Listener *listener) {
  const PinfoldMotion *given = &listener->given;
  listener->has_moved = true;
  pinfold_set_pose(listener->engine, listener_pose(listener));
  PinfoldPosition position;
  const Tracked *tracked = &listener->tracker.tracked;
  if ((given->has_position || tracked->place_kind) &&
      head_position(given->pose, &given->position, tracked, &listener->centre, &position))
    pinfold_set_position(listener->engine, position);
}

void listener_recentre(Listener *listener) {
  listener->centre = head_centre(listener->given.pose, &listener->tracker.tracked);
  listener_move(listener);
}

void listener_aim(Listener *listener, uint32_t input, PinfoldDirection direction) {
  listener->is_aimed[input] = true;
  listener->given.directions[input] = direction;
  pinfold_set_direction(listener->engine, input, direction);
}

void listener_choose(Listener *listener, uint32_t input, uint32_t set) {
  listener->sets[input] = set;
  pinfold_choose_sets(listener->engine, input, &(PinfoldWeight){set, 1}, set > 0);
}

bool listener_track(Listener *listener, char *packet, size_t size) {
  if (!tracker_take(&listener->tracker, packet, size))
    return false;
  Tracked *tracked = &listener->tracker.tracked;
  for (uint32_t i = 0; i < listener->inputs; i++) {
    if (tracked->has_direction[i])
      listener_aim(listener, i, tracked->directions[i]);
    tracked->has_direction[i] = false; // OSC may move it next.
  }
  listener_move(listener);
  return true;
}
