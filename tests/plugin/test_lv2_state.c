// SPDX-License-Identifier: ISC
// Saving and restoring, sessions that move, and presets.
#include "plugin/host.h"
#include "plugin/sounds.h"

#include <lv2/state/state.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *moved(const char *from, const char *name) {
  assert_int_equal(rename(from, test_scratch(name)), 0);
  return test_scratch(name);
}

/// Saves a new instance that has loaded `ir`.
static const char *session_with(const char *ir, const char *name) {
  Host *host = host_new((HostSetup){0});
  host_load(host, ir);
  host_save(host, test_scratch(name));
  host_free(host);
  return test_scratch(name);
}

static Host *opened(const char *session, int status) {
  Host *host = host_new((HostSetup){0});
  host_restore(host, session, false);
  assert_int_equal(host_settle(host), status);
  return host;
}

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

static void a_moved_session_is_whole_without_the_original(void **state) {
  (void)state;
  const char *original = write_ir("hall #1 ü.wav", 2, 3000, 2);
  const char *session = moved(session_with(original, "here"), "there");
  const char *ir = moved(original, "elsewhere.wav");
  Host *host = opened(session, READY);
  assert_db_below(host_error(host, ir, 1), EXACT_DB);
  assert_string_equal(host_heard(host, URN "origin"), original);

  // Saving over the session neither harms the copy nor makes another.
  host_save(host, session);
  host_free(host);
  host = opened(session, READY);
  assert_string_equal(host_heard(host, URN "ir"), test_scratch("there/hall #1 ü.wav"));
  assert_db_below(host_error(host, ir, 1), EXACT_DB);
  host_free(host);
}

static void a_conf_brings_its_files_along(void **state) {
  (void)state;
  static const char *const configs[][2] = {
      {"room.conf", "/convolver/new 2 2 64 900\n/cd left\n/impulse/read 1 1 1 0 0 0 1 ir.wav\n"
                    "/cd right\n/impulse/read 2 2 1 0 0 0 1 ir.wav\n"},
      {"room.yml", "filters:\n  l: {type: Conv, parameters: {type: Wav, filename: left/ir.wav}}\n"
                   "  r: {type: Conv, parameters: {type: Wav, filename: right/ir.wav}}\n"
                   "pipeline: [{type: Filter, channel: 0, names: [l]},\n"
                   "  {type: Filter, channel: 1, names: [r]}]\n"},
      {"brutefir_config", "sampling_rate: 48000;\ninput 0, 1 { };\noutput 0, 1 { };\n"
                          "coeff 0 { filename: \"left/ir.raw\"; format: \"FLOAT_LE\"; };\n"
                          "coeff 1 { filename: \"right/ir.raw\"; format: \"FLOAT_LE\"; };\n"
                          "filter 0 { from_inputs: 0; to_outputs: 0; coeff: 0; };\n"
                          "filter 1 { from_inputs: 1; to_outputs: 1; coeff: 1; };\n"},
      {"config.txt",
       "Channel: L\nInclude: left\\config.txt\nChannel: R\nInclude: right\\config.txt\n"},
  };
  const char *whole = write_ir("both.wav", 2, 900, 3);
  TestAudio ir = test_audio_read(whole);
  for (size_t c = 0; c < sizeof configs / sizeof *configs; c++) {
    const char *folder = scratch_folder("conf");
    const char *library = scratch_folder("conf/library");
    for (int side = 0; side < 2; side++) {
      const char *place = scratch_folder("conf/side");
      test_audio_write(&(TestAudio){1, ir.rate, ir.frames, &ir.samples[side]},
                       test_scratch("conf/side/ir.wav"));
      test_scratch_bytes("conf/side/ir.raw", ir.samples[side], ir.frames * sizeof(float));
      test_scratch_text("conf/side/config.txt", "Convolution: ir.wav\n");
      moved(place, side ? "conf/library/right" : "conf/library/left");
    }
    char *name = test_format("conf/library/%s", configs[c][0]);
    const char *conf = test_scratch_text(name, configs[c][1]);
    free(name);
    const char *session = moved(session_with(conf, "conf/first"), "conf/moved");
    moved(library, "conf/library-gone");
    Host *host = opened(session, READY);
    assert_db_below(host_error(host, whole, 1), EXACT_DB);

    host_save(host, test_scratch("conf/again"));
    host_free(host);
    moved(session, "conf/gone");
    host = opened(test_scratch("conf/again"), READY);
    assert_db_below(host_error(host, whole, 1), EXACT_DB);
    host_free(host);
    moved(folder, configs[c][0]);
  }
  test_audio_free(&ir);
}

/// Each layer has a configuration, and they name files of one name.
static void layers_survive_saving_and_moving(void **state) {
  (void)state;
  const char *library = scratch_folder("layered");
  scratch_folder("layered/a");
  scratch_folder("layered/b");
  write_tap("layered/a/ir.wav", 0.25F);
  write_tap("layered/b/ir.wav", 0.125F);
  static const char conf[] = "/convolver/new 2 2 64 64\n/impulse/read 1 1 1 0 0 0 1 ir.wav\n"
                             "/impulse/read 2 2 1 0 0 0 1 ir.wav\n";
  const char *fourth = test_scratch_text("layered/b/50:50.conf", conf);
  Host *host = host_new((HostSetup){0});
  host_set(host, URN "ir", write_tap("layered/first.wav", 1));
  host_set(host, URN "layer2", test_scratch_text("layered/a/50:50.conf", conf));
  host_set(host, URN "layer4", fourth);
  *host_port(host, "layer2_invert") = 1;
  assert_int_equal(host_settle(host), READY);
  host_save(host, test_scratch("layers"));
  host_free(host);
  moved(library, "layered-gone");
  const char *session = moved(test_scratch("layers"), "layers-moved");
  host = opened(session, READY);
  assert_db_below(host_error(host, NULL, 0.875), EXACT_DB);
  assert_string_equal(host_heard(host, URN "origin4"), fourth);
  host_save(host, test_scratch("layers-again"));
  host_free(host);
  moved(session, "layers-gone");
  host = opened(test_scratch("layers-again"), READY);
  assert_int_equal(host_set_rate(host, 44100), 0);
  assert_int_equal(host_set_rate(host, HOST_RATE), 0);
  assert_db_below(host_error(host, NULL, 0.875), EXACT_DB);

  // A session with fewer layers empties the rest.
  host_restore(host, session_with(write_tap("alone.wav", 0.5F), "alone"), true);
  assert_int_equal(host_settle(host), READY);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  assert_string_equal(host_heard(host, URN "layer4"), "");
  host_free(host);
}

static void a_missing_layer_keeps_its_name_and_the_others_sound(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){0});
  host_set(host, URN "ir", write_tap("there.wav", 0.5F));
  host_set(host, URN "layer3", test_scratch("not-yet.wav"));
  assert_int_equal(host_settle(host), FAILED);
  host_save(host, test_scratch("gap"));
  host_free(host);
  host = opened(test_scratch("gap"), FAILED);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  host_save(host, test_scratch("gap-again"));
  host_free(host);
  write_tap("not-yet.wav", 0.25F);
  host = opened(test_scratch("gap-again"), READY);
  assert_db_below(host_error(host, NULL, 0.75), EXACT_DB);
  host_free(host);
}

static void the_editor_s_memo_is_kept_and_saved(void **state) {
  (void)state;
  static char memo[16001] = "B: \"\"\" 50% \\u0041 <a:b>\n";
  memset(memo + strlen(memo), 'x', 16000 - strlen(memo));
  Host *host = host_new((HostSetup){0});
  memo[15999] = '\0';
  host_set(host, URN "memo", memo);
  host_settle(host);
  memo[15999] = 'x'; // One too many.
  host_set(host, URN "memo", memo);
  memo[15999] = '\0';
  host_get(host, NULL);
  host_settle(host);
  assert_string_equal(host_heard(host, URN "memo"), memo);
  host_save(host, test_scratch("memo"));
  host_free(host);
  host = opened(test_scratch("memo"), NO_IR);
  assert_string_equal(host_heard(host, URN "memo"), memo);
  host_forget(host);
  host_apply_preset(host, URN "stereo:preset:room");
  host_get(host, URN "memo");
  host_settle(host);
  assert_string_equal(host_heard(host, URN "memo"), memo);
  host_free(host);
}

static void saving_never_replaces_a_namesake(void **state) {
  (void)state;
  scratch_folder("taken");
  const char *other = write_tap("taken/same.wav", 0.25F);
  Host *host = opened(session_with(write_tap("same.wav", 0.5F), "taken"), READY);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  assert_int_equal(host_load(host, other), READY);
  assert_db_below(host_error(host, NULL, 0.25), EXACT_DB);
  host_free(host);
}

static void a_missing_file_is_silent_and_keeps_its_name(void **state) {
  (void)state;
  const char *session = session_with(test_scratch("later.wav"), "missing");
  Host *host = opened(session, FAILED);
  assert_db_below(host_error(host, NULL, 0), -200);

  // Also when an earlier file sounds in its place.
  assert_int_equal(host_load(host, write_tap("earlier.wav", 0.25F)), READY);
  host_restore(host, session, true);
  assert_int_equal(host_settle(host), FAILED);
  assert_db_below(host_error(host, NULL, 0.25), EXACT_DB);
  host_save(host, test_scratch("missing-again"));
  host_free(host);

  write_tap("later.wav", 0.5F);
  host = opened(test_scratch("missing-again"), READY);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  host_free(host);
}

static void a_file_that_is_still_loading_is_saved(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){.worker = WORKER_MANUAL});
  host_load(host, write_tap("old.wav", 0.25F));
  host_set(host, URN "ir", write_tap("new.wav", 0.5F));
  assert_db_below(host_error(host, NULL, 0), -200);
  host_save(host, test_scratch("loading"));
  host_free(host);
  host = opened(test_scratch("loading"), READY);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  host_free(host);
}

static void steps_go_on_in_the_original_folder(void **state) {
  (void)state;
  scratch_folder("cabs");
  const char *second = write_tap("cabs/2.wav", 0.5F);
  Host *host = opened(session_with(write_tap("cabs/1.wav", 1), "stepping"), READY);
  *host_port(host, "next") = 1;
  assert_int_equal(host_settle(host), READY);
  assert_string_equal(host_heard(host, URN "ir"), second);
  host_free(host);
}

static void a_session_with_no_file_passes_audio_through(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){0});
  host_load(host, write_tap("dropped.wav", 0.5F));
  host_restore(host, session_with("", "empty"), true);
  assert_int_equal(host_settle(host), NO_IR);
  assert_db_below(host_error(host, NULL, 1), -200);
  host_free(host);
}

/// The session also asks for a GPU, and for -6 dB of gain.
static void state_of_version_1_opens(void **state) {
  (void)state;
  setenv("PINFOLD_GPU_MODULE", test_scratch("no-module.so"), 1);
  Host *host = opened(getenv("PINFOLD_STATE_1"), FALLBACK);
  assert_db_below(host_error(host, NULL, 0.25 * pow(10, -6.0 / 20)), EXACT_DB);
  host_free(host);
  unsetenv("PINFOLD_GPU_MODULE");
}

/// It sets the controls that have since become live.
static void state_of_version_1_sounds_as_it_did(void **state) {
  (void)state;
  char *session = test_format("%s-tone", getenv("PINFOLD_STATE_1"));
  char *path = test_format("%s/heard.txt", session);
  size_t size;
  char *text = test_file_bytes(path, &size), *at = text;
  TestAudio heard = test_audio_silence(4, 96, HOST_RATE);
  for (size_t i = 0; i < 4 * heard.frames; i++)
    heard.samples[i % 4][i / 4] = strtof(at, &at);
  test_audio_write(&heard, test_scratch("heard.wav"));
  Host *host = host_new((HostSetup){0});
  host_set(host, URN "layer2", write_tap("stray.wav", 1));
  host_settle(host);
  host_restore(host, session, false);
  assert_int_equal(host_settle(host), READY);
  assert_db_below(host_error(host, test_scratch("heard.wav"), 1), -90);
  host_free(host);
  test_audio_free(&heard);
  free(text);
  free(path);
  free(session);
}

static void rooms_load_and_survive_two_saves(void **state) {
  (void)state;
  static const char *const rooms[] = {"room", "plate", "hall", "cathedral"};
  static const char *const plugins[] = {URN "mono-to-stereo", URN "stereo"};
  for (size_t i = 0; i < 8; i++) {
    Host *host = host_new((HostSetup){.uri = plugins[i / 4]});
    char *preset = test_format("%s:preset:%s", plugins[i / 4], rooms[i % 4]);
    host_apply_preset(host, preset);
    assert_int_equal(host_settle(host), READY);
    assert_non_null(strstr(host_heard(host, URN "ir"), rooms[i % 4]));
    assert_null(host_heard(host, URN "warning"));
    free(preset);
    host_free(host);
  }
  Host *host = host_new((HostSetup){0});
  host_apply_preset(host, URN "stereo:preset:hall");
  host_settle(host);
  *host_port(host, "dry") = -60;
  *host_port(host, "wet") = 0;
  *host_port(host, "level_by") = 0;
  for (int save = 0; save < 2; save++) {
    const char *session = test_scratch(save ? "preset-2" : "preset-1");
    host_save(host, session);
    host_free(host);
    host = opened(session, READY);
  }
  char *hall = test_format("%s/hall.flac", getenv("PINFOLD_BUNDLE"));
  assert_db_below(host_error(host, hall, 1), EXACT_DB);
  free(hall);
  host_free(host);
}

static void the_cabinet_preset_levels_the_file_that_is_there(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){.uri = URN "mono"});
  host_load(host, write_tap("quiet.wav", 0.01F));
  host_apply_preset(host, URN "mono:preset:cabinets");
  assert_int_equal(host_settle(host), READY);
  assert_db_below(host_error(host, NULL, 1), -100);
  host_free(host);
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
      cmocka_unit_test(a_moved_session_is_whole_without_the_original),
      cmocka_unit_test(a_conf_brings_its_files_along),
      cmocka_unit_test(layers_survive_saving_and_moving),
      cmocka_unit_test(a_missing_layer_keeps_its_name_and_the_others_sound),
      cmocka_unit_test(the_editor_s_memo_is_kept_and_saved),
      cmocka_unit_test(saving_never_replaces_a_namesake),
      cmocka_unit_test(a_missing_file_is_silent_and_keeps_its_name),
      cmocka_unit_test(a_file_that_is_still_loading_is_saved),
      cmocka_unit_test(steps_go_on_in_the_original_folder),
      cmocka_unit_test(a_session_with_no_file_passes_audio_through),
      cmocka_unit_test(state_of_version_1_opens),
      cmocka_unit_test(state_of_version_1_sounds_as_it_did),
      cmocka_unit_test(rooms_load_and_survive_two_saves),
      cmocka_unit_test(the_cabinet_preset_levels_the_file_that_is_there),
      cmocka_unit_test(a_live_restore_is_never_louder_than_either_state),
      cmocka_unit_test(state_as_carla_keeps_it_opens),
      cmocka_unit_test(steps_go_on_where_a_linked_file_lies),
      cmocka_unit_test(empty_state_gives_what_a_new_instance_has),
      cmocka_unit_test(a_new_rate_sounds_as_a_new_instance_does),
      cmocka_unit_test(malformed_state_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
