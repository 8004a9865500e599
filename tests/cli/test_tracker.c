// SPDX-License-Identifier: ISC
#include "base/numbers.h"
#include "common/tracker_thread.h"
#include "support/support.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  char bytes[256];
  size_t size;
} Packet;

static void put_word(Packet *packet, uint32_t word) {
  word = htonl(word);
  memcpy(packet->bytes + packet->size, &word, 4);
  packet->size += 4;
}

static void put_text(Packet *packet, const char *text) {
  memcpy(packet->bytes + packet->size, text, strlen(text));
  packet->size += round_up(strlen(text) + 1, 4);
}

static Packet floats(const char *address, const float *numbers, size_t count) {
  Packet packet = {0};
  char types[16] = ",";
  memset(types + 1, 'f', count);
  put_text(&packet, address);
  put_text(&packet, types);
  for (size_t i = 0; i < count; i++) {
    uint32_t bits;
    memcpy(&bits, &numbers[i], 4);
    put_word(&packet, bits);
  }
  return packet;
}

#define OSC(address, ...)                                                                          \
  floats(address, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))

static Packet opentrack(double x, double y, double z, double yaw, double pitch, double roll) {
  Packet packet = {.size = 48};
  memcpy(packet.bytes, (double[]){x, y, z, yaw, pitch, roll}, packet.size);
  return packet;
}

/// From the heap, so that a sanitizer sees a read past the end.
static bool take(Tracker *tracker, Packet packet) {
  char *copy = memcpy(malloc(MAX(packet.size, 1)), packet.bytes, packet.size);
  const bool is_taken = tracker_take(tracker, copy, packet.size);
  free(copy);
  return is_taken;
}

#define assert_three(a, b, c, x, y, z)                                                             \
  if (!(fabs((double)(a) - (x)) + fabs((double)(b) - (y)) + fabs((double)(c) - (z)) < 2e-3))       \
  fail_msg("%g %g %g", (double)(a), (double)(b), (double)(c))
#define assert_pose(pose, a, b, c) assert_three((pose).yaw, (pose).pitch, (pose).roll, a, b, c)
#define assert_place(at, a, b, c) assert_three((at).x, (at).y, (at).z, a, b, c)

static Tracked after(TrackerKind kind, uint32_t inverted, Packet packet) {
  Tracker tracker = {.setup = {.kind = kind, .inverted = inverted}};
  assert_true(take(&tracker, packet));
  return tracker.tracked;
}

/// The textbook's, for Rz(yaw) Ry(pitch) Rx(roll).
static Packet quaternion(const char *address, double yaw, double pitch, double roll, float scale) {
  const double cy = cos(yaw * M_PI / 360), sy = sin(yaw * M_PI / 360);
  const double cp = cos(pitch * M_PI / 360), sp = sin(pitch * M_PI / 360);
  const double cr = cos(roll * M_PI / 360), sr = sin(roll * M_PI / 360);
  return OSC(address, scale * (float)(cy * cp * cr + sy * sp * sr),
             scale * (float)(cy * cp * sr - sy * sp * cr),
             scale * (float)(cy * sp * cr + sy * cp * sr),
             scale * (float)(sy * cp * cr - cy * sp * sr));
}

static void each_kind_has_its_signs(void **state) {
  (void)state;
  assert_pose(after(TRACKER_SPARTA, 0, OSC("/ypr", 40, 20, 10)).pose, 40, -20, 10);
  assert_pose(after(TRACKER_SPARTA, 0, quaternion("/quat", 140, 20, 10, -3)).pose, 140, -20, 10);
  assert_pose(after(TRACKER_SPARTA, 0, quaternion("/quaternion", 30, -90, 0, 1)).pose, 30, 90, 0);
  assert_pose(after(TRACKER_ADM, 0, OSC("/adm/lis/ypr", 400, 20, 10)).pose, 40, 20, 10);
  assert_pose(after(TRACKER_IEM, 0, OSC("/SceneRotator/yaw", 40)).pose, -40, 0, 0);
  assert_pose(after(TRACKER_IEM, 0, OSC("/SceneRotator/pitch", 20)).pose, 0, 20, 0);
  assert_pose(after(TRACKER_IEM, 0, OSC("/SceneRotator/roll", 10)).pose, 0, 0, -10);
  // What was on the right is now ahead, and what was ahead is below.
  assert_pose(after(TRACKER_IEM, 0, OSC("/scenerotator/ypr", 90, 90, 0)).pose, -90, 0, 90);
  assert_pose(after(TRACKER_IEM, 0, quaternion("/SceneRotator/quaternions", 90, 90, 0, 1)).pose,
              -90, 0, 90);

  Tracked tracked = after(TRACKER_OPENTRACK, 0, opentrack(10, 20, 30, 40, 20, 10));
  assert_pose(tracked.pose, -40, 20, -10);
  assert_place(tracked.place, -0.3, 0.1, 0.2);
  assert_int_equal(tracked.place_kind, PLACE_RELATIVE);
  tracked = after(TRACKER_SPARTA, 0, OSC("/xyzypr", 1, 2, 3, 40, 0, 0));
  assert_pose(tracked.pose, 40, 0, 0);
  assert_place(tracked.place, 1, 2, 3);
  assert_int_equal(tracked.place_kind, PLACE_ABSOLUTE);
  tracked = after(TRACKER_ADM, 0, OSC("/adm/lis/xyz", 1, 0.5F, 0.25F));
  assert_false(tracked.has_pose);
  assert_place(tracked.place, 0.5, -1, 0.25);
}

static void each_axis_inverts(void **state) {
  (void)state;
  for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
    double expected[AXIS_COUNT] = {40, -20, 10, 1, 2, 3};
    expected[axis] *= -1;
    const Tracked tracked = after(TRACKER_SPARTA, 1U << axis, OSC("/xyzypr", 1, 2, 3, 40, 20, 10));
    assert_pose(tracked.pose, expected[0], expected[1], expected[2]);
    assert_place(tracked.place, expected[3], expected[4], expected[5]);
  }
  assert_pose(after(TRACKER_SPARTA, 1, quaternion("/quat", 40, 0, 0, 1)).pose, -40, 0, 0);
  assert_pose(after(TRACKER_SPARTA, 6, quaternion("/quat", 40, 20, 10, 1)).pose, 40, 20, -10);
  // A head's quaternion that is sent where a scene's belongs.
  assert_pose(after(TRACKER_IEM, 7, quaternion("/SceneRotator/quaternions", 40, 20, 10, 1)).pose,
              40, -20, 10);
}

static void parts_add_up(void **state) {
  (void)state;
  Packet bundle = {0};
  put_text(&bundle, "#bundle");
  bundle.size += 8;
  put_word(&bundle, 16);
  put_text(&bundle, "/yaw");
  put_text(&bundle, ",i");
  put_word(&bundle, (uint32_t)-25);
  put_word(&bundle, 20);
  put_text(&bundle, "/roll");
  put_text(&bundle, ",d");
  put_word(&bundle, 0x40240000); // 10
  put_word(&bundle, 0);
  Tracker tracker = {.setup.kind = TRACKER_SPARTA};
  assert_true(take(&tracker, OSC("/pitch", 5)) && take(&tracker, bundle));
  assert_pose(tracker.tracked.pose, -25, -5, 10);

  tracker = (Tracker){.setup.kind = TRACKER_ADM};
  const PinfoldDirection *directions = tracker.tracked.directions;
  assert_true(take(&tracker, OSC("/adm/obj/2/aed", -30, 10, 1)));
  assert_true(take(&tracker, OSC("/adm/obj/3/xy", -1, 1)));
  assert_false(tracker.tracked.has_direction[0]);
  assert_three(directions[1].azimuth, directions[1].elevation, directions[2].azimuth, -30, 10, 45);
  assert_true(take(&tracker, OSC("/adm/obj/3/y", 0)) && take(&tracker, OSC("/adm/obj/*/elev", 99)));
  assert_three(directions[1].azimuth, directions[1].elevation, directions[2].azimuth, -30, 90, 90);
}

static void bad_packets_change_nothing(void **state) {
  (void)state;
  const Packet good[] = {[TRACKER_SPARTA] = OSC("/xyzquat", 1, 2, 3, 1, 1, 0, 0),
                         [TRACKER_IEM] = OSC("/SceneRotator/ypr", 1, 2, 3),
                         [TRACKER_ADM] = OSC("/adm/obj/1/aed", 1, 2, 3),
                         [TRACKER_OPENTRACK] = opentrack(1, 2, 3, 4, 5, 6)};
  const Packet bad[] = {OSC("/ypr", 1, NAN, 3),
                        OSC("/ypr", 1, 2),
                        OSC("/xyzquat", 9, 9, 9, 0, 0, 0, 0),
                        OSC("/xyzypr", 9, 9, 9, 9, 9, INFINITY),
                        OSC("/SceneRotator/quaternions", 0, 0, 0, 0),
                        OSC("/adm/obj/0/azim", 9),
                        OSC("/adm/obj/257/azim", 9),
                        OSC("/adm/obj//azim", 9),
                        opentrack(9, 9, 9, 9, 9, NAN),
                        opentrack(9, 9, 9, 1e300, 9, 9)};
  TestRandom random = {1};
  for (TrackerKind kind = TRACKER_SPARTA; kind <= TRACKER_OPENTRACK; kind++) {
    Tracker tracker = {.setup.kind = kind}, before;
    assert_true(take(&tracker, good[kind]));
    memcpy(&before, &tracker, sizeof before);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
      assert_false(take(&tracker, bad[i]));
    for (TrackerKind other = TRACKER_SPARTA; other <= TRACKER_OPENTRACK; other++)
      assert_true(take(&tracker, good[other]) == (other == kind));
    for (Packet cut = good[kind]; cut.size-- > 0;)
      assert_false(take(&tracker, cut));
    assert_memory_equal(&tracker, &before, sizeof before);
    for (int round = 0; round < 5000; round++) {
      Packet damaged = good[kind];
      for (int i = 0; i < 2; i++)
        damaged.bytes[test_random(&random) % damaged.size] = (char)test_random(&random);
      memcpy(&before, &tracker, sizeof before);
      if (!take(&tracker, damaged))
        assert_memory_equal(&tracker, &before, sizeof before);
      const Tracked *now = &tracker.tracked;
      assert_true(isfinite(now->pose.yaw + now->pose.pitch + now->pose.roll + now->place.x +
                           now->directions[0].azimuth + now->directions[0].elevation));
    }
  }
}

static void recentring_keeps_the_vertical(void **state) {
  (void)state;
  const PinfoldPose given = {90, 0, 0}, none = {0};
  Tracked tracked = {0};
  Centre centre = head_centre(given, &tracked);
  assert_pose(head_pose((PinfoldPose){100, 5, 0}, &tracked, &centre), 10, 5, 0);

  // The sensor sits askew, and its north is elsewhere.
  tracked = (Tracked){true, {170, 25, -15}, PLACE_RELATIVE, .place = {1, 1, 1}};
  centre = head_centre(given, &tracked);
  assert_pose(head_pose(given, &tracked, &centre), 90, 0, 0);
  tracked.pose.yaw = -150;
  assert_pose(head_pose(given, &tracked, &centre), 130, 0, 0);
  assert_pose(head_pose(none, &tracked, &centre), 40, 0, 0);

  tracked.pose = none;
  centre = head_centre(given, &tracked);
  tracked.place.x += 0.5F;
  PinfoldPosition at;
  assert_false(head_position(given, NULL, &tracked, &centre, &at));
  assert_true(head_position(given, &(PinfoldPosition){4, 2, 1}, &tracked, &centre, &at));
  assert_place(at, 4, 2.5, 1);
}

static void flags_name_kind_address_and_axes(void **state) {
  (void)state;
  TrackerSetup setup = {0};
  const Flag kind = tracker_flag(0, &setup), invert = tracker_flag(1, &setup);
  PinfoldError why;
  assert_true(invert.read(&invert, "pitch,Z", &why) && kind.read(&kind, "opentrack", &why));
  assert_memory_equal(&setup, (&(TrackerSetup){TRACKER_OPENTRACK, 34, {4242, ""}}), sizeof setup);
  assert_true(kind.read(&kind, "iem:[::1]:7000", &why));
  assert_memory_equal(&setup, (&(TrackerSetup){TRACKER_IEM, 34, {7000, "::1"}}), sizeof setup);
  assert_false(kind.read(&kind, "9000", &why) || kind.read(&kind, "iem:", &why) ||
               invert.read(&invert, "yaw,", &why));
}

static void await_state(TrackerThread *thread, TrackerState state) {
  const double deadline = test_now() + 60;
  while (tracker_thread_read(thread)->state != state)
    assert_true(test_pause_before(deadline));
}

/// Sends as a tracker does, again and again, until all have heard.
static void turn_all(TrackerThread **threads, size_t count, uint32_t port, float yaw) {
  const int sender = socket(AF_INET, SOCK_DGRAM, 0);
  const struct sockaddr_in to = {AF_INET, htons((uint16_t)port),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const Packet packet = OSC("/ypr", yaw, 0, 0);
  const double deadline = test_now() + 60;
  for (size_t i = 0; i < count; i++)
    while (tracker_thread_read(threads[i])->tracked.pose.yaw != yaw) {
      sendto(sender, packet.bytes, packet.size, 0, (const struct sockaddr *)&to, sizeof to);
      assert_true(test_pause_before(deadline));
    }
  close(sender);
}

static void instances_share_a_port(void **state) {
  (void)state;
  enum { COUNT = 4 };
  const int stranger = udp_bind(&(UdpAddress){0}, NULL);
  const UdpAddress address = udp_address_of(stranger);
  assert_string_equal(address.host, "127.0.0.1");
  const TrackerSetup setup = {TRACKER_SPARTA, 0, {.port = address.port}};
  TrackerThread *threads[COUNT];
  for (size_t i = 0; i < COUNT; i++) {
    assert_non_null(threads[i] = tracker_thread_new());
    tracker_thread_set(threads[i], &setup);
    await_state(threads[i], i ? TRACKER_WAITING : TRACKER_NO_PORT);
    if (i == 0) {
      close(stranger);
      await_state(threads[i], TRACKER_WAITING);
    }
  }
  // The first holds the port, and goes first.
  for (size_t i = 0; i + 1 < COUNT; i++) {
    turn_all(threads + i, COUNT - i, address.port, 10 + (float)i);
    tracker_thread_free(threads[i]);
  }
  TrackerThread *last = threads[COUNT - 1];
  turn_all(&last, 1, address.port, 50);
  tracker_thread_set(last, &(TrackerSetup){0});
  await_state(last, TRACKER_CLOSED);
  assert_false(tracker_thread_read(last)->tracked.has_pose);
  tracker_thread_free(last);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_has_its_signs),
                                     cmocka_unit_test(each_axis_inverts),
                                     cmocka_unit_test(parts_add_up),
                                     cmocka_unit_test(bad_packets_change_nothing),
                                     cmocka_unit_test(recentring_keeps_the_vertical),
                                     cmocka_unit_test(flags_name_kind_address_and_axes),
                                     cmocka_unit_test(instances_share_a_port)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
