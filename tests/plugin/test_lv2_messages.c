// SPDX-License-Identifier: ISC
// Choosing files through messages and foot switches, and what the plugin says in return.
#include "plugin/host.h"
#include "plugin/sounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void run_once(Host *host) {
  TestAudio audio = test_audio_silence(2, 64, HOST_RATE);
  host_run(host, &audio, &audio, 0, 64);
  test_audio_free(&audio);
}

static void set_is_loaded_on_the_worker_and_announced(void **state) {
  (void)state;
  const char *ir = write_ir("näme \"1\" <&>.wav", 2, 700, 1);
  Host *host = host_new((HostSetup){.worker = WORKER_MANUAL});
  host_set(host, URN "ir", ir);
  for (int call = 0; call < 5; call++)
    run_once(host);
  assert_string_equal(host_heard(host, URN "ir"), "");
  assert_true(host_work(host));
  assert_false(host_work(host));
  run_once(host);
  assert_string_equal(host_heard(host, URN "ir"), ir);
  assert_null(host_heard(host, URN "error"));
  assert_true(strlen(host_heard(host, URN "plan")) > 0);
  assert_int_equal(host->state_changes, 1);
  host_free(host);
}

static void get_is_answered(void **state) {
  (void)state;
  const char *ir = write_tap("get.wav", 1);
  Host *host = host_new((HostSetup){0});
  host_load(host, ir);
  host_forget(host);
  run_once(host);
  assert_null(host_heard(host, URN "ir"));
  host_get(host, URN "ir");
  run_once(host);
  assert_string_equal(host_heard(host, URN "ir"), ir);
  assert_null(host_heard(host, URN "error"));

  // A port that holds one message at a time gets them all the same.
  host_forget(host);
  host->notify_capacity = 300;
  host_get(host, NULL);
  for (int call = 0; call < 12; call++)
    run_once(host);
  assert_string_equal(host_heard(host, URN "ir"), ir);
  assert_string_equal(host_heard(host, URN "error"), "");
  host_free(host);
}

static void a_full_queue_only_delays(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){.worker = WORKER_MANUAL});
  host->queue_full = true;
  host_set(host, URN "ir", write_tap("queued.wav", 0.5F));
  run_once(host);
  assert_false(host_work(host));
  host->queue_full = false;
  assert_int_equal(host_settle(host), READY);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  host_free(host);
}

static void a_bad_file_keeps_the_old_sound_and_says_why(void **state) {
  (void)state;
  const char *good = write_ir("good.wav", 1, 400, 2);
  const char *bad[] = {test_scratch_text("bad.wav", "RIFF and no more"), test_scratch("none.wav"),
                       test_scratch_text("empty.wav", ""), scratch_folder("folder.wav")};
  Host *host = host_new((HostSetup){0});
  assert_int_equal(host_load(host, bad[0]), FAILED);
  assert_db_below(host_error(host, NULL, 0), -200);
  assert_int_equal(host_load(host, good), READY);
  for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++) {
    assert_int_equal(host_load(host, bad[i]), FAILED);
    assert_non_null(strstr(host_heard(host, URN "error"), bad[i]));
    assert_string_equal(host_heard(host, URN "ir"), good);
    assert_db_below(host_error(host, good, 1), EXACT_DB);
  }
  assert_int_equal(host_load(host, ""), NO_IR);
  assert_string_equal(host_heard(host, URN "error"), "");
  assert_db_below(host_error(host, NULL, 1), -200);
  host_free(host);
}

static void the_newest_request_wins_and_a_stream_gets_through(void **state) {
  (void)state;
  const char *files[] = {write_tap("0.wav", 0.25F), write_tap("1.wav", 0.5F)};
  Host *host = host_new((HostSetup){0});
  const double deadline = test_now() + 60;
  for (unsigned call = 0; !host_heard(host, URN "plan"); call++) {
    assert_true(test_now() < deadline);
    host_set(host, URN "ir", files[call % 2]);
    *host_port(host, "gain") = (float)(call % 10);
    run_once(host);
  }
  host_set(host, URN "ir", files[0]);
  *host_port(host, "gain") = 0;
  assert_int_equal(host_load(host, files[1]), READY);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  host_free(host);
}

static void four_files_can_be_named_one_by_one(void **state) {
  (void)state;
  static const char *const properties[] = {URN "ir", URN "ir2", URN "ir3", URN "ir4"};
  static const char *const names[] = {"ll.wav", "lr.wav", "rl.wav", "rr.wav"};
  const char *whole = write_ir("whole.wav", 4, 300, 3);
  TestAudio ir = test_audio_read(whole);
  Host *host = host_new((HostSetup){0});
  for (size_t i = 0; i < 4; i++) {
    test_audio_write(&(TestAudio){1, ir.rate, ir.frames, &ir.samples[i]}, test_scratch(names[i]));
    host_set(host, properties[i], test_scratch(names[i]));
    host_settle(host);
  }
  assert_db_below(host_error(host, whole, 1), EXACT_DB);
  assert_int_equal(host_load(host, whole), READY);
  assert_string_equal(host_heard(host, URN "ir2"), "");
  test_audio_free(&ir);
  host_free(host);
}

static void press(Host *host, const char *symbol) {
  *host_port(host, symbol) = 1;
  run_once(host);
  run_once(host);
  *host_port(host, symbol) = 0;
  run_once(host);
}

static void assert_steps_to(Host *host, const char *symbol, const char *name) {
  press(host, symbol);
  assert_int_equal(host_settle(host), READY);
  assert_string_equal(host_heard(host, URN "ir"), test_scratch(name));
}

static void steps_go_in_natural_order_past_bad_files(void **state) {
  (void)state;
  scratch_folder("cabs");
  write_tap("cabs/cab 1.wav", 1);
  write_tap("cabs/cab 2.wav", 1);
  test_scratch_text("cabs/cab 3.wav", "no audio");
  write_tap("cabs/cab 10.wav", 1);
  Host *host = host_new((HostSetup){.worker = WORKER_MANUAL});
  host_settle(host);
  press(host, "next");
  assert_int_equal(host_settle(host), NO_IR);
  assert_db_below(host_error(host, NULL, 1), -200);

  host_load(host, test_scratch("cabs/cab 1.wav"));
  assert_steps_to(host, "next", "cabs/cab 2.wav");
  assert_steps_to(host, "next", "cabs/cab 10.wav");
  assert_steps_to(host, "next", "cabs/cab 1.wav");
  assert_steps_to(host, "previous", "cabs/cab 10.wav");
  // Two presses before the worker has woken.
  press(host, "previous");
  assert_steps_to(host, "previous", "cabs/cab 1.wav");
  host_free(host);
}

static void steps_go_from_pair_to_pair(void **state) {
  (void)state;
  scratch_folder("pairs");
  write_tap("pairs/b L.wav", 1);
  write_tap("pairs/b R.wav", 1);
  Host *host = host_new((HostSetup){0});
  host_set(host, URN "ir", write_tap("pairs/a L.wav", 1));
  host_set(host, URN "ir2", write_tap("pairs/a R.wav", 1));
  host_settle(host);
  assert_steps_to(host, "next", "pairs/b L.wav");
  assert_string_equal(host_heard(host, URN "ir2"), test_scratch("pairs/b R.wav"));
  assert_steps_to(host, "previous", "pairs/a L.wav");
  host_free(host);
}

/// The work takes no audio time here, so what is measured is the hand-over and the fade.
static void five_hundred_cabinets_each_sound_within_30_ms(void **state) {
  (void)state;
  enum { CABINETS = 500, TAPS = 1024, DUE = 1440, PART = 2048 };
  scratch_folder("many");
  const char *files[CABINETS];
  for (unsigned i = 0; i < CABINETS; i++) {
    char *name = test_format("many/%u.wav", i);
    files[i] = write_ir(name, 1, TAPS, i);
    free(name);
  }
  Host *host = host_new((HostSetup){.uri = URN "mono", .worker = WORKER_INLINE});
  assert_int_equal(host_load(host, files[CABINETS - 1]), READY);
  // The same noise again and again, so that each part's history is in the reference.
  TestAudio in = test_audio_noise(1, 2 * PART, HOST_RATE, 4);
  memcpy(in.samples[0], in.samples[0] + PART, PART * sizeof(float));
  TestAudio out = test_audio_silence(1, 2 * PART, HOST_RATE);
  host_play(host, &in, &out, 0, PART, 64);
  for (unsigned i = 0; i < CABINETS; i++) {
    *host_port(host, "next") = 1;
    host_run(host, &in, &out, PART, 64);
    *host_port(host, "next") = 0;
    host_play(host, &in, &out, PART + 64, 2 * PART, 64);
    assert_db_below(error_through(&out, &in, files[i], 1, PART + DUE, 2 * PART), EXACT_DB);
  }
  test_audio_free(&in);
  test_audio_free(&out);
  host_free(host);
}

static void wild_controls_are_harmless(void **state) {
  (void)state;
  static const float wild[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, -1, 1e-42F, 0.5F};
  scratch_folder("wild");
  const char *ir = write_ir("wild/only.wav", 2, 500, 5);
  Host *host = host_new((HostSetup){.worker = WORKER_INLINE});
  assert_int_equal(host_load(host, ir), READY);
  TestAudio in = test_audio_noise(2, 256, HOST_RATE, 6);
  TestAudio out = test_audio_silence(2, 256, HOST_RATE);
  for (float *port = host_port(host, "enabled"); port <= host_port(host, "freewheel"); port++) {
    const float usual = *port;
    for (size_t i = 0; i < sizeof wild / sizeof wild[0]; i++) {
      *port = wild[i];
      host_run(host, &in, &out, 0, 256);
      for (size_t frame = 0; frame < 256; frame++)
        assert_true(fabsf(out.samples[0][frame]) < 1000);
    }
    *port = usual;
  }
  assert_int_equal(host_settle(host), READY);
  assert_db_below(host_error(host, ir, 1), EXACT_DB);
  test_audio_free(&in);
  test_audio_free(&out);
  host_free(host);
}

/// Each word of a good message in turn is spoilt, in a buffer that ends where the sequence does.
static void malformed_messages_are_harmless(void **state) {
  (void)state;
  static const uint32_t wrong[] = {0, 1, 7, 8, 17, 4096, INT32_MAX, UINT32_MAX - 7, UINT32_MAX};
  const char *ir = write_ir("kept.wav", 2, 500, 7);
  Host *host = host_new((HostSetup){.worker = WORKER_INLINE});
  assert_int_equal(host_load(host, ir), READY);
  host_set(host, URN "ir", "/no/such/file/1");
  const size_t bytes = host->forge.offset;
  uint32_t *good = memcpy(test_zeros(bytes, 1), &host->control, bytes);
  uint32_t *spoilt = test_zeros(bytes, 1);
  const uint32_t port = (uint32_t)(host_port(host, "control") - host->values);
  lilv_instance_connect_port(host->instance, port, spoilt);
  for (size_t word = 0; word < bytes / 4; word++) {
    for (size_t i = 0; i < sizeof wrong / sizeof wrong[0]; i++) {
      memcpy(spoilt, good, bytes);
      // The first word is the sequence's size, which a host can only get too small.
      spoilt[word] = word == 0 ? wrong[i] % good[0] : wrong[i];
      // An empty path would be no fault, but a request to drop the file.
      if (wrong[i] % 256 != 0 || memcmp(&good[word], "/no/", 4) != 0)
        run_once(host);
    }
  }
  lilv_instance_connect_port(host->instance, port, &host->control);
  char *endless = memset(test_zeros(9000, 1), 'x', 8999);
  host_load(host, endless);
  assert_db_below(host_error(host, ir, 1), EXACT_DB);
  free(endless);
  free(good);
  free(spoilt);
  host_free(host);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(set_is_loaded_on_the_worker_and_announced),
      cmocka_unit_test(get_is_answered),
      cmocka_unit_test(a_full_queue_only_delays),
      cmocka_unit_test(a_bad_file_keeps_the_old_sound_and_says_why),
      cmocka_unit_test(the_newest_request_wins_and_a_stream_gets_through),
      cmocka_unit_test(four_files_can_be_named_one_by_one),
      cmocka_unit_test(steps_go_in_natural_order_past_bad_files),
      cmocka_unit_test(steps_go_from_pair_to_pair),
      cmocka_unit_test(five_hundred_cabinets_each_sound_within_30_ms),
      cmocka_unit_test(wild_controls_are_harmless),
      cmocka_unit_test(malformed_messages_are_harmless),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
