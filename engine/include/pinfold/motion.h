// SPDX-License-Identifier: ISC
// Where the listener and the inputs are, for files that hold a bank: several sets of responses.
//
// Angles are in degrees. Azimuth and yaw are positive to the left, elevation and pitch upwards, and
// roll with the right ear down. Positions are in metres, in the file's own axes.
#ifndef PINFOLD_MOTION_H
#define PINFOLD_MOTION_H

#include <pinfold/shaping.h>

typedef struct {
  float azimuth, elevation;
} PinfoldDirection;

/// The head turns by `yaw`, then nods by `pitch`, then tilts by `roll`.
typedef struct {
  float yaw, pitch, roll;
} PinfoldPose;

typedef struct {
  float x, y, z;
} PinfoldPosition;

typedef enum {
  PINFOLD_INTERPOLATE_NEAREST = 0,
  PINFOLD_INTERPOLATE_LINEAR = 1, ///< A weighted sum of the sets around the place.
} PinfoldInterpolation;

/// Zero is the default in every field. It has no padding, so memcmp compares two.
typedef struct PinfoldMotion {
  /// Also the number of inputs. 0: the file's own sources, or else the usual loudspeakers.
  uint32_t direction_count;
  PinfoldDirection directions[PINFOLD_MAX_CHANNELS];
  PinfoldPose pose;
  uint32_t has_position; ///< 0: the listener is where the first set was measured.
  PinfoldPosition position;
  uint32_t set; ///< From 1: every input takes this set, whatever the fields above say.
  PinfoldInterpolation interpolation;
  /// Every set is loaded, which gives a bank for pinfold/bank.h, and not the fixed filter of the
  /// place above. Inputs that are no usual loudspeakers then start straight ahead.
  uint32_t moves;
  float follow_ms;      ///< As for pinfold_bank_new.
  float still_after_ms; ///< Later taps are those for a head that is not turned. 0: none are.
  uint32_t reserved[13];
} PinfoldMotion;

/// The fields of PinfoldMotion by number, for code that treats them alike. The list only grows.
typedef enum {
  PINFOLD_MOTION_DIRECTIONS = 0,
  PINFOLD_MOTION_POSE = 1,
  PINFOLD_MOTION_POSITION = 2,
  PINFOLD_MOTION_SET = 3,
  PINFOLD_MOTION_INTERPOLATE = 4,
  PINFOLD_MOTION_FOLLOW = 5,
  PINFOLD_MOTION_STILL_AFTER = 6,
} PinfoldMotionId;

#define PINFOLD_MOTION_COUNT 7u

/// Describes one field for a flag or a key. The library may add fields at its end.
typedef struct {
  const char *name; ///< As a flag spells it: "pose".
  const char *form; ///< How its text is written: "YAW[,PITCH[,ROLL]]", or "a|b" for choices.
  const char *help; ///< One short line.
} PinfoldMotionInfo;

/// In static storage; NULL past the last one. [any thread]
PINFOLD_API PINFOLD_REALTIME const PinfoldMotionInfo *pinfold_motion_info(PinfoldMotionId id);

/// Sets a field from text in its `form`. After an error `motion` is as it was. [not audio]
PINFOLD_API PinfoldStatus pinfold_motion_parse(PinfoldMotion *motion, PinfoldMotionId id,
                                               const char *text, PinfoldError *why);

/// A set that an input takes.
typedef struct {
  uint32_t input;             ///< From 0.
  uint32_t set;               ///< From 1, as in PinfoldMotion.
  uint32_t emitter;           ///< From 1: which of the set's sources.
  float weight;               ///< Those of one input add up to 1.
  const char *place;          ///< Where it was measured, in words; "" if the files do not say.
  PinfoldDirection direction; ///< Of the source, as the head heard it.
} PinfoldChosenSet;

/// What a bank holds, and what was taken from it. The library may add fields at its end.
typedef struct PinfoldBankInfo {
  const char *convention; ///< Such as "SimpleFreeFieldHRIR 1.0".
  const char *grid;       ///< What differs from set to set, and over what range, in words.
  uint32_t sets, emitters, receivers;
  const PinfoldChosenSet *chosen; ///< By input, and then the heaviest first.
  size_t chosen_count;
  bool takes_speakers;                ///< The inputs are the usual loudspeakers for their number.
  const PinfoldDirection *directions; ///< Of each input, in the room; NULL if they have none.
  PinfoldPosition position;           ///< Where the listener starts.
} PinfoldBankInfo;

#endif
