// SPDX-License-Identifier: ISC
#include "common/head.h"

#include "ir/motion/space.h"

static Axes axes_of(PinfoldPose pose) {
  return axes_of_pose(pose.yaw, pose.pitch, pose.roll);
}

/// Rounding leaves traces, which would show as -0.
static float tidy(double degrees) {
  return fabs(degrees) < 1e-9 ? 0 : (float)degrees;
}

static PinfoldPose pose_of(const Axes *axes) {
  // Looking straight up or down, only the ears tell the yaw.
  const bool is_steep = hypot(axes->front.x, axes->front.y) <= 1e-6;
  const Vector ahead = is_steep ? vector_cross(axes->left, UNTURNED.up) : axes->front;
  return (PinfoldPose){tidy(vector_azimuth(ahead)), tidy(vector_elevation(axes->front)),
                       tidy(axes_roll(axes))};
}

/// `second` is on the axes of a head that `first` has turned.
static PinfoldPose then(PinfoldPose first, PinfoldPose second) {
  const Axes outer = axes_of(first), inner = axes_of(second);
  return pose_of(&(Axes){axes_outward(&outer, inner.front), axes_outward(&outer, inner.left),
                         axes_outward(&outer, inner.up)});
}

PinfoldPose pose_inverse(PinfoldPose pose) {
  const Axes axes = axes_of(pose);
  return pose_of(&(Axes){axes_inward(&axes, UNTURNED.front), axes_inward(&axes, UNTURNED.left),
                         axes_inward(&axes, UNTURNED.up)});
}

static Vector rotated(double w, Vector axis, Vector a) {
  const Vector across = vector_cross(axis, a);
  return vector_add(vector_add(a, 2 * w, across), 2, vector_cross(axis, across));
}

bool pose_of_quaternion(const double quaternion[4], PinfoldPose *pose) {
  const Vector part = {quaternion[1], quaternion[2], quaternion[3]};
  const double length = hypot(quaternion[0], vector_length(part));
  if (!(length > 1e-6))
    return false;
  const double w = quaternion[0] / length;
  const Vector axis = vector_times(part, 1 / length);
  *pose = pose_of(&(Axes){rotated(w, axis, UNTURNED.front), rotated(w, axis, UNTURNED.left),
                          rotated(w, axis, UNTURNED.up)});
  return true;
}

/// The centre's yaw is taken for an error of heading, and its tilt for the sensor's on the head. So
/// a turn about the vertical stays one.
static PinfoldPose recentred(PinfoldPose pose, PinfoldPose centre) {
  pose.yaw -= centre.yaw;
  centre.yaw = 0;
  return then(pose, pose_inverse(centre));
}

Centre head_centre(PinfoldPose given, const Tracked *tracked) {
  if (!tracked->has_pose)
    return (Centre){.given = given, .offset = tracked->place};
  return (Centre){.tracked = tracked->pose, .offset = tracked->place};
}

PinfoldPose head_pose(PinfoldPose given, const Tracked *tracked, const Centre *centre) {
  return then(recentred(given, centre->given), recentred(tracked->pose, centre->tracked));
}

static Vector vector_of(PinfoldPosition at) {
  return (Vector){at.x, at.y, at.z};
}

bool head_position(PinfoldPose given, const PinfoldPosition *seat, const Tracked *tracked,
                   const Centre *centre, PinfoldPosition *position) {
  if (tracked->place_kind == PLACE_ABSOLUTE) {
    *position = tracked->place;
    return true;
  }
  if (!seat)
    return false;
  const Axes facing = axes_of_pose(given.yaw - centre->given.yaw - centre->tracked.yaw, 0, 0);
  const Vector step = vector_add(vector_of(tracked->place), -1, vector_of(centre->offset));
  const Vector at = vector_add(vector_of(*seat), 1, axes_outward(&facing, step));
  *position = (PinfoldPosition){(float)at.x, (float)at.y, (float)at.z};
  return true;
}
