// SPDX-License-Identifier: ISC
// The editor's knobs, switches and choosers, and when it paints.
#include "rig.h"
#include "support/support.h"
#include "ui/status.h"

#include "common/port_settings.h"

static int open_editor(void **state) {
  *state = rig_new(PINFOLD_URN "stereo", 1);
  return 0;
}

static int close_editor(void **state) {
  Rig *rig = *state;
  int held = 0;
  for (PortId id = 0; id < PORT_COUNT; id++)
    held |= rig->held[id];
  rig_free(rig);
  return held;
}

static void every_control_is_there_and_resets(void **state) {
  Rig *rig = *state;
  for (unsigned layer = 0; layer < LAYERS; layer++)
    rig_load_layer(rig, layer, rig_make_ir("any.wav", 2, 50));
  for (PortId id = PORT_ENABLED; id < PORT_OF_LAYER(PINFOLD_LAYERS, 0); id++) {
    const PortInfo port = port_info(id);
    if (port.output || id == PORT_FREEWHEEL || id == PORT_LEVEL_BY) // Normalise sets that too.
      continue;
    rig_reveal(rig, id);
    assert_non_null(rig_find(rig, port.symbol, ANY_ID));
    if (port.kind == PORT_KIND_TRIGGER)
      continue;
    if (port.kind == PORT_KIND_TOGGLE)
      rig_click(rig, port.symbol, ANY_ID);
    else
      rig_wheel(rig, port.symbol,
                port.kind == PORT_KIND_CHOICE || control_position(id, port.initial) == 1 ? -1 : 1,
                false);
    assert_true(rig->sent[id] != port.initial);
    rig_click(rig, port.symbol, ANY_ID);
    if (port.kind != PORT_KIND_TOGGLE)
      rig_click(rig, port.symbol, ANY_ID);
    assert_float_equal(rig->sent[id], port.initial, 0);
  }
}

static void a_fine_drag_goes_a_tenth_as_far(void **state) {
  Rig *rig = *state;
  rig_drag(rig, "wet", 0, 55, false);
  assert_float_equal(rig->sent[PORT_WET], -20, 1e-4F);
  rig_drag(rig, "wet", 0, -55, true);
  assert_float_equal(rig->sent[PORT_WET], -18, 1e-4F);
}

static void an_unsteady_double_click_still_resets(void **state) {
  Rig *rig = *state;
  rig_wheel(rig, "gain", 6, false);
  rig_drag(rig, "gain", 0, 2, false);
  rig_click(rig, "gain", ANY_ID);
  assert_float_equal(rig->sent[PORT_GAIN], 0, 0);
}

static void values_can_be_typed(void **state) {
  Rig *rig = *state;
  rig_click(rig, "value", PORT_LOW_CUT);
  rig_type(rig, "loud");
  rig_key(rig, KEY_ENTER);
  assert_true(rig->view.controls.refused);
  rig_key(rig, KEY_ESCAPE);
  assert_float_equal(rig->sent[PORT_LOW_CUT], 0, 0);
  rig_type(rig, "123.456");
  rig_key(rig, KEY_TAB);
  rig_type(rig, "8k");
  rig_click(rig, "value", PORT_LOW_CUT);
  rig_key(rig, KEY_ENTER);
  assert_float_equal(rig->sent[PORT_LOW_CUT], 123.456F, 0);
  assert_float_equal(rig->sent[PORT_HIGH_CUT], 8000, 0);
  assert_false(rig_send(rig, (Event){EVENT_KEY, .text = " "}));
}

static void keys_go_to_the_host_once_the_pointer_has_left(void **state) {
  Rig *rig = *state;
  static const Key keys[] = {KEY_HOME, KEY_UP, KEY_DOWN, KEY_ENTER, KEY_PAGE_DOWN, KEY_ESCAPE};
  for (int ends_outside = 0; ends_outside < 2; ends_outside++) {
    rig_drag(rig, "wet", 0, ends_outside ? 700 : 55, false);
    if (!ends_outside)
      rig_send(rig, (Event){.kind = EVENT_LEAVE});
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
      assert_false(rig_key(rig, keys[i]));
    assert_false(rig_send(rig, (Event){EVENT_KEY, .text = "3"}));
    rig_pause(rig);
    assert_float_equal(rig->sent[PORT_WET], ends_outside ? LEVEL_OFF_DB : -20, 1e-4F);
    assert_int_equal(rig->rises[PORT_NEXT], 0);
  }
  rig_click(rig, "wet", ANY_ID);
  assert_true(rig_key(rig, KEY_HOME));
  assert_float_equal(rig->sent[PORT_WET], 0, 0);
  // A value that is being typed keeps the keyboard.
  rig_click(rig, "value", PORT_GAIN);
  rig_send(rig, (Event){.kind = EVENT_LEAVE});
  rig_type(rig, "-3");
  assert_true(rig_key(rig, KEY_ENTER));
  assert_float_equal(rig->sent[PORT_GAIN], -3, 0);
  assert_false(rig_key(rig, KEY_HOME));
}

static void a_menu_picks_or_is_dismissed(void **state) {
  Rig *rig = *state;
  rig_reveal(rig, PORT_TIMING);
  rig_click(rig, "timing", ANY_ID);
  rig_click(rig, "choice", PINFOLD_TIMING_HYBRID);
  assert_float_equal(rig->sent[PORT_TIMING], PINFOLD_TIMING_HYBRID, 0);
  rig_click(rig, "layout", ANY_ID);
  rig_click(rig, "reverse", ANY_ID);
  assert_null(rig_find(rig, "choice", ANY_ID));
  assert_float_equal(rig->sent[PORT_REVERSE], 0, 0);
}

static void quick_steps_each_become_a_pulse(void **state) {
  Rig *rig = *state;
  rig_load(rig, rig_make_ir("any.wav", 2, 50));
  for (int click = 0; click < 3; click++)
    rig_click(rig, "next", ANY_ID);
  for (int tick = 0; tick < 6; tick++)
    rig_pause(rig);
  rig_key(rig, KEY_PAGE_UP);
  rig_pause(rig);
  assert_int_equal(rig->rises[PORT_NEXT], 3);
  assert_int_equal(rig->rises[PORT_PREVIOUS], 1);
  assert_float_equal(rig->sent[PORT_NEXT] + rig->sent[PORT_PREVIOUS], 0, 0);
}

static void it_paints_only_what_has_changed(void **state) {
  Rig *rig = *state;
  cairo_rectangle_int_t areas[VIEW_AREAS];
  view_note(&rig->view, PORT_WET, 0);
  view_note(&rig->view, PORT_LEVEL_OUT, NAN);
  view_tick(&rig->view, 100);
  assert_int_equal(view_paint(&rig->view, rig->image, 1, areas), 0);
  view_note(&rig->view, PORT_LEVEL_OUT, -12);
  view_tick(&rig->view, 101);
  assert_int_equal(view_paint(&rig->view, rig->image, 1, areas), 1);
  assert_in_range(areas[0].width * areas[0].height, 1, EDITOR_WIDTH * EDITOR_HEIGHT / 20);
  view_note(&rig->view, PORT_LEVEL_OUT, LEVEL_OFF_DB);
  view_tick(&rig->view, 110);
  assert_int_equal(view_paint(&rig->view, rig->image, 1, areas), 1);
  view_tick(&rig->view, 111);
  assert_int_equal(view_paint(&rig->view, rig->image, 1, areas), 0);
}

static void clicks_land_at_any_size(void **state) {
  Rig *rig = *state;
  static const int sizes[][2] = {{2080, 1320}, {900, 560}, {500, 400}, {1900, 600}, {1, 1}};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    rig_resize(rig, sizes[i][0], sizes[i][1]);
    if (sizes[i][0] > 1) {
      rig_wheel(rig, "gain", 1, false);
      assert_float_equal(rig->sent[PORT_GAIN], 0.5F * (float)(i + 1), 0);
    }
  }
}

static void tab_reaches_every_control(void **state) {
  Rig *rig = *state;
  rig_load_layer(rig, 0, rig_make_ir("any.wav", 2, 50));
  rig_load_layer(rig, 1, test_scratch("any.wav"));
  bool reached[VIEW_MOST_SPOTS] = {0};
  const View *view = &rig->view;
  for (size_t tab = 0; tab < view->spot_count; tab++) {
    view_handle(&rig->view, &(Event){EVENT_KEY, .key = KEY_TAB, .text = ""});
    for (size_t i = 0; i < view->spot_count; i++)
      reached[i] |= same_spot(&view->spots[i], &view->controls.focus);
  }
  static const char *const names[] = {"undo",        "sides",          "copy side", "listen",
                                      "export",      "open",           "align",     "file",
                                      "favourite",   "unload",         "band",      "engine",
                                      "layer2_solo", "layer2_channel", "enabled",   "enlarge"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    assert_true(reached[rig_find(rig, names[i], ANY_ID) - view->spots]);
  for (const Spot *spot = view->spots; spot < view->spots + view->spot_count; spot++)
    if (spot->gesture->pointer == POINTER_UPRIGHT)
      assert_true(reached[rig_find(rig, "value", spot->id) - view->spots]);
  rig->view.controls.focus = *rig_find(rig, "sides", 0);
  rig_key(rig, KEY_ENTER);
  assert_true(view->compare.on_b);
}

static void one_menu_has_all_kinds_of_normalising(void **state) {
  Rig *rig = *state;
  static const PinfoldNormalise kinds[] = {PINFOLD_NORMALISE_LOUDNESS, PINFOLD_NORMALISE_PEAK,
                                           PINFOLD_NORMALISE_OUTPUT, PINFOLD_NORMALISE_OFF};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    rig_click(rig, "normalise", ANY_ID);
    rig_send(rig, (Event){.kind = EVENT_BLUR}); // As with a window manager.
    rig_click(rig, "choice", (int)kinds[i]);
    assert_int_equal(port_normalise(rig->sent), kinds[i]);
  }
}

static void predelay_shows_its_note_until_it_is_turned(void **state) {
  Rig *rig = *state;
  view_note(&rig->view, PORT_TEMPO, 100);
  rig_click(rig, "predelay_note", ANY_ID);
  rig_click(rig, "choice", 7); // A sixteenth.
  rig_click(rig, "value", PORT_PREDELAY);
  assert_string_equal(rig->view.controls.field.text, "150 ms");
  rig_key(rig, KEY_ENTER);
  assert_float_equal(rig->sent[PORT_PREDELAY_NOTE], 7, 0);
  rig_wheel(rig, "predelay", 1, true);
  assert_float_equal(rig->sent[PORT_PREDELAY_NOTE], 0, 0);
  assert_float_equal(rig->sent[PORT_PREDELAY], 151, 1);
}

static void assert_heard(Rig *rig, PortId id, float value, const char *text) {
  view_note(&rig->view, id, value);
  rig_settle(rig);
  assert_string_equal(status_heard(&rig->view).text, text);
}

static void the_status_line_says_what_is_heard(void **state) {
  Rig *rig = *state;
  assert_heard(rig, PORT_MIX, 30, "No impulse response: the input passes through unchanged");
  view_note(&rig->view, PORT_MIX, 100);
  assert_heard(rig, PORT_DRY, 0, "No impulse response: the input passes through at +6.0 dB");
  assert_heard(rig, PORT_STRICT, 1,
               "Silence: there is no impulse response, and Strict lets nothing else through");
  view_note(&rig->view, PORT_STRICT, 0);
  rig_load(rig, test_scratch_text("ten.txt", "10\n"));
  assert_heard(rig, PORT_DRY, LEVEL_OFF_DB,
               "The impulse response, 20.0 dB louder than bypass, with no dry signal. Normalise "
               "can level it");
  assert_heard(rig, PORT_LEVEL_BY, 1,
               "The impulse response, as loud as bypass, with no dry signal");
  rig_load_layer(rig, 1, test_scratch("gone.wav"));
  model_note_property(&rig->view.model, PROPERTY_ERROR, 0, "gone.wav: No such file");
  assert_heard(rig, PORT_MIX, 100,
               "Layer 1 alone, as loud as bypass, with no dry signal. A layer's file did not load");
  model_note_property(&rig->view.model, PROPERTY_ERROR, 0, "");
  rig_click(rig, "unload", 1);
  rig_load_layer(rig, 2, test_scratch("ten.txt"));
  assert_heard(rig, PORT_MIX, 50,
               "A blend of 2 layers, as loud as bypass, with the dry signal at −6.0 dB");
  assert_heard(rig, PORT_OF_LAYER(2, PINFOLD_LAYER_SOLO), 1,
               "Layer 3 alone, 6.0 dB quieter than bypass, with the dry signal at −6.0 dB");
  assert_heard(rig, PORT_OF_LAYER(2, PINFOLD_LAYER_MUTE), 1,
               "Only the dry signal, at −6.0 dB: every layer is muted");
  *rig->view.model.plan = '\0';
  assert_heard(rig, PORT_MIX, 100, "Silence: the file did not load, and there is no dry signal");
  assert_heard(rig, PORT_ENABLED, 0, "Bypassed: you hear the input alone");
}

#define WITH_EDITOR(test) cmocka_unit_test_setup_teardown(test, open_editor, close_editor)

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_EDITOR(every_control_is_there_and_resets),
      WITH_EDITOR(a_fine_drag_goes_a_tenth_as_far),
      WITH_EDITOR(an_unsteady_double_click_still_resets),
      WITH_EDITOR(values_can_be_typed),
      WITH_EDITOR(keys_go_to_the_host_once_the_pointer_has_left),
      WITH_EDITOR(a_menu_picks_or_is_dismissed),
      WITH_EDITOR(quick_steps_each_become_a_pulse),
      WITH_EDITOR(it_paints_only_what_has_changed),
      WITH_EDITOR(clicks_land_at_any_size),
      WITH_EDITOR(tab_reaches_every_control),
      WITH_EDITOR(one_menu_has_all_kinds_of_normalising),
      WITH_EDITOR(predelay_shows_its_note_until_it_is_turned),
      WITH_EDITOR(the_status_line_says_what_is_heard),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
