// SPDX-License-Identifier: ISC
// Layers, the equaliser, undo, A/B, the export and the head, and what the picture costs.
#include "rig.h"
#include "support/support.h"

#include <stdlib.h>
#include <sys/stat.h>

#define LEVEL(layer) PORT_OF_LAYER(layer, PINFOLD_LAYER_GAIN)

static int open_editor(void **state) {
  *state = rig_new(PINFOLD_URN "stereo", 1);
  rig_load(*state, rig_make_ir("first.wav", 1, 500));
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

static void type_into(Rig *rig, const char *name, int id, const char *text) {
  rig_click(rig, name, id);
  rig_type(rig, text);
  rig_key(rig, KEY_ENTER);
}

static void a_gesture_or_a_load_is_one_step(void **state) {
  Rig *rig = *state;
  rig_drag(rig, "wet", 0, 55, false);
  rig_wheel(rig, "wet", 1, false);
  rig_wheel(rig, "wet", 1, false);
  rig_click(rig, "enabled", ANY_ID);
  view_note(&rig->view, PORT_DRY, -3); // The host's automation.
  rig_send(rig, (Event){EVENT_DROP, .text = rig_make_ir("second.wav", 1, 400)});
  rig_click(rig, "undo", ANY_ID);
  assert_string_equal(rig_file(rig, 0), "first.wav");
  assert_float_equal(rig->sent[PORT_WET], -19, 1e-4F);
  rig_shortcut(rig, "z");
  assert_float_equal(rig->sent[PORT_WET], -20, 1e-4F);
  rig_shortcut(rig, "z");
  assert_float_equal(rig->sent[PORT_WET], 0, 0);
  assert_true(rig->view.model.values[PORT_DRY] == -3 && rig->sent[PORT_ENABLED] == 0);
  rig_send(rig, (Event){EVENT_KEY, .text = "z", .control = true, .shift = true});
  rig_shortcut(rig, "y");
  rig_click(rig, "redo", ANY_ID);
  assert_string_equal(rig_file(rig, 0), "second.wav");
  assert_float_equal(rig->sent[PORT_WET], -19, 1e-4F);
  rig_shortcut(rig, "z");
  rig_click(rig, "reverse", ANY_ID);
  rig_shortcut(rig, "y");
  assert_string_equal(rig_file(rig, 0), "first.wav");
}

static void a_file_that_the_plugin_picks_can_be_undone(void **state) {
  Rig *rig = *state;
  const Link *link = &rig->view.model.link;
  rig_click(rig, "next", 0);
  link->set_file(link->context, 0, 0, rig_make_ir("second.wav", 1, 400));
  rig_settle(rig);
  rig_shortcut(rig, "z");
  assert_string_equal(rig_file(rig, 0), "first.wav");
  rig_shortcut(rig, "y");
  assert_string_equal(rig_file(rig, 0), "second.wav");
}

static void the_oldest_steps_make_way(void **state) {
  Model *model = &((Rig *)*state)->view.model;
  for (int step = 1; step <= HISTORY_STEPS + 5; step++) {
    model_set(model, PORT_PREDELAY, (float)step);
    history_end_step(&model->history, model->values, false, 0);
  }
  for (int step = 0; step < HISTORY_STEPS + 5; step++)
    model_undo(model, true);
  assert_float_equal(model->values[PORT_PREDELAY], 5, 0);
  assert_string_equal(rig_file(*state, 0), "first.wav");
}

static void a_and_b_keep_files_and_controls_past_the_window(void **state) {
  Rig *rig = *state;
  const char *odd = rig_make_ir("b \xE9%20\"\n.wav", 1, 400);
  type_into(rig, "value", PORT_LOW_CUT, "80.123");
  rig_load_layer(rig, 3, odd);
  rig_click(rig, "sides", 0);
  assert_float_equal(rig->sent[PORT_LOW_CUT], 80.123F, 0);
  type_into(rig, "value", PORT_LOW_CUT, "200");
  rig_click(rig, "unload", 3);
  rig_reveal(rig, PORT_TIMING);
  rig_wheel(rig, "timing", -1, false);
  rig_shortcut(rig, "t");
  assert_true(rig->sent[PORT_LOW_CUT] == 80.123F && rig->sent[PORT_TIMING] == 1);
  assert_string_equal(rig_file(rig, 3), text_file_name(odd));
  rig_click(rig, "copy side", 0);
  rig_shortcut(rig, "t");
  assert_float_equal(rig->sent[PORT_LOW_CUT], 80.123F, 0);
  rig_shortcut(rig, "z");
  assert_true(rig->sent[PORT_LOW_CUT] == 200 && !*rig_file(rig, 3));

  Rig *later = rig_new(PINFOLD_URN "stereo", 1);
  memcpy(later->view.model.memo, rig->memo, MEMO_BYTES);
  later->view.model.memo_is_new = true;
  rig_settle(later);
  assert_true(later->view.compare.on_b);
  rig_click(later, "sides", 0);
  assert_float_equal(later->sent[PORT_LOW_CUT], 80.123F, 0);
  assert_string_equal(rig_file(later, 0), "first.wav");
  assert_string_equal(rig_file(later, 3), text_file_name(odd));
  rig_free(later);
}

static void one_click_aligns_the_layers(void **state) {
  Rig *rig = *state;
  TestAudio first = test_audio_read(test_scratch("first.wav")),
            late = test_audio_silence(1, 524, 48000);
  for (size_t i = 0; i < first.frames; i++)
    late.samples[0][i + 24] = -first.samples[0][i];
  test_audio_write(&late, test_scratch("late.wav"));
  test_audio_free(&first);
  test_audio_free(&late);
  const float alone_db = rig->view.picture.analysis.level_db;
  const Box row = rig_find(rig, "row", 2)->box;
  rig_send(rig, (Event){EVENT_DRAG_ENTER, .x = row.x + 99, .y = row.y + 9});
  rig_send(rig, (Event){EVENT_DROP, .text = test_scratch("late.wav")});
  rig_click(rig, "align", 0);
  assert_float_equal(rig->sent[PORT_OF_LAYER(2, PINFOLD_LAYER_DELAY)], -0.5F, 0.001F);
  assert_float_equal(rig->sent[PORT_OF_LAYER(2, PINFOLD_LAYER_INVERT)], 1, 0);
  assert_float_equal(rig->view.picture.analysis.level_db, alone_db + 6.02F, 0.05F);
  rig_shortcut(rig, "z");
  assert_float_equal(rig->sent[PORT_OF_LAYER(2, PINFOLD_LAYER_DELAY)], 0, 0);
  assert_float_equal(rig->sent[PORT_OF_LAYER(2, PINFOLD_LAYER_INVERT)], 0, 0);
  assert_string_equal(rig_file(rig, 2), "late.wav");
}

static void a_further_layer_steps_past_a_bad_file(void **state) {
  Rig *rig = *state;
  assert_int_equal(mkdir(test_scratch("mics"), 0700), 0);
  test_scratch_text("mics/2.wav", "not audio");
  rig_make_ir("mics/3.wav", 2, 100);
  rig_load_layer(rig, 1, rig_make_ir("mics/1.wav", 1, 100));
  rig_click(rig, "next", 1);
  assert_string_equal(rig_file(rig, 1), "3.wav");
  rig_click(rig, "layer2_channel", ANY_ID);
  assert_true(rig_find(rig, "choice", 2) && !rig_find(rig, "choice", 3));
  rig_key(rig, KEY_ESCAPE);
  rig_key(rig, KEY_PAGE_DOWN);
  assert_string_equal(rig_file(rig, 1), "1.wav");
  assert_string_equal(rig_file(rig, 0), "first.wav");
}

static void the_displays_turn_to_what_there_is_to_see(void **state) {
  Rig *rig = *state;
  TestAudio cabinet = test_audio_silence(1, 4800, 48000);
  cabinet.samples[0][10] = 1;
  cabinet.samples[0][4799] = 1e-3F;
  test_audio_write(&cabinet, test_scratch("cabinet.wav"));
  test_audio_free(&cabinet);
  rig_load(rig, test_scratch("cabinet.wav"));
  assert_true(rig->view.tone.plot.w > 2 * rig->view.axis.plot.w && rig->view.axis.right < 0.01);
  rig_click(rig, "file", 2);
  rig_key(rig, KEY_ESCAPE);
  rig_click(rig, "show all", 0);
  assert_non_null(rig_find(rig, "length handle", ANY_ID));
  rig_load(rig, rig_make_ir("hall.wav", 1, 24000));
  assert_true(rig->view.axis.plot.w > rig->view.tone.plot.w);
}

static void a_band_is_dragged_on_the_response(void **state) {
  Rig *rig = *state;
  rig_load(rig, test_scratch_text("flat.txt", "1\n"));
  const Box plot = rig->view.tone.plot;
  rig_drag(rig, "band handle", plot.w / 3, -plot.h / 8, false); // A decade up, and 6 dB.
  assert_float_equal(rig->sent[PORT_OF_BAND(2, PINFOLD_BAND_HZ)], 10000, 0);
  assert_float_equal(rig->sent[PORT_OF_BAND(2, PINFOLD_BAND_GAIN)], 6, 0);
  assert_float_equal(rig->view.picture.analysis.peak_gain_db, 6, 0.05F);
  rig_wheel(rig, "band handle", 2, false);
  assert_true(rig->sent[PORT_OF_BAND(2, PINFOLD_BAND_Q)] > 1.1F);
  rig_drag(rig, "low cut handle", plot.w / 3, 0, false);
  assert_float_equal(rig->sent[PORT_LOW_CUT], 200, 0);
  rig_drag(rig, "low cut handle", -plot.w / 2, 0, false);
  assert_float_equal(rig->sent[PORT_LOW_CUT], 0, 0);
}

/// Plays 1.5 s of the host's automation, with all work done at once.
static void automate(Rig *rig, PortId id, float from, float to) {
  for (int tick = 0; tick <= 60; tick++) {
    view_note(&rig->view, id, from + (to - from) * (float)tick / 60);
    rig->now += 0.025;
    for (const double since = test_now();
         view_tick(&rig->view, rig->now), rig->view.worker.running;)
      assert_true(test_pause_before(since + 60));
  }
}

static double distance_from_blend(const Rig *rig) {
  const Sound *sound = &rig->view.model.sound;
  PinfoldIr *ir = NULL;
  PinfoldFilter *blend = NULL;
  float shown[CURVE_POINTS], exact[CURVE_POINTS];
  assert_int_equal(
      sound_load(sound, 0, (const char *[]){sound->sources.layers[0].files[0]}, 1, &ir, NULL), 0);
  assert_int_equal(pinfold_blend((PinfoldFilter *[LAYERS]){ir->filter}, &sound->controls.shaping,
                                 &sound->live, &blend, NULL),
                   0);
  assert_int_equal(response_trace(blend, (Selection){PINFOLD_ALL, PINFOLD_ALL}, exact, NULL), 0);
  picture_response(&rig->view.picture, sound, shown);
  pinfold_filter_unref(blend);
  pinfold_ir_free(ir);
  double distance = 0;
  for (int i = 0; i < CURVE_POINTS; i++)
    distance = fmax(distance, fabsf(shown[i] - exact[i]));
  return distance;
}

static void live_controls_are_drawn_without_remaking_the_filter(void **state) {
  Rig *rig = *state;
  const Picture *picture = &rig->view.picture;
  const PortId ids[] = {PORT_GAIN,     PORT_PREDELAY, PORT_MIX,
                        PORT_HIGH_CUT, LEVEL(0),      PORT_OF_BAND(1, PINFOLD_BAND_GAIN)};
  for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
    rig_load(rig, rig_make_ir(words("hall %zu.wav", i).text, 1, 52000));
    const unsigned formings = picture->formings, blendings = picture->blendings;
    const float top = port_info(ids[i]).maximum;
    automate(rig, ids[i], top / 2, top / 4);
    assert_true(picture->formings == formings && picture->blendings == blendings);
    assert_true(distance_from_blend(rig) < 1);
  }
  view_note(&rig->view, PORT_NORMALISE, PINFOLD_NORMALISE_ENERGY); // It makes up for the cut.
  rig_settle(rig);
  assert_true(distance_from_blend(rig) < 1);
}

/// The rightmost column of the waveform that has the first layer's colour, in ms of the file.
static double painted_end_ms(Rig *rig) {
  cairo_rectangle_int_t areas[VIEW_AREAS];
  view_paint(&rig->view, rig->image, 1, areas);
  cairo_surface_flush(rig->image);
  const TimeAxis *axis = &rig->view.axis;
  const unsigned char *row =
      cairo_image_surface_get_data(rig->image) +
      lround(axis->plot.y + axis->plot.h / 2) * cairo_image_surface_get_stride(rig->image);
  long x = lround(axis->plot.x + axis->plot.w);
  for (uint32_t pixel = 0; x > 0 && (pixel >> 8 & 0xFFU) < (pixel >> 16 & 0xFFU) + 60;)
    memcpy(&pixel, row + 4 * --x, 4);
  return 1000 * (axis->left + ((double)x - axis->plot.x) * axis_pitch(axis));
}

static void the_waveform_follows_shaping_without_a_new_filter(void **state) {
  Rig *rig = *state;
  const Picture *picture = &rig->view.picture;
  rig_load(rig, rig_make_ir("hall.wav", 1, 48000));
  const unsigned formings = picture->formings;
  automate(rig, PORT_LENGTH, 900, 300);
  assert_true(fabs(painted_end_ms(rig) - 300) < 8);
  assert_int_equal(picture->formings, formings);
  rig_settle(rig);
  assert_true(picture->formings == formings + 1 && picture->frames == 14400);

  view_note(&rig->view, PORT_LENGTH, 0);
  type_into(rig, "value", PORT_REVERB_TIME, "2");
  assert_float_equal(picture->analysis.decay_seconds, 2, 0.1F);
  const double whole_ms = (double)picture->frames / 48;
  assert_true(whole_ms > 1500 && fabs(painted_end_ms(rig) - whole_ms) < 0.01 * whole_ms);
  rig_drag(rig, "length handle", -rig->view.axis.plot.w / 4, 0, false);
  assert_true(fabs(rig->sent[PORT_LENGTH] - 0.75 * whole_ms) < 1);
}

static void the_export_is_what_sounds(void **state) {
  Rig *rig = *state;
  rig_load_layer(rig, 1, rig_make_ir("second.wav", 1, 400));
  type_into(rig, "value", LEVEL(1), "-6");
  type_into(rig, "value", PORT_GAIN, "-12");
  type_into(rig, "value", PORT_MIX, "75");
  rig_click(rig, "layer2_invert", ANY_ID);
  rig_click(rig, "export", 0);
  rig_click(rig, "export frames", 1024);
  rig_click(rig, "save", 0);
  TestAudio saved = test_audio_read(test_scratch("first blend.wav"));
  TestAudio first = test_audio_read(test_scratch("first.wav"));
  TestAudio second = test_audio_read(test_scratch("second.wav"));
  assert_true(saved.channels == 1 && saved.frames == 1024 && saved.rate == 48000);
  for (size_t i = 0; i < saved.frames; i++) {
    const double blend =
        (i < 500 ? first.samples[0][i] : 0) - (i < 400 ? second.samples[0][i] : 0) * pow(10, -0.3);
    assert_true(fabs(saved.samples[0][i] - (0.75 * pow(10, -0.6) * blend + 0.25 * (i == 0))) <
                0x1p-23);
  }
  test_audio_free(&saved);
  test_audio_free(&first);
  test_audio_free(&second);

  type_into(rig, "export number", 0, "44.1");
  type_into(rig, "export number", 1, "200 ms");
  rig_click(rig, "export format", FORMAT_S16);
  struct stat file;
  for (int asked = 0; asked < 2; asked++) {
    rig_pause(rig);
    rig_click(rig, "save", 0);
    rig_click(rig, "save", 0); // A double click is no answer.
    assert_int_equal(rig->view.exporter.state, asked ? EXPORT_SAVED : EXPORT_TAKEN);
    assert_int_equal(stat(test_scratch("first blend.wav"), &file), 0);
    assert_in_range(file.st_size - (asked ? 2 * 8820 : 3 * 1024), 44, 100);
  }
  type_into(rig, "export path", 0, "~/second");
  rig_click(rig, "save", 0);
  assert_non_null(
      strstr(rig->view.exporter.error.message, "second.wav is one of the files that sound"));
}

/// A ring of 36 sources, each of whose ears has one tap, at the frame of its number.
static Rig *open_with_ring(const char *uri) {
  TestAudio ring = test_audio_silence(72, 40, 48000);
  for (uint32_t channel = 0; channel < ring.channels; channel++)
    ring.samples[channel][channel / 2] = 1;
  test_audio_write(&ring, test_scratch("ring.wav"));
  test_audio_free(&ring);
  Rig *rig = rig_new(uri, 1);
  rig_wheel(rig, "ring", -2, false);
  rig_load(rig, test_scratch("ring.wav"));
  return rig;
}

static void assert_takes(const Rig *rig, size_t index, uint32_t set, float azimuth) {
  const Measurement *in_use = &rig->view.measurements.found.at[index];
  assert_int_equal(in_use->set, set);
  assert_float_equal(in_use->direction.azimuth, azimuth, 0.01F);
}

static void the_head_and_the_sources_are_dragged(void **state) {
  Rig *rig = *state = open_with_ring(PINFOLD_URN "binaural");
  const Box map = rig->view.map;
  const double x = map.x + map.w / 2, y = map.y + map.h / 2, radius = map.w / 2;
  assert_takes(rig, 0, 4, 30);
  rig_send(rig, (Event){EVENT_PRESS, .x = x, .y = y - 20});
  rig_send(rig, (Event){EVENT_MOTION, .x = x - 50 * sin(0.75), .y = y - 50 * cos(0.75)});
  rig_send(rig, (Event){.kind = EVENT_RELEASE});
  assert_float_equal(rig->sent[PORT_YAW], 43, 0);
  assert_takes(rig, 0, 36, 33); // The source is 13 degrees to the head's right.
  assert_int_equal(rig->view.picture.analysis.peak_position, 35);

  const Box first = rig_find(rig, "source", 0)->box;
  rig_send(rig, (Event){EVENT_PRESS, .x = first.x + first.w / 2, .y = first.y + first.h / 2});
  rig_send(rig, (Event){EVENT_MOTION, .x = x + radius - 2, .y = y});
  assert_true(rig->sent[PORT_OF_AZIMUTH(0)] == -90 && rig->sent[PORT_OF_ELEVATION(0)] == 0);
  assert_takes(rig, 0, 24, -87);
  rig_send(rig, (Event){EVENT_MOTION, .x = x, .y = y - 0.78 * radius});
  rig_send(rig, (Event){.kind = EVENT_RELEASE});
  assert_true(rig->sent[PORT_OF_AZIMUTH(0)] == 0 && rig->sent[PORT_OF_ELEVATION(0)] == 30);
  rig_shortcut(rig, "z");
  rig_click(rig, "step source", 1);
  rig_click(rig, "value", PORT_OF_AZIMUTH(1));
  rig_send(rig, (Event){EVENT_KEY, .text = "−12.5°"});
  rig_key(rig, KEY_ENTER);
  assert_true(rig->sent[PORT_OF_AZIMUTH(0)] == 30 && rig->sent[PORT_OF_AZIMUTH(1)] == -12.5F);
}

static void a_tracker_is_set_up_and_followed(void **state) {
  Rig *rig = *state = open_with_ring(PINFOLD_URN "headphones");
  for (PortId id = PORT_YAW; id < PORT_HEAD_YAW; id++)
    assert_true(rig_find(rig, port_info(id).symbol, ANY_ID) || rig_find(rig, "value", (int)id));
  rig_wheel(rig, "tracker", -1, false);
  type_into(rig, "value", PORT_TRACKER_PORT, "9010");
  rig_wheel(rig, "interpolate", -1, false);
  view_note(&rig->view, PORT_HEAD_YAW, -3.2F);
  rig_click(rig, "recentre", 0);
  rig_pause(rig);
  assert_true(rig->sent[PORT_TRACKER] == 1 && rig->sent[PORT_TRACKER_PORT] == 9010);
  assert_true(rig->rises[PORT_RECENTRE] == 1 && rig->sent[PORT_RECENTRE] == 0);
  assert_takes(rig, 0, 4, 27);
  assert_takes(rig, 1, 5, 37);
  assert_float_equal(rig->view.measurements.found.at[0].weight, 0.7F, 0.01F);
  rig_wheel(rig, "ring", 1, false); // By head angle: a room, here with two sources.
  const char *const files[] = {test_scratch("ring.wav"), test_scratch("ring.wav")};
  model_load(&rig->view.model, 0, files, 2);
  rig_settle(rig);
  assert_true(rig_find(rig, "source", 1) && !rig_find(rig, "source", 2));
  rig_click(rig, "tab", 1);
  assert_true(rig_find(rig, "band handle", ANY_ID) && !rig_find(rig, "head", ANY_ID));
}

#define WITH_EDITOR(test) cmocka_unit_test_setup_teardown(test, open_editor, close_editor)

int main(void) {
  setenv("HOME", test_scratch(""), 1);
  const struct CMUnitTest tests[] = {
      WITH_EDITOR(a_gesture_or_a_load_is_one_step),
      WITH_EDITOR(a_file_that_the_plugin_picks_can_be_undone),
      WITH_EDITOR(the_oldest_steps_make_way),
      WITH_EDITOR(a_and_b_keep_files_and_controls_past_the_window),
      WITH_EDITOR(one_click_aligns_the_layers),
      WITH_EDITOR(a_further_layer_steps_past_a_bad_file),
      WITH_EDITOR(the_displays_turn_to_what_there_is_to_see),
      WITH_EDITOR(a_band_is_dragged_on_the_response),
      WITH_EDITOR(live_controls_are_drawn_without_remaking_the_filter),
      WITH_EDITOR(the_waveform_follows_shaping_without_a_new_filter),
      WITH_EDITOR(the_export_is_what_sounds),
      cmocka_unit_test_teardown(the_head_and_the_sources_are_dragged, close_editor),
      cmocka_unit_test_teardown(a_tracker_is_set_up_and_followed, close_editor),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
