// SPDX-License-Identifier: ISC
// A session keeps its files and its sound: when moved, with files missing, and from version 1.
#include "plugin/sessions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *moved(const char *from, const char *name) {
  assert_int_equal(rename(from, test_scratch(name)), 0);
  return test_scratch(name);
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

int main(void) {
  const struct CMUnitTest tests[] = {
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
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
