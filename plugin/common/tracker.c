// SPDX-License-Identifier: ISC
#include "common/tracker.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "common/osc_packet.h"
#include "ir/motion/space.h"

#include <stdio.h>
#include <stdlib.h>

uint32_t tracker_usual_port(TrackerKind kind) {
  return kind == TRACKER_ADM ? 4001 : kind == TRACKER_OPENTRACK ? 4242 : 9000;
}

/// Reads one of the `choices`, up to a `separator`, and moves on to that.
static bool read_word(const char **text, const char *separator, const char *choices,
                      unsigned *choice, PinfoldError *why) {
  char word[64];
  const size_t length = strcspn(*text, separator);
  (void)snprintf(word, sizeof word, "%.*s", (int)length, *text);
  *text += length;
  return flag_choice(&(Flag){.value = choices, .target = choice}, word, why);
}

static bool read_kind(const Flag *flag, const char *text, PinfoldError *why) {
  TrackerSetup *setup = flag->target;
  unsigned kind;
  if (!read_word(&text, ":", TRACKER_KINDS, &kind, why))
    return false;
  setup->kind = (TrackerKind)kind;
  setup->address = (UdpAddress){.port = tracker_usual_port(setup->kind)};
  return !*text || udp_parse(text + 1, &setup->address, why);
}

static bool read_inverted(const Flag *flag, const char *text, PinfoldError *why) {
  for (unsigned axis; read_word(&text, ",", TRACKER_AXES, &axis, why); text++) {
    ((TrackerSetup *)flag->target)->inverted |= 1U << axis;
    if (!*text)
      return true;
  }
  return false;
}

Flag tracker_flag(unsigned index, TrackerSetup *setup) {
  const Flag flags[] = {{"tracker", "KIND[:[ADDRESS:]PORT]",
                         "follow a head tracker: sparta, iem, adm or opentrack", read_kind,
                         .target = setup},
                        {"tracker-invert", "AXIS[,AXIS...]",
                         "invert its yaw, pitch, roll, x, y or z", read_inverted, .target = setup}};
  return index < COUNT_OF(flags) ? flags[index] : (Flag){0};
}

static double sign_of(const Tracker *tracker, unsigned axis) {
  return tracker->setup.inverted >> axis & 1 ? -1 : 1;
}

/// IEM's SceneRotator is told how to turn the scene, and the others how the head is turned.
static void set_pose(Tracker *tracker, PinfoldPose pose) {
  tracker->tracked.has_pose = true;
  tracker->tracked.pose = tracker->setup.kind == TRACKER_IEM ? pose_inverse(pose) : pose;
}

static void take_angles(Tracker *tracker, unsigned first, const double *numbers, unsigned count) {
  static const double signs[][3] = {[TRACKER_SPARTA] = {1, -1, 1},
                                    [TRACKER_IEM] = {1, -1, 1},
                                    [TRACKER_ADM] = {1, 1, 1},
                                    [TRACKER_OPENTRACK] = {-1, 1, -1}};
  memcpy(tracker->angles + first, numbers, count * sizeof *numbers);
  float angles[3];
  for (unsigned axis = AXIS_YAW; axis <= AXIS_ROLL; axis++)
    angles[axis] = (float)(remainder(tracker->angles[axis], 360) * sign_of(tracker, axis) *
                           signs[tracker->setup.kind][axis]);
  set_pose(tracker, (PinfoldPose){angles[0], angles[1], angles[2]});
}

static bool take_quaternion(Tracker *tracker, const double *numbers) {
  const double parts[4] = {numbers[0], numbers[1] * sign_of(tracker, AXIS_ROLL),
                           numbers[2] * sign_of(tracker, AXIS_PITCH),
                           numbers[3] * sign_of(tracker, AXIS_YAW)};
  PinfoldPose pose;
  if (!pose_of_quaternion(parts, &pose))
    return false;
  set_pose(tracker, pose);
  return true;
}

static void take_place(Tracker *tracker, const double *numbers) {
  const float x = (float)(numbers[0] * sign_of(tracker, AXIS_X));
  const float y = (float)(numbers[1] * sign_of(tracker, AXIS_Y));
  const float z = (float)(numbers[2] * sign_of(tracker, AXIS_Z));
  // ADM counts to the right, ahead and up; opentrack in centimetres to the left, up and back.
  const PinfoldPosition places[] = {[TRACKER_SPARTA] = {x, y, z},
                                    [TRACKER_ADM] = {y, -x, z},
                                    [TRACKER_OPENTRACK] = {-z / 100, x / 100, y / 100}};
  tracker->tracked.place = places[tracker->setup.kind];
  tracker->tracked.place_kind =
      tracker->setup.kind == TRACKER_SPARTA ? PLACE_ABSOLUTE : PLACE_RELATIVE;
}

static bool take_head(Tracker *tracker, const char *address, const double *numbers,
                      unsigned count) {
  static const struct {
    const char *address;
    TrackerKind kind;
    unsigned places; ///< Numbers of a place come first,
    unsigned turns;  ///< then angles, or the four of a quaternion.
    TrackerAxis first;
  } messages[] = {{"/ypr", TRACKER_SPARTA, 0, 3, AXIS_YAW},
                  {"/yaw", TRACKER_SPARTA, 0, 1, AXIS_YAW},
                  {"/pitch", TRACKER_SPARTA, 0, 1, AXIS_PITCH},
                  {"/roll", TRACKER_SPARTA, 0, 1, AXIS_ROLL},
                  {"/quaternion", TRACKER_SPARTA, 0, 4, AXIS_YAW},
                  {"/quat", TRACKER_SPARTA, 0, 4, AXIS_YAW},
                  {"/xyz", TRACKER_SPARTA, 3, 0, AXIS_YAW},
                  {"/xyzypr", TRACKER_SPARTA, 3, 3, AXIS_YAW},
                  {"/xyzquat", TRACKER_SPARTA, 3, 4, AXIS_YAW},
                  {"/SceneRotator/ypr", TRACKER_IEM, 0, 3, AXIS_YAW},
                  {"/SceneRotator/yaw", TRACKER_IEM, 0, 1, AXIS_YAW},
                  {"/SceneRotator/pitch", TRACKER_IEM, 0, 1, AXIS_PITCH},
                  {"/SceneRotator/roll", TRACKER_IEM, 0, 1, AXIS_ROLL},
                  {"/SceneRotator/quaternions", TRACKER_IEM, 0, 4, AXIS_YAW},
                  {"/adm/lis/ypr", TRACKER_ADM, 0, 3, AXIS_YAW},
                  {"/adm/lis/xyz", TRACKER_ADM, 3, 0, AXIS_YAW}};
  for (size_t i = 0; i < COUNT_OF(messages); i++) {
    const unsigned places = messages[i].places, turns = messages[i].turns;
    if (messages[i].kind != tracker->setup.kind || count != places + turns ||
        !ascii_equal(address, messages[i].address))
      continue;
    if (turns == 4 && !take_quaternion(tracker, numbers + places))
      return false;
    if (turns == 1 || turns == 3)
      take_angles(tracker, messages[i].first, numbers + places, turns);
    if (places)
      take_place(tracker, numbers);
    return true;
  }
  return false;
}

static void take_polar(Tracked *tracked, size_t source, unsigned first, const double *numbers,
                       unsigned count) {
  PinfoldDirection *direction = &tracked->directions[source];
  if (first == 0)
    direction->azimuth = (float)remainder(numbers[0], 360);
  if (first + count > 1)
    direction->elevation = (float)fmin(fmax(numbers[1 - first], -90), 90);
  tracked->has_direction[source] = true;
}

static void take_point(Tracker *tracker, size_t source, unsigned first, const double *numbers,
                       unsigned count) {
  float *point = tracker->points[source];
  for (unsigned i = 0; i < count; i++)
    point[first + i] = (float)numbers[i];
  const Vector towards = {point[1], -point[0], point[2]};
  if (vector_length(towards) > 0)
    take_polar(&tracker->tracked, source, 0,
               (double[]){vector_azimuth(towards), vector_elevation(towards)}, 2);
}

/// `rest` follows "/adm/obj/": a number or *, and a name.
static bool take_source(Tracker *tracker, const char *rest, const double *numbers, unsigned count) {
  static const struct {
    const char *name;
    unsigned first, count;
    bool is_polar;
  } messages[] = {{"/azim", 0, 1, true}, {"/elev", 1, 1, true}, {"/aed", 0, 3, true},
                  {"/x", 0, 1, false},   {"/y", 1, 1, false},   {"/z", 2, 1, false},
                  {"/xy", 0, 2, false},  {"/xyz", 0, 3, false}};
  const bool all = *rest == '*';
  const char *name = rest + (all ? 1 : strspn(rest, "0123456789"));
  const size_t first = all ? 0 : strtoul(rest, NULL, 10) - 1;
  for (size_t i = 0; first < PINFOLD_MAX_CHANNELS && i < COUNT_OF(messages); i++) {
    if (count != messages[i].count || strcmp(name, messages[i].name) != 0)
      continue;
    for (size_t source = first; source < (all ? PINFOLD_MAX_CHANNELS : first + 1); source++)
      if (messages[i].is_polar)
        take_polar(&tracker->tracked, source, messages[i].first, numbers, count);
      else
        take_point(tracker, source, messages[i].first, numbers, count);
    return true;
  }
  return false;
}

typedef struct {
  Tracker *tracker;
  bool is_taken;
} Taking;

static void take_message(void *context, char *message, size_t size) {
  static const char sources[] = "/adm/obj/";
  Taking *taking = context;
  Tracker *tracker = taking->tracker;
  double numbers[7] = {0};
  const int count = osc_numbers(message, size, numbers, COUNT_OF(numbers));
  if (count <= 0)
    return;
  if (tracker->setup.kind == TRACKER_ADM && ascii_starts(message, sources))
    taking->is_taken |= take_source(tracker, message + strlen(sources), numbers, (unsigned)count);
  else
    taking->is_taken |= take_head(tracker, message, numbers, (unsigned)count);
}

/// Six doubles as the sender's memory has them, with no header.
static bool take_opentrack(Tracker *tracker, const char *packet, size_t size) {
  double numbers[6];
  if (size != sizeof numbers)
    return false;
  memcpy(numbers, packet, size);
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (!(fabs(numbers[i]) < 1e6))
      return false;
  take_place(tracker, numbers);
  take_angles(tracker, AXIS_YAW, numbers + 3, 3);
  return true;
}

bool tracker_take(Tracker *tracker, char *packet, size_t size) {
  if (tracker->setup.kind == TRACKER_OPENTRACK)
    return take_opentrack(tracker, packet, size);
  Taking taking = {tracker, false};
  return osc_split(packet, size, take_message, &taking) && taking.is_taken;
}
