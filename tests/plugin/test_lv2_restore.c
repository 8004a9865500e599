// SPDX-License-Identifier: ISC
// When and how hosts hand state back: around activation, while playing, in Carla's ways, malformed.
#include "plugin/sessions.h"

#include <lv2/state/state.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void restore_works_before_and_after_activate(void **state) {
  (void)state;
  const char *ir = write_ir("order.wav", 4, 3000, 1);
  const char *session = session_with(ir, "order");
  for (int variant = 0; variant < 4; variant++) {
    const bool schedule = variant & 2;
    Host *host = host_new((HostSetup){.worker = WORKER_MANUAL, .inactive = variant & 1});
    host_restore(host, session, schedule);
    assert_int_equal(host_work(host), schedule);
    if (host->setup.inactive)
      lilv_instance_activate(host->instance);
    assert_db_below(host_error(host, ir, 1), EXACT_DB);
    assert_non_null(strstr(host_heard(host, URN "ir"), "order.wav"));
    assert_int_equal(host->state_changes, 0);
    host_free(host);
  }
}

/// Hosts restore the state first and set the controls after it, and a call may fall between.
static void a_live_restore_is_never_louder_than_either_state(void **state) {
  (void)state;
  enum { PART = 4800, BLOCK = 64 };
  const char *files[] = {write_tap("weak.wav", 0.05F), write_tap("strong.wav", 0.5F)};
  const char *sessions[] = {session_with(files[0], "weak"), session_with(files[1], "strong")};
  const float gains_db[] = {20, 0};
  TestAudio in = steady(2, 3 * PART, 1);
  TestAudio out = test_audio_silence(2, 3 * PART, HOST_RATE);
  for (size_t variant = 0; variant < 4; variant++) {
    const size_t from = variant % 2, between = variant / 2 * BLOCK;
    Host *host = host_new((HostSetup){.worker = WORKER_INLINE});
    *host_port(host, "gain") = gains_db[from];
    assert_int_equal(host_load(host, files[from]), READY);
    host_play(host, &in, &out, 0, PART, BLOCK);
    host_restore(host, sessions[!from], true);
    *host_port(host, "gain") = gains_db[from];
    host_play(host, &in, &out, PART, PART + between, BLOCK);
    *host_port(host, "gain") = gains_db[!from];
    host_play(host, &in, &out, PART + between, 3 * PART, BLOCK);
    for (size_t i = 0; i < out.frames; i++)
      assert_true(out.samples[0][i] < 0.50001F);
    assert_db_below(error_from(&out, &in, 0.5, 2 * PART, 3 * PART), EXACT_DB);
    assert_non_null(strstr(host_heard(host, URN "ir"), from ? "weak.wav" : "strong.wav"));
    host_free(host);
  }
  test_audio_free(&in);
  test_audio_free(&out);
}

typedef struct {
  const char *key; ///< NULL ends a list.
  const char *type;
  const void *value;
  size_t size;
} Entry;

static const void *retrieve(LV2_State_Handle handle, uint32_t key, size_t *size, uint32_t *type,
                            uint32_t *flags) {
  for (const Entry *entry = handle; entry->key; entry++) {
    if (host_urid(entry->key) == key) {
      *size = entry->size;
      *type = host_urid(entry->type);
      *flags = LV2_STATE_IS_POD;
      return entry->value;
    }
  }
  return NULL;
}

/// With no features at all.
static LV2_State_Status restore_entries(Host *host, Entry *entries) {
  const LV2_State_Interface *interface =
      lilv_instance_get_extension_data(host->instance, LV2_STATE__interface);
  return interface->restore(lilv_instance_get_handle(host->instance), retrieve, entries, 0, NULL);
}

/// Its sizes leave out the terminator, and it never forgets a key.
static void state_as_carla_keeps_it_opens(void **state) {
  (void)state;
  const char *ir = write_tap("now.wav", 0.5F);
  const char *stale = write_tap("before.wav", 1);
  int32_t files = 1;
  Entry entries[] = {{URN "ir", LV2_ATOM__Path, ir, strlen(ir)},
                     {URN "ir2", LV2_ATOM__Path, stale, strlen(stale)},
                     {URN "fileCount", LV2_ATOM__Int, &files, sizeof files},
                     {0}};
  Host *host = host_new((HostSetup){0});
  assert_int_equal(restore_entries(host, entries), LV2_STATE_SUCCESS);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  int32_t none = 0;
  Entry layered[] = {{URN "ir", LV2_ATOM__Path, ir, strlen(ir)},
                     {URN "layer2", LV2_ATOM__Path, stale, strlen(stale)},
                     {URN "layer2:fileCount", LV2_ATOM__Int, &none, sizeof none},
                     {0}};
  assert_int_equal(restore_entries(host, layered), LV2_STATE_SUCCESS);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  files = 0;
  assert_int_equal(restore_entries(host, entries), LV2_STATE_SUCCESS);
  assert_int_equal(host_settle(host), NO_IR);
  host_free(host);
}

/// Carla hands over a preset's file as a link in a folder of its own.
static void steps_go_on_where_a_linked_file_lies(void **state) {
  (void)state;
  scratch_folder("real");
  const char *second = write_tap("real/2.wav", 0.5F);
  const char *link = test_scratch("link.wav");
  assert_int_equal(symlink(write_tap("real/1.wav", 1), link), 0);
  Host *host = host_new((HostSetup){0});
  Entry entries[] = {{URN "ir", LV2_ATOM__Path, link, strlen(link)}, {0}};
  assert_int_equal(restore_entries(host, entries), LV2_STATE_SUCCESS);
  assert_int_equal(host_settle(host), READY);
  *host_port(host, "next") = 1;
  assert_int_equal(host_settle(host), READY);
  assert_string_equal(host_heard(host, URN "ir"), second);
  host_free(host);
}

static void empty_state_gives_what_a_new_instance_has(void **state) {
  (void)state;
  for (int named = 0; named < 2; named++) {
    setenv("PINFOLD_IR", named ? write_tap("default.wav", 0.25F) : "", 1);
    Host *host = host_new((HostSetup){0});
    for (int chosen = 0; chosen < 2; chosen++) {
      if (chosen)
        host_load(host, write_tap("chosen.wav", 0.5F));
      assert_int_equal(restore_entries(host, (Entry[]){{0}}), LV2_STATE_SUCCESS);
      assert_int_equal(host_settle(host), named ? READY : NO_IR);
      assert_db_below(host_error(host, NULL, named ? 0.25 : 1), EXACT_DB);
    }
    host_free(host);
  }
  unsetenv("PINFOLD_IR");
}

/// Carla keeps its instances when the server's rate changes.
static void a_new_rate_sounds_as_a_new_instance_does(void **state) {
  (void)state;
  enum { FRAMES = 6000 };
  const char *ir = write_ir("rate.wav", 2, 2000, 9);
  const char *session = session_with(ir, "rate");
  unlink(ir);
  static const WorkerKind workers[] = {WORKER_THREAD, WORKER_MANUAL, WORKER_NONE};
  static const uint32_t rates[] = {44100, 96000, 48000};
  for (size_t w = 0; w < 3; w++) {
    Host *kept = host_new((HostSetup){.worker = workers[w]});
    host_restore(kept, session, false);
    for (size_t r = 0; r < 3; r++) {
      Host *hosts[] = {kept, host_new((HostSetup){.rate = rates[r]})};
      host_restore(hosts[1], session, false);
      TestAudio in = test_audio_noise(2, FRAMES, rates[r], 1), out[2];
      for (size_t h = 0; h < 2; h++) {
        *host_port(hosts[h], "predelay") = 10;
        *host_port(hosts[h], "dry") = -6;
        assert_int_equal(host_settle(hosts[h]), READY);
        assert_int_equal(host_set_rate(hosts[h], (float)rates[r]), 0);
        out[h] = test_audio_silence(2, FRAMES, rates[r]);
        host_play(hosts[h], &in, &out[h], 0, FRAMES, 64);
      }
      assert_db_below(error_from(&out[0], &out[1], 1, 0, FRAMES), EXACT_DB);
      assert_string_equal(host_heard(kept, URN "origin"), ir);
      test_audio_free(&in);
      test_audio_free(&out[0]);
      test_audio_free(&out[1]);
      host_free(hosts[1]);
    }
    const unsigned lines = kept->log_lines;
    assert_int_not_equal(host_set_rate(kept, 5), 0);
    assert_int_equal(kept->log_lines, lines + 1);
    assert_int_equal(host_settle(kept), READY);
    host_free(kept);
  }
}

static void malformed_state_is_refused(void **state) {
  (void)state;
  const char *other = write_tap("other.wav", 1);
  Host *host = host_new((HostSetup){0});
  host_load(host, write_tap("kept.wav", 0.5F));
  const Entry wrong[] = {{URN "ir", LV2_ATOM__Int, &(int32_t){0}, 4},
                         {URN "origin", LV2_ATOM__Tuple, "", 1},
                         {URN "fileCount", LV2_ATOM__Int, &(int32_t){-1}, 4},
                         {URN "linkedCount", LV2_ATOM__Int, "", 1}};
  for (size_t i = 0; i < sizeof wrong / sizeof wrong[0]; i++) {
    Entry entries[] = {wrong[i], {URN "ir", LV2_ATOM__Path, other, strlen(other) + 1}, {0}};
    assert_int_equal(restore_entries(host, entries), LV2_STATE_ERR_BAD_TYPE);
  }
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  host_free(host);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(restore_works_before_and_after_activate),
      cmocka_unit_test(a_live_restore_is_never_louder_than_either_state),
      cmocka_unit_test(state_as_carla_keeps_it_opens),
      cmocka_unit_test(steps_go_on_where_a_linked_file_lies),
      cmocka_unit_test(empty_state_gives_what_a_new_instance_has),
      cmocka_unit_test(a_new_rate_sounds_as_a_new_instance_does),
      cmocka_unit_test(malformed_state_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
