// SPDX-License-Identifier: ISC
// The plugins with a head: poses from ports and from a tracker, recentring, and sources that move.
#include "base/numbers.h"
#include "common/tracker_thread.h"
#include "engine/guard.h"
#include "plugin/host.h"
#include "plugin/ladspa_host.h"
#include "plugin/sounds.h"

#include <pinfold/pinfold.h>

#include <arpa/inet.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEP = 15, ANGLES = 360 / STEP, TAPS = 100, FRAMES = 2048, BLOCK = 64, BY_SOURCE_ANGLE = 2 };

static const int speakers[] = {30, -30, 0,   0,    135, -135, 90, -90,
                               45, -45, 135, -135, 60,  -60,  90, -90};

/// Pairs of ears for sources all round, each with noise of its own.
static TestAudio ring;
static const char *ring_file;

/// How far frames from `first` are from `in` through the ring, with the head turned by `yaw`.
static double error_at(const TestAudio *out, const TestAudio *in, const int *azimuths, int yaw,
                       size_t first, size_t end) {
  TestPath paths[32];
  for (uint32_t p = 0; p < 2 * in->channels; p++) {
    const int pair = (azimuths[p / 2] - yaw + 720) / STEP % ANGLES;
    paths[p] = (TestPath){p / 2, p % 2, ring.samples[2 * pair + (int)(p % 2)], TAPS};
  }
  TestReference expected = test_reference(in, paths, (size_t)2 * in->channels, 2, out->frames);
  const double error = test_difference(out, &expected, 0, first, end).error_db;
  test_reference_free(&expected);
  return error;
}

static Host *with_ring(const char *uri, WorkerKind worker) {
  Host *host = host_new((HostSetup){.uri = uri, .worker = worker});
  *host_port(host, "ring") = BY_SOURCE_ANGLE;
  assert_int_equal(host_load(host, ring_file), READY);
  return host;
}

/// With no restart, so the first half is left for any change.
static double error_now(Host *host, const int *azimuths, int yaw) {
  TestAudio in = test_audio_noise(host->inputs, FRAMES, HOST_RATE, 1);
  TestAudio out = test_audio_silence(2, FRAMES, HOST_RATE);
  host_play(host, &in, &out, 0, FRAMES, BLOCK);
  const double error = error_at(&out, &in, azimuths, yaw, FRAMES / 2, FRAMES);
  test_audio_free(&in);
  test_audio_free(&out);
  return error;
}

static void await_yaw(Host *host, int yaw) {
  for (const double deadline = test_now() + 60; error_now(host, speakers, yaw) > EXACT_DB;)
    assert_true(test_pause_before(deadline));
  assert_float_equal(*host_port(host, "head_yaw"), (float)yaw, 1e-3F);
}

static void await_port(Host *host, const char *symbol, float value) {
  for (const double deadline = test_now() + 60;
       host_settle(host), *host_port(host, symbol) != value;)
    assert_true(test_pause_before(deadline));
}

static void press_recentre(Host *host) {
  for (int down = 1; down >= 0; down--) {
    *host_port(host, "recentre") = (float)down;
    host_settle(host);
  }
}

static void yaw_turns_the_loudspeakers_and_makes_no_filter(void **state) {
  (void)state;
  Host *host = with_ring(URN "headphones", WORKER_THREAD);
  assert_db_below(error_now(host, speakers, 0), EXACT_DB);
  *host_port(host, "yaw") = 45;
  await_yaw(host, 45);
  host_settle(host);
  for (int yaw = -180; yaw < 180; yaw += 75) {
    *host_port(host, "yaw") = (float)yaw;
    assert_db_below(error_now(host, speakers, yaw), EXACT_DB);
    assert_true(*host_port(host, "status") == READY);
  }
  press_recentre(host);
  await_yaw(host, 0);
  *host_port(host, "yaw") -= 30;
  await_yaw(host, -30);
  assert_int_equal(host_set_rate(host, 44100), 0);
  assert_int_equal(host_set_rate(host, HOST_RATE), 0);
  await_yaw(host, -30);
  host_free(host);
}

static void each_source_of_binaural_moves(void **state) {
  (void)state;
  int azimuths[16];
  memcpy(azimuths, speakers, sizeof azimuths);
  Host *host = with_ring(URN "binaural", WORKER_THREAD);
  assert_db_below(error_now(host, azimuths, 0), EXACT_DB);
  *host_port(host, "yaw") = 30;
  for (int i = 0; i < 16; i++) {
    char *symbol = test_format("azimuth%d", i + 1);
    *host_port(host, symbol) = (float)(azimuths[i] = STEP * (i - 11));
    free(symbol);
    assert_db_below(error_now(host, azimuths, 30), EXACT_DB);
  }
  host_free(host);
}

/// The loader's own 7.1.4 is the measure, with heights, a tilted head and mixed measurements.
static void binaural_starts_as_7_1_4(void **state) {
  (void)state;
  const char *kemar = test_corpus("headphones/MIT_KEMAR_normal_pinna.sofa");
  if (!kemar)
    skip();
  const PinfoldMotion motion = {.pose = {22, 17, -31}, .interpolation = PINFOLD_INTERPOLATE_LINEAR};
  const PinfoldIrOptions options = {
      .files = &kemar, .file_count = 1, .inputs = 12, .rate = 44100, .motion = &motion};
  PinfoldIr *ir;
  if (pinfold_ir_load(&options, &ir, NULL) == PINFOLD_UNAVAILABLE)
    skip();
  Host *host = host_new((HostSetup){.uri = URN "binaural", .rate = 44100});
  *host_port(host, "yaw") = 22;
  *host_port(host, "pitch") = 17;
  *host_port(host, "roll") = -31;
  *host_port(host, "interpolate") = PINFOLD_INTERPOLATE_LINEAR;
  assert_int_equal(host_load(host, kemar), READY);
  assert_null(host_heard(host, URN "warning"));
  host_restart(host);
  TestAudio in = test_audio_noise(16, FRAMES, 44100, 1), out = test_audio_silence(2, FRAMES, 44100);
  TestAudio taps = test_audio_silence(24, FRAMES, 44100);
  TestPath paths[24];
  for (uint32_t p = 0; p < 24; p++) {
    assert_int_equal(
        pinfold_filter_read(ir->filter, p / 2, p % 2, 0, FRAMES, taps.samples[p], NULL), 0);
    paths[p] = (TestPath){p / 2, p % 2, taps.samples[p], FRAMES};
  }
  for (uint32_t i = 12; i < 16; i++)
    memset(in.samples[i], 0, FRAMES * sizeof(float));
  host_play(host, &in, &out, 0, FRAMES, BLOCK);
  TestReference expected = test_reference(&in, paths, 24, 2, FRAMES);
  assert_db_below(test_difference(&out, &expected, 0, 0, FRAMES).error_db, -110);
  test_reference_free(&expected);
  test_audio_free(&taps);
  test_audio_free(&in);
  test_audio_free(&out);
  pinfold_ir_free(ir);
  host_free(host);
}

/// A socket that holds a free port, until it is closed.
static int take_port(uint32_t *port) {
  const int holder = udp_bind(&(UdpAddress){0}, NULL);
  assert_true(holder >= 0);
  *port = udp_address_of(holder).port;
  return holder;
}

/// As SPARTA takes it.
static void send_yaw(uint32_t port, float yaw) {
  char packet[28] = "/ypr\0\0\0\0,fff";
  uint32_t bits;
  memcpy(&bits, &yaw, sizeof bits);
  bits = htonl(bits);
  memcpy(packet + 16, &bits, sizeof bits);
  const struct sockaddr_in to = {.sin_family = AF_INET,
                                 .sin_port = htons((uint16_t)port),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int sender = socket(AF_INET, SOCK_DGRAM, 0);
  assert_int_equal(
      sendto(sender, packet, sizeof packet, 0, (const struct sockaddr *)&to, sizeof to),
      sizeof packet);
  close(sender);
}

/// Trackers send again and again, so one packet may come before all are listening.
static void track_to(Host *host, uint32_t port, float sent, int heard) {
  const double deadline = test_now() + 60;
  while (send_yaw(port, sent), host_settle(host),
         fabsf(*host_port(host, "head_yaw") - (float)heard) > 1e-3F)
    assert_true(test_pause_before(deadline));
  await_yaw(host, heard);
}

static void two_instances_follow_one_tracker(void **state) {
  (void)state;
  uint32_t port;
  const int holder = take_port(&port);
  Host *hosts[] = {with_ring(URN "headphones", WORKER_THREAD),
                   with_ring(URN "binaural", WORKER_NONE)};
  for (size_t h = 0; h < 2; h++) {
    *host_port(hosts[h], "tracker") = TRACKER_SPARTA;
    *host_port(hosts[h], "tracker_port") = (float)port;
    *host_port(hosts[h], "invert_yaw") = (float)h;
    await_port(hosts[h], "tracker_status", TRACKER_NO_PORT);
  }
  close(holder);
  Host *host = hosts[0];
  await_port(host, "tracker_status", TRACKER_WAITING);
  track_to(host, port, 60, 60);
  track_to(hosts[1], port, 60, -60);
  host_free(hosts[1]);
  assert_true(*host_port(host, "tracker_status") == TRACKER_HEARD);
  press_recentre(host);
  await_yaw(host, 0);
  *host_port(host, "yaw") = 15;
  track_to(host, port, 105, 60);

  // An export is not the listener's to turn.
  *host_port(host, "freewheel") = 1;
  await_yaw(host, 15);
  *host_port(host, "freewheel") = 0;
  await_yaw(host, 60);
  *host_port(host, "tracker") = TRACKER_OFF;
  await_yaw(host, 15);
  host_free(host);
}

/// The head is still at first, and the first export is also the first time that it turns.
static void each_export_of_a_turn_is_the_same(void **state) {
  (void)state;
  enum { LENGTH = 4 * FRAMES };
  Host *host = with_ring(URN "headphones", WORKER_INLINE);
  TestAudio in = test_audio_noise(8, LENGTH, HOST_RATE, 1), outs[2];
  for (size_t e = 0; e < 2; e++) {
    outs[e] = test_audio_silence(2, LENGTH, HOST_RATE);
    *host_port(host, "freewheel") = 1;
    host_restart(host);
    for (size_t part = 0; part < 4; part++) {
      *host_port(host, "yaw") = 45 * (float)part;
      *host_port(host, "recentre") = part == 2 ? 1.0F : 0.0F;
      host_play(host, &in, &outs[e], part * FRAMES, (part + 1) * FRAMES, BLOCK);
    }
    *host_port(host, "freewheel") = 0;
    press_recentre(host);
  }
  static const int heard[] = {0, 45, 0, 45};
  for (size_t part = 0; part < 4; part++)
    assert_db_below(
        error_at(&outs[1], &in, speakers, heard[part], part * FRAMES + 1200, (part + 1) * FRAMES),
        EXACT_DB);
  assert_db_below(error_from(&outs[1], &outs[0], 1, 0, LENGTH), EXACT_DB);
  test_audio_free(&in);
  test_audio_free(&outs[0]);
  test_audio_free(&outs[1]);
  host_free(host);
}

static double ladspa_error(Ladspa *plugin, int yaw) {
  TestAudio in = test_audio_noise(12, FRAMES, HOST_RATE, 1),
            out = test_audio_silence(2, FRAMES, HOST_RATE);
  guard_begin();
  ladspa_play(plugin, &in, &out, BLOCK);
  assert_null(guard_end());
  const double error = error_at(&out, &in, speakers, yaw, FRAMES / 2, FRAMES);
  test_audio_free(&in);
  test_audio_free(&out);
  return error;
}

static void the_ladspa_label_turns_and_is_real_time_safe(void **state) {
  (void)state;
  ladspa_write_slots("[1]\nir = ../../ring.wav\nlayout = hrir-ring\npose = 90\n");
  Ladspa *plugin = ladspa_new("pinfold_tracked");
  *ladspa_port(plugin, "slot") = 1;
  ladspa_activate(plugin);
  assert_db_below(ladspa_error(plugin, 90), EXACT_DB);
  *ladspa_port(plugin, "yaw") = -45;
  assert_db_below(ladspa_error(plugin, -45), EXACT_DB);
  *ladspa_port(plugin, "recentre") = 1;
  assert_db_below(ladspa_error(plugin, 0), EXACT_DB);
  uint32_t port;
  close(take_port(&port));
  *ladspa_port(plugin, "tracker") = TRACKER_SPARTA;
  *ladspa_port(plugin, "tracker_port") = (float)port;
  for (const double deadline = test_now() + 60; ladspa_error(plugin, 120) > EXACT_DB;
       send_yaw(port, 120))
    assert_true(test_pause_before(deadline));
  ladspa_free(plugin);
}

int main(void) {
  ring = test_audio_ir(2 * ANGLES, TAPS, HOST_RATE, 20, 1);
  test_audio_write(&ring, ring_file = test_scratch("ring.wav"));
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(yaw_turns_the_loudspeakers_and_makes_no_filter),
      cmocka_unit_test(each_source_of_binaural_moves),
      cmocka_unit_test(binaural_starts_as_7_1_4),
      cmocka_unit_test(two_instances_follow_one_tracker),
      cmocka_unit_test(each_export_of_a_turn_is_the_same),
      cmocka_unit_test(the_ladspa_label_turns_and_is_real_time_safe),
  };
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  test_audio_free(&ring);
  return failed;
}
