// SPDX-License-Identifier: ISC
// The one table of PinfoldMotion's fields, and their text.
#include "ir/motion/fields.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/text.h"

#include <float.h>
#include <math.h>

static const PinfoldMotionInfo fields[PINFOLD_MOTION_COUNT] = {
    [PINFOLD_MOTION_DIRECTIONS] = {"directions", "AZ[,EL][:AZ[,EL]...]",
                                   "Where each input sounds from, in degrees to the left and up"},
    [PINFOLD_MOTION_POSE] = {"pose", "YAW[,PITCH[,ROLL]]",
                             "The head, in degrees to the left, up, and right ear down"},
    [PINFOLD_MOTION_POSITION] = {"position", "X,Y,Z",
                                 "The listener's place, in metres on the file's axes"},
    [PINFOLD_MOTION_SET] = {"set", "N", "Take this set of the bank, counted from 1"},
    [PINFOLD_MOTION_INTERPOLATE] = {"interpolate", "nearest|linear",
                                    "Take the nearest set, or mix those around the place"},
    [PINFOLD_MOTION_FOLLOW] = {"follow", "MS|all",
                               "The taps that follow a move at once; 50 ms by default"},
    [PINFOLD_MOTION_STILL_AFTER] = {"still-after", "MS",
                                    "Take later taps from one set, which saves memory"},
};

const PinfoldMotionInfo *pinfold_motion_info(PinfoldMotionId id) {
  return (unsigned)id < COUNT_OF(fields) ? &fields[id] : NULL;
}

bool motion_is_given(const PinfoldMotion *motion, PinfoldMotionId id) {
  const PinfoldPose *pose = &motion->pose;
  const bool given[PINFOLD_MOTION_COUNT] = {
      [PINFOLD_MOTION_DIRECTIONS] = motion->direction_count,
      [PINFOLD_MOTION_POSE] = pose->yaw != 0 || pose->pitch != 0 || pose->roll != 0,
      [PINFOLD_MOTION_POSITION] = motion->has_position,
      [PINFOLD_MOTION_SET] = motion->set,
      [PINFOLD_MOTION_INTERPOLATE] = motion->interpolation,
      [PINFOLD_MOTION_FOLLOW] = motion->follow_ms > 0,
      [PINFOLD_MOTION_STILL_AFTER] = motion->still_after_ms > 0};
  return given[id];
}

PinfoldStatus motion_check(const PinfoldMotion *motion, PinfoldError *why) {
  if (motion->direction_count > PINFOLD_MAX_CHANNELS)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "directions are for at most %u inputs",
                PINFOLD_MAX_CHANNELS);
  for (uint32_t i = 0; i < motion->direction_count; i++) {
    const PinfoldDirection *direction = &motion->directions[i];
    if (!isfinite(direction->azimuth) || !(fabsf(direction->elevation) <= 90))
      return FAIL(why, PINFOLD_BAD_ARGUMENT,
                  "%g,%g is no direction: an elevation is -90 to 90 degrees, and a colon "
                  "separates inputs",
                  direction->azimuth, direction->elevation);
  }
  const PinfoldPose *pose = &motion->pose;
  const PinfoldPosition *at = &motion->position;
  if (!isfinite((double)pose->yaw + pose->pitch + pose->roll + at->x + at->y + at->z))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the pose and the position must be finite");
  if ((unsigned)motion->interpolation > PINFOLD_INTERPOLATE_LINEAR)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no such interpolation");
  if (!(motion->follow_ms >= 0 && motion->still_after_ms >= 0))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a time must not be below 0");
  return PINFOLD_OK;
}

/// Reads up to `most` numbers with commas between, and moves on. Gives their count, or 0.
static size_t read_numbers(const char **text, float *numbers, size_t most) {
  for (size_t count = 0; count < most; ++*text) {
    const char *end;
    numbers[count] = (float)quantity_number(*text, &end);
    if (end == *text || !isfinite(numbers[count++]))
      break;
    *text = end + strspn(end, BLANKS);
    if (**text != ',')
      return count;
  }
  return 0;
}

static bool read_directions(PinfoldMotion *motion, const char *text) {
  memset(motion->directions, 0, sizeof motion->directions);
  for (motion->direction_count = 1;; motion->direction_count++, text++) {
    float angles[2] = {0};
    if (!read_numbers(&text, angles, 2))
      return false;
    if (motion->direction_count <= PINFOLD_MAX_CHANNELS)
      motion->directions[motion->direction_count - 1] = (PinfoldDirection){angles[0], angles[1]};
    if (*text != ':')
      return !*text;
  }
}

/// 0 stands for the default, so a time that is written as 0 becomes the least there is.
static bool read_time(float *ms, const char *text) {
  double value;
  if (!quantity_parse(text, "ms", &value) || !(value >= 0 && value <= FLT_MAX))
    return false;
  *ms = fmaxf((float)value, FLT_MIN);
  return true;
}

static bool read_field(PinfoldMotion *motion, PinfoldMotionId id, const char *text) {
  float numbers[3] = {0};
  const char *rest = text;
  const size_t count = read_numbers(&rest, numbers, 3);
  double set;
  switch (id) {
  case PINFOLD_MOTION_DIRECTIONS:
    return read_directions(motion, text);
  case PINFOLD_MOTION_POSE:
    motion->pose = (PinfoldPose){numbers[0], numbers[1], numbers[2]};
    return count && !*rest;
  case PINFOLD_MOTION_POSITION:
    motion->has_position = 1;
    motion->position = (PinfoldPosition){numbers[0], numbers[1], numbers[2]};
    return count == 3 && !*rest;
  case PINFOLD_MOTION_SET:
    if (!quantity_parse(text, "", &set) || set < 1 || set > UINT32_MAX || set != round(set))
      return false;
    motion->set = (uint32_t)set;
    return true;
  case PINFOLD_MOTION_FOLLOW:
    motion->follow_ms = INFINITY;
    return ascii_equal(text, "all") || read_time(&motion->follow_ms, text);
  case PINFOLD_MOTION_STILL_AFTER:
    return read_time(&motion->still_after_ms, text);
  default:
    motion->interpolation =
        ascii_equal(text, "linear") ? PINFOLD_INTERPOLATE_LINEAR : PINFOLD_INTERPOLATE_NEAREST;
    return motion->interpolation || ascii_equal(text, "nearest");
  }
}

PinfoldStatus pinfold_motion_parse(PinfoldMotion *motion, PinfoldMotionId id, const char *text,
                                   PinfoldError *why) {
  const PinfoldMotionInfo *field = pinfold_motion_info(id);
  if (!field)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no such field of motion");
  PinfoldMotion changed = *motion;
  if (!read_field(&changed, id, text))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s takes %s, not '%s'", field->name,
                id == PINFOLD_MOTION_SET ? "a whole number from 1" : field->form, text);
  const PinfoldStatus status = motion_check(&changed, why);
  if (!status)
    *motion = changed;
  return status;
}
