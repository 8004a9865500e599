// SPDX-License-Identifier: ISC
#include "osc_motion.h"

#include <math.h>
#include <string.h>

/// Those that are left out are 0. The limit keeps what a float makes of them finite.
static bool read_numbers(const Call *call, int fewest, int most, double numbers[4]) {
  bool good = call->count >= fewest && call->count <= most;
  for (int i = 0; good && i < most; i++)
    good = fabs(numbers[i] = i < call->count ? call_number_at(call, i) : 0) < 1e12;
  return good;
}

static bool refuse(const Call *call, const char *form) {
  call_warn("%s takes %s", call->address, form);
  return true;
}

static bool accept_move(const Call *call) {
  if (call->session->starts_still && !atomic_load(&call->session->reloads))
    call_warn("nothing moves: that takes a bank of several sets, as the only layer");
  return true;
}

static float angle_of(double degrees) {
  return (float)remainder(degrees, 360);
}

bool osc_move_inputs(const Call *call, const char *name, uint32_t first, uint32_t end) {
  Listener *listener = &call->session->listener;
  double numbers[4];
  if (strcmp(name, "direction") == 0) {
    if (!read_numbers(call, 1, 2, numbers) || fabs(numbers[1]) > 90)
      return refuse(call, "an azimuth, and perhaps an elevation from -90 to 90");
    for (uint32_t i = first; i < end; i++)
      listener_aim(listener, i, (PinfoldDirection){angle_of(numbers[0]), (float)numbers[1]});
    return accept_move(call);
  }
  if (strcmp(name, "set") != 0)
    return false;
  if (!read_numbers(call, 1, 1, numbers) || numbers[0] < 0 || numbers[0] > UINT32_MAX)
    return refuse(call, "the number of a set, or 0");
  for (uint32_t i = first; i < end; i++)
    listener_choose(listener, i, (uint32_t)round(numbers[0]));
  return accept_move(call);
}

static float *angle_named(PinfoldPose *pose, const char *name) {
  return strcmp(name, "yaw") == 0     ? &pose->yaw
         : strcmp(name, "pitch") == 0 ? &pose->pitch
         : strcmp(name, "roll") == 0  ? &pose->roll
                                      : NULL;
}

bool osc_move_listener(const Call *call, const char *name) {
  Listener *listener = &call->session->listener;
  PinfoldMotion *given = &listener->given;
  float *angle = angle_named(&given->pose, name);
  double numbers[4];
  if (angle) {
    if (!read_numbers(call, 1, 1, numbers))
      return refuse(call, "an angle in degrees");
    *angle = angle_of(numbers[0]);
  } else if (strcmp(name, "pose") == 0) {
    if (!read_numbers(call, 1, 3, numbers))
      return refuse(call, "yaw, and perhaps pitch and roll, in degrees");
    given->pose = (PinfoldPose){angle_of(numbers[0]), angle_of(numbers[1]), angle_of(numbers[2])};
  } else if (strcmp(name, "quaternion") == 0) {
    if (!read_numbers(call, 4, 4, numbers) || !pose_of_quaternion(numbers, &given->pose))
      return refuse(call, "w, x, y and z, not all 0");
  } else if (strcmp(name, "position") == 0) {
    if (!read_numbers(call, 3, 3, numbers))
      return refuse(call, "x, y and z in metres");
    given->position = (PinfoldPosition){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
    given->has_position = true;
  } else if (strcmp(name, "recentre") == 0) {
    // A button also sends 0, as it is let go.
    if (call->count == 0 || call_number(call) > 0)
      listener_recentre(listener);
    return true;
  } else {
    return strcmp(name, "set") == 0 && osc_move_inputs(call, name, 0, listener->inputs);
  }
  listener_move(listener);
  return accept_move(call);
}
