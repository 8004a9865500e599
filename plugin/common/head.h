// SPDX-License-Identifier: ISC
// Where the listener's head is, from what was given, what a tracker adds, and recentring.
// [any thread]
#ifndef PINFOLD_COMMON_HEAD_H
#define PINFOLD_COMMON_HEAD_H

#include <pinfold/motion.h>

typedef enum {
  PLACE_UNKNOWN,
  PLACE_ABSOLUTE, ///< On the file's axes.
  PLACE_RELATIVE, ///< From where the listener sits: ahead, to the left and up.
} PlaceKind;

/// What a tracker has said so far. It starts as zeros.
typedef struct {
  bool has_pose;
  PinfoldPose pose;
  PlaceKind place_kind;
  PinfoldPosition place;
  bool has_direction[PINFOLD_MAX_CHANNELS];
  PinfoldDirection directions[PINFOLD_MAX_CHANNELS];
} Tracked;

/// What counts as straight ahead. Zeros change nothing.
typedef struct {
  PinfoldPose given, tracked;
  PinfoldPosition offset;
} Centre;

/// Recentres the tracker, so that the pose is now `given`. Until a tracker has spoken, it recentres
/// `given`, so that the pose is now straight ahead.
Centre head_centre(PinfoldPose given, const Tracked *tracked);

/// The tracker turns the head on from `given`.
PinfoldPose head_pose(PinfoldPose given, const Tracked *tracked, const Centre *centre);

/// False if the place is not known. A relative one needs `seat`, which may be NULL.
bool head_position(PinfoldPose given, const PinfoldPosition *seat, const Tracked *tracked,
                   const Centre *centre, PinfoldPosition *position);

/// For w x y z of any length, with x ahead, y to the left and z up. False if it has none.
bool pose_of_quaternion(const double quaternion[4], PinfoldPose *pose);

/// The turn that undoes `pose`.
PinfoldPose pose_inverse(PinfoldPose pose);

#endif
