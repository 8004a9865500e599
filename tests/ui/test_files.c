// SPDX-License-Identifier: ISC
// The editor with files: pictures, handles, paths, the browser and partners.
#include "rig.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FRAMES = 4800 }; // 100 ms.

static Rig *open_with(const char *uri, const char *path) {
  Rig *rig = rig_new(uri, 1);
  rig_load(rig, path);
  assert_true(rig->view.picture.loaded);
  return rig;
}

static const char *loaded(const Rig *rig, int index) {
  return text_file_name(rig->view.model.sound.sources.layers[0].files[index]);
}

static void handles_shape_the_picture(void **state) {
  (void)state;
  Rig *rig = open_with(PINFOLD_URN "mono", rig_make_ir("room.wav", 1, FRAMES));
  rig_click(rig, "enlarge", 0);
  const double tenth = rig->view.axis.plot.w / 10;
  rig_drag(rig, "length handle", -2 * tenth, 0, false);
  assert_float_equal(rig->sent[PORT_LENGTH], 80, 0.02F);
  rig_drag(rig, "start handle", tenth, 0, false);
  assert_float_equal(rig->sent[PORT_START], 10, 0.02F);
  assert_float_equal(rig->sent[PORT_LENGTH], 70, 0.02F);
  assert_int_equal(rig->view.picture.frames, FRAMES * 7 / 10);
  rig_drag(rig, "fade out handle", -3 * tenth, 0, false);
  assert_float_equal(rig->sent[PORT_FADE_OUT], 30, 0.02F);
  rig_drag(rig, "fade in handle", 2 * tenth, 0, true);
  assert_float_equal(rig->sent[PORT_FADE_IN], 2, 0.02F);

  rig_wheel(rig, "start handle", 2, false);
  assert_float_equal((float)(rig->view.axis.right - rig->view.axis.left), 0.1F / 2.25F, 1e-6F);
  rig_click(rig, "reverse", ANY_ID);
  assert_true(rig->view.picture.analysis.peak_position > FRAMES / 2);
  rig_drag(rig, "length handle", -3 * tenth, 0, false);
  assert_float_equal(rig->sent[PORT_LENGTH], 0, 0);
  view_note(&rig->view, PORT_START, 500);
  rig_settle(rig);
  assert_true(strstr(rig->view.notices, "leaves nothing") && rig_find(rig, "start handle", ANY_ID));
  for (PortId id = 0; id < PORT_COUNT; id++)
    assert_int_equal(rig->held[id], 0);
  rig_free(rig);
}

static void the_response_follows_the_controls(void **state) {
  (void)state;
  Rig *rig = open_with(PINFOLD_URN "mono", test_scratch_text("half.txt", "0.5\n0\n0\n0\n"));
  float response[CURVE_POINTS];
  picture_response(&rig->view.picture, &rig->view.model.sound, response);
  assert_float_equal(response[0], -6.02F, 0.01F);
  view_note(&rig->view, PORT_GAIN, 12);
  view_note(&rig->view, PORT_LOW_CUT, 200);
  rig_settle(rig);
  picture_response(&rig->view.picture, &rig->view.model.sound, response);
  assert_float_equal(response[CURVE_POINTS - 1], 5.98F, 0.05F);
  assert_float_equal(response[0], 5.98F - 40, 1);
  assert_float_equal(rig->view.picture.layers[0].response_db[RESPONSE_ORIGINAL][0], -6.02F, 0.01F);
  rig_free(rig);
}

static void a_click_on_the_grid_shows_that_path(void **state) {
  (void)state;
  TestAudio matrix = test_audio_silence(64, 100, 48000);
  for (uint32_t channel = 0; channel < 64; channel++)
    matrix.samples[channel][channel] = channel == 42 ? 1 : 0.1F;
  test_audio_write(&matrix, test_scratch("matrix.wav"));
  test_audio_free(&matrix);
  Rig *rig = open_with(PINFOLD_URN "matrix8", test_scratch("matrix.wav"));
  assert_int_equal(rig->view.picture.analysis.peak_position, 42);
  const Box grid = rig_find(rig, "paths", 0)->box;
  rig_click_at(rig, grid.x + grid.w * 6.5 / 8, grid.y + grid.h * 2.5 / 8);
  assert_int_equal(rig->view.picture.analysis.peak_position, 2 * 8 + 6);
  rig_wheel(rig, "paths", -1, false);
  assert_int_equal(rig->view.picture.analysis.peak_position, 2 * 8 + 7);
  assert_float_equal(rig->view.picture.levels_db[2 * 8 + 6], -20, 0.01F);
  rig_free(rig);
}

static void a_partner_is_offered(void **state) {
  (void)state;
  rig_make_ir("Hall L.wav", 2, FRAMES);
  Rig *rig = open_with(PINFOLD_URN "stereo", rig_make_ir("Hall R.wav", 2, FRAMES));
  rig_click(rig, "accept", 0);
  assert_string_equal(loaded(rig, 0), "Hall L.wav");
  assert_string_equal(loaded(rig, 1), "Hall R.wav");
  assert_int_equal(rig->view.picture.paths, 4);
  assert_null(rig_find(rig, "accept", 0));
  rig_load(rig, test_scratch("Hall L.wav"));
  rig_click(rig, "dismiss", ANY_ID);
  assert_null(rig_find(rig, "accept", 0));
  rig_free(rig);
}

static void the_browser_auditions_and_searches(void **state) {
  (void)state;
  assert_int_equal(mkdir(test_scratch("cabs"), 0700), 0);
  assert_int_equal(mkdir(test_scratch("cabs/more"), 0700), 0);
  rig_make_ir("cabs/10.wav", 1, 100);
  rig_make_ir("cabs/more/caf\xE9 \xE6\x95\x99\xE4\xBC\x9A.wav", 1, 100);
  Rig *rig = open_with(PINFOLD_URN "mono", rig_make_ir("cabs/2.wav", 1, 100));
  rig->has_dialog = true;
  rig_click(rig, "open", 0);
  assert_true(rig->dialogs == 1 && !rig->view.browser.open);
  rig->has_dialog = false;
  rig_click(rig, "open", 0);
  rig_key(rig, KEY_DOWN);
  assert_string_equal(loaded(rig, 0), "10.wav");
  assert_int_equal(rig->view.picture.layers[0].place, 2);
  rig_type(rig, "MOR");
  rig_key(rig, KEY_ENTER);
  rig_click(rig, "entry", 0);
  rig_click(rig, "entry", 0);
  assert_true(rig->view.picture.loaded && !rig->view.browser.open);
  assert_memory_equal(loaded(rig, 0), "caf\xE9", 4);

  rig_click(rig, "file", 0);
  rig_type(rig, test_scratch("nowhere"));
  rig_key(rig, KEY_ENTER);
  assert_string_equal(rig->view.browser.trouble.text, "No such file or directory");
  rig_send(rig, (Event){EVENT_KEY, .text = "a", .control = true});
  rig_send(rig, (Event){EVENT_PASTE, .text = test_scratch("cabs/2.wav")});
  rig_key(rig, KEY_ENTER);
  assert_string_equal(loaded(rig, 0), "2.wav");
  rig_free(rig);
}

static void the_browser_keeps_its_pick_and_leaves_shortcuts_to_the_host(void **state) {
  (void)state;
  rig_make_ir("pick 1.wav", 1, 100);
  Rig *rig = open_with(PINFOLD_URN "mono", rig_make_ir("pick 2.wav", 1, 100));
  rig_click(rig, "file", 0);
  assert_false(rig_send(rig, (Event){EVENT_KEY, .text = "s", .control = true}));
  assert_true(rig_send(rig, (Event){EVENT_KEY, .text = "o", .control = true}));
  rig_type(rig, "pick");
  rig_key(rig, KEY_DOWN);
  assert_string_equal(loaded(rig, 0), "pick 1.wav");
  rig_key(rig, KEY_DOWN);
  rig_key(rig, KEY_LEFT);
  rig_key(rig, KEY_ENTER);
  assert_string_equal(loaded(rig, 0), "pick 2.wav");
  rig_free(rig);
}

// As a file manager and a terminal copy them.
static void a_pasted_path_loads_with_the_browser_open_or_not(void **state) {
  (void)state;
  char uri[PATH_MAX], line[PATH_MAX];
  rig_make_ir("a b.wav", 1, 100);
  snprintf(uri, sizeof uri, "file://%s\r\n", test_scratch("a%20b.wav"));
  snprintf(line, sizeof line, "%s\n", rig_make_ir("c.wav", 1, 100));
  Rig *rig = rig_new(PINFOLD_URN "mono", 1);
  for (int round = 0; round < 4; round++) {
    if (round >= 2)
      rig_click(rig, "file", 0);
    rig_send(rig, (Event){EVENT_PASTE, .text = round % 2 ? line : uri});
    assert_string_equal(loaded(rig, 0), round % 2 ? "c.wav" : "a b.wav");
  }
  rig_click(rig, "file", 0);
  rig_type(rig, test_scratch(""));
  rig_send(rig, (Event){EVENT_PASTE, .text = "a b.wav\n"});
  rig_key(rig, KEY_ENTER);
  assert_string_equal(loaded(rig, 0), "a b.wav");
  rig_free(rig);
}

static void the_picture_follows_a_file_that_a_config_names(void **state) {
  (void)state;
  rig_make_ir("linked.wav", 1, 100);
  const char *config = test_scratch_text(
      "linked.conf", "/convolver/new 1 1 64 1000\n/impulse/read 1 1 1 0 0 0 1 linked.wav\n");
  Rig *rig = open_with(PINFOLD_URN "mono", config);
  assert_int_equal(rig->view.picture.waves[0][WAVE_ORIGINAL].frames, 100);
  rig_make_ir("linked.wav", 1, 200);
  rig_load(rig, config);
  assert_int_equal(rig->view.picture.waves[0][WAVE_ORIGINAL].frames, 200);
  rig_free(rig);
}

static void a_bad_file_is_explained(void **state) {
  (void)state;
  Rig *rig = rig_new(PINFOLD_URN "stereo", 1);
  rig_send(rig, (Event){EVENT_DROP, .text = test_scratch_text("empty.wav", "")});
  assert_non_null(strstr(rig->view.picture.layers[0].error.message, "empty.wav"));
  assert_non_null(rig_find(rig, "replace", 0));
  rig_click(rig, "unload", 0);
  assert_non_null(rig_find(rig, "choose", 0));

  snprintf(rig->view.model.error, sizeof rig->view.model.error, "/irs/next.wav: not audio");
  rig_load(rig, rig_make_ir("earlier.wav", 1, 100));
  rig_click(rig, "dismiss", ANY_ID);
  assert_null(rig_find(rig, "dismiss", ANY_ID));
  rig_free(rig);
}

static void warnings_are_whole_also_while_browsing(void **state) {
  (void)state;
  const char *path = rig_make_ir("warned.wav", 1, 100);
  Rig *rig = open_with(PINFOLD_URN "stereo", path);
  snprintf(rig->view.model.warnings, sizeof rig->view.model.warnings,
           "%s: it is cut short\n/far/away/part.wav: it is clipped", path);
  rig_click(rig, "file", 0);
  assert_string_equal(rig->view.notices, "It is cut short\npart.wav: it is clipped\n");
  rig_click(rig, "dismiss", ANY_ID);
  assert_string_equal(rig->view.notices, "It is cut short\n");
  rig_free(rig);
}

static void meddle(Rig *rig, TestRandom *random) {
  const Spot spot = rig->view.spots[test_random(random) % rig->view.spot_count];
  const uint32_t choice = test_random_between(random, 0, 3);
  static const char *const spared[] = {"open", "file", "unload", "undo", "save"};
  for (size_t i = 0; i < sizeof spared / sizeof *spared; i++)
    if (!strcmp(spot.name, spared[i]))
      return;
  if (choice == 0)
    rig_drag(rig, spot.name, test_random_between(random, 0, 800) - 400.0, 0, false);
  else if (choice == 1)
    rig_wheel(rig, spot.name, (int)test_random_between(random, 0, 40) - 20, false);
  else if (choice == 2)
    rig_click(rig, spot.name, spot.id);
  else
    rig_key(rig, (Key)test_random_between(random, KEY_ENTER, KEY_PAGE_DOWN));
}

static void every_plugin_stands_random_use(void **state) {
  (void)state;
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++) {
    const PluginInfo *plugin = &plugin_table[i];
    const uint32_t channels = plugin->inputs == 8 && plugin->outputs == 2 ? 14 : plugin->outputs;
    Rig *rig = open_with(plugin->uri, rig_make_ir("any.wav", channels, i ? 200 : 1));
    TestRandom random = {i};
    for (int round = 0; round < 25; round++)
      meddle(rig, &random);
    assert_true(rig->view.picture.loaded);
    for (PortId id = PORT_ENABLED; id < PORT_FREEWHEEL; id++)
      assert_true(rig->held[id] == 0 && rig->sent[id] == port_value(id, rig->sent[id]));
    rig_free(rig);
  }
}

int main(void) {
  setenv("HOME", test_scratch(""), 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(handles_shape_the_picture),
      cmocka_unit_test(the_response_follows_the_controls),
      cmocka_unit_test(a_click_on_the_grid_shows_that_path),
      cmocka_unit_test(a_partner_is_offered),
      cmocka_unit_test(the_browser_auditions_and_searches),
      cmocka_unit_test(the_browser_keeps_its_pick_and_leaves_shortcuts_to_the_host),
      cmocka_unit_test(a_pasted_path_loads_with_the_browser_open_or_not),
      cmocka_unit_test(the_picture_follows_a_file_that_a_config_names),
      cmocka_unit_test(a_bad_file_is_explained),
      cmocka_unit_test(warnings_are_whole_also_while_browsing),
      cmocka_unit_test(every_plugin_stands_random_use),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
