// SPDX-License-Identifier: ISC
// The CLAP plugins on audio: parameters, events, latency and state.
#include "base/numbers.h"
#include "common/ports.h"
#include "engine/guard.h"
#include "host.h"
#include "plugin/host.h"
#include "plugin/sounds.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Clap *active(const char *name, const char *ir) {
  Clap *clap = clap_new(name, ir, false);
  clap_activate(clap, HOST_RATE);
  return clap;
}

/// A state that only names a file for each layer, up to a NULL.
static void load_layers(Clap *clap, const char *const *paths) {
  ClapState state = {0};
  FILE *file = open_memstream(&state.bytes, &state.size);
  (void)fputs("pinfold state\nlater 3\nabc", file);
  for (; *paths; paths++)
    (void)fprintf(file, "layer 0\nfile %zu\n%s", strlen(*paths), *paths);
  (void)fputs("end 0\n", file);
  assert_int_equal(fclose(file), 0);
  assert_true(clap_load(clap, state));
  free(state.bytes);
}

/// Saves, and gives a new instance with that state.
static Clap *reopened(Clap *clap, const char *name) {
  const ClapState state = clap_save(clap);
  clap_free(clap);
  clap = clap_new(name, NULL, false);
  assert_true(clap_load(clap, state));
  free(state.bytes);
  return clap;
}

static void check_parameter(const Clap *clap, const clap_param_info_t *info) {
  const PortInfo port = port_info((PortId)info->id);
  assert_true(info->min_value == port.minimum && info->max_value == port.maximum);
  assert_int_equal(clap_id_of(clap, info->name), info->id); // No two have one name.
  assert_true(clap_value(clap, info->name) == info->default_value);
  const double values[] = {info->min_value, info->default_value, info->max_value};
  for (size_t v = 0; v < COUNT_OF(values); v++) {
    char text[64];
    double read = NAN;
    assert_true(clap->params->value_to_text(clap->plugin, info->id, values[v], text, sizeof text));
    assert_true(clap->params->text_to_value(clap->plugin, info->id, text, &read));
    assert_true(fabs(read - values[v]) < 0.01);
  }
}

static void each_plugin_has_the_controls_of_its_lv2_form(void **state) {
  (void)state;
  assert_int_equal(clap_factory()->get_plugin_count(clap_factory()), PLUGIN_COUNT);
  for (const PluginInfo *plugin = plugin_table; plugin < plugin_table + PLUGIN_COUNT; plugin++) {
    Clap *clap = clap_new(plugin->uri + strlen(URN), NULL, true);
    assert_string_equal(clap->plugin->desc->name, plugin->name);
    assert_true(clap->inputs == plugin->inputs && clap->outputs == plugin->outputs);
    bool is_there[PORT_COUNT] = {[PORT_CONTROL] = true, [PORT_FREEWHEEL] = true};
    for (uint32_t i = 0; i < clap->params->count(clap->plugin); i++) {
      clap_param_info_t info;
      assert_true(clap->params->get_info(clap->plugin, i, &info));
      is_there[info.id] = true;
      check_parameter(clap, &info);
    }
    for (PortId id = 0; id < PORT_COUNT; id++)
      assert_true(port_info(id).output || is_there[id] == plugin_has_port(plugin, id));
    clap_free(clap);
  }
}

static void a_bare_host_plays_the_variable_s_file_from_the_first_frame(void **state) {
  (void)state;
  static const struct {
    const char *name;
    uint32_t channels;
  } cases[] = {{"mono", 1}, {"mono-to-stereo", 2}, {"stereo", 4}, {"matrix8", 64}, {"matrix64", 1}};
  enum { FRAMES = 6000 };
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    const char *ir = write_ir("first.wav", cases[c].channels, 1500, c);
    Clap *clap = clap_new(cases[c].name, ir, true);
    clap_activate(clap, HOST_RATE);
    TestAudio in = test_audio_noise(clap->inputs, FRAMES, HOST_RATE, 1);
    TestAudio both = test_audio_noise(clap->outputs, FRAMES, HOST_RATE, 1);
    memcpy(both.samples[0], in.samples[0], FRAMES * sizeof(float));
    for (size_t at = 0, block = 1; at < FRAMES; at += block, block = block * 7 % 1000)
      clap_play(clap, &both, &both, at, MIN(at + block, FRAMES), block);
    assert_db_below(error_through(&both, &in, ir, 1, 0, FRAMES), EXACT_DB);
    test_audio_free(&in);
    test_audio_free(&both);
    clap_free(clap);
  }
}

/// The LV2 plugin gets the same changes between two calls.
static void events_take_effect_at_their_frame(void **state) {
  (void)state;
  enum { FRAMES = 8192 };
  static const struct {
    uint32_t time;
    PortId id;
    float value;
  } changes[] = {{1001, PORT_WET, -12}, {2500, PORT_HIGH_CUT, 900}, {2500, PORT_DRY, -3},
                 {4097, PORT_MIX, 30},  {5000, PORT_REVERSE, 1},    {7777, PORT_WET, 0}};
  const char *ir = write_ir("events.wav", 4, 900, 1);
  Clap *clap = active("stereo", ir);
  const RenderExtension *render = clap_extension(clap, RENDER_EXTENSION);
  assert_true(render->set_mode(clap->plugin, RENDER_OFFLINE));
  Host *lv2 = host_new((HostSetup){0});
  *host_port(lv2, "freewheel") = 1;
  TestAudio in = test_audio_noise(2, FRAMES, HOST_RATE, 1);
  TestAudio out = test_audio_silence(2, FRAMES, HOST_RATE),
            expected = test_audio_silence(2, FRAMES, HOST_RATE);
  size_t at = 0;
  for (size_t c = 0; c < COUNT_OF(changes); at = changes[c++].time) {
    host_play(lv2, &in, &expected, at, changes[c].time, FRAMES);
    *host_port(lv2, port_info(changes[c].id).symbol) = changes[c].value;
    clap_add_value(clap, changes[c].time, port_info(changes[c].id).name, changes[c].value);
  }
  host_play(lv2, &in, &expected, at, FRAMES, FRAMES);
  clap_play(clap, &in, &out, 0, FRAMES, FRAMES);
  assert_db_below(error_through(&out, &in, ir, 1, 0, 1001), EXACT_DB);
  assert_true(error_through(&out, &in, ir, 1, 1001, 1003) > -80);
  assert_db_below(error_from(&out, &expected, 1, 0, FRAMES), -110);
  assert_true(clap_value(clap, "Mix") == 30);
  test_audio_free(&in);
  test_audio_free(&out);
  test_audio_free(&expected);
  host_free(lv2);
  clap_free(clap);
}

static void bypass_tempo_and_wild_values(void **state) {
  (void)state;
  Clap *clap = clap_new("mono", write_tap("half.wav", 0.5F), false);
  clap_set(clap, "Bypass", 1);
  clap_activate(clap, HOST_RATE);
  assert_db_below(clap_error(clap, NULL, 1), EXACT_DB);
  clap_add_value(clap, 0, "Bypass", 0);
  clap_add_value(clap, 0, "Wet", NAN);
  clap_add_value(clap, 0, "Dry", -1e300);
  clap_add_value(clap, 0, "Status", 3);
  clap_add_value(clap, 0, "Gain", 5);
  clap->in.list[clap->in.count - 1].value.param_id = 100000;
  assert_db_below(clap_error(clap, NULL, 0.5), EXACT_DB);
  assert_true(clap_value(clap, "Status") == READY);

  enum { SIXTEENTH = 7 };
  clap_add_value(clap, 0, "Predelay note", SIXTEENTH);
  clap_add_tempo(clap, 0, 300);
  TestAudio late = test_audio_silence(1, 2401, HOST_RATE);
  late.samples[0][2400] = 0.5F;
  test_audio_write(&late, test_scratch("late.wav"));
  assert_db_below(clap_error(clap, test_scratch("late.wav"), 1), EXACT_DB);
  test_audio_free(&late);
  clap_free(clap);
}

static void a_press_within_one_frame_steps_and_marks_the_project(void **state) {
  (void)state;
  scratch_folder("steps");
  write_tap("steps/2.wav", 0.25F);
  Clap *clap = active("mono", write_tap("steps/1.wav", 0.5F));
  clap_add_value(clap, 3, "Next IR", 1);
  clap_add_value(clap, 3, "Next IR", 0);
  assert_int_equal(clap_settle(clap), READY);
  assert_db_below(clap_error(clap, NULL, 0.25), EXACT_DB);
  assert_int_equal(clap->callbacks, 1);
  clap->plugin->on_main_thread(clap->plugin);
  assert_int_equal(clap->dirty_marks, 1);
  clap_free(clap);
}

static void a_new_latency_asks_for_one_restart(void **state) {
  (void)state;
  TestAudio late = test_audio_silence(1, 1401, HOST_RATE);
  late.samples[0][700] = 0.5F;
  test_audio_write(&late, test_scratch("linear.wav"));
  test_audio_free(&late);
  Clap *clap = active("stereo", test_scratch("linear.wav"));
  const clap_plugin_latency_t *latency = clap_extension(clap, CLAP_EXT_LATENCY);
  assert_int_equal(latency->get(clap->plugin), 0);
  clap_set(clap, "Latency at peak", 1);
  for (const double deadline = test_now() + 60; !clap->restarts; clap_settle(clap))
    assert_true(test_pause_before(deadline));
  clap_activate(clap, HOST_RATE);
  assert_int_equal(latency->get(clap->plugin), 700);
  clap_set(clap, "Dry", 0);
  assert_db_below(clap_error(clap, test_scratch("linear.wav"), 3), EXACT_DB);
  assert_true(clap->restarts == 1 && clap->latency_changes == 1);

  clap = reopened(clap, "stereo");
  clap_activate(clap, HOST_RATE);
  assert_int_equal(latency->get(clap->plugin), 700);
  clap_settle(clap);
  assert_int_equal(clap->restarts, 0);
  clap_free(clap);
}

static size_t entries_in(const char *folder) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, NULL, NULL);
  for (int i = 0; i < count; i++)
    free(entries[i]);
  free(entries);
  return (size_t)count - 2;
}

static void a_project_reopens_without_its_files(void **state) {
  (void)state;
  scratch_folder("gone");
  const char *reference = write_ir("reference.wav", 1, 3000, 1);
  const char *files[] = {
      write_ir("gone/50:50 \xff\n.wav", 1, 3000, 1), write_ir("gone/named.wav", 1, 3000, 1),
      test_scratch_text("gone/room.conf",
                        "/convolver/new 1 1 64 3000\n/impulse/read 1 1 2 0 0 0 1 named.wav\n")};
  Clap *clap = clap_new("mono", NULL, false);
  load_layers(clap, (const char *[]){files[0], files[2], NULL});
  clap_activate(clap, HOST_RATE);
  clap_set(clap, "Wet", -20);
  assert_db_below(clap_error(clap, reference, 0.3), EXACT_DB);
  // The next save must find them even so.
  free(clap_save(clap).bytes);
  for (size_t f = 0; f < COUNT_OF(files); f++)
    assert_int_equal(unlink(files[f]), 0);
  // In every other round it is saved again before it was ever active.
  for (int round = 0; round < 4; round++) {
    clap = reopened(clap, "mono");
    assert_true(clap_value(clap, "Wet") == -20 && clap->rescans == 1);
    if (round % 2)
      continue;
    clap_activate(clap, 44100);
    clap_activate(clap, HOST_RATE);
    assert_db_below(clap_error(clap, reference, 0.3), EXACT_DB);
  }
  clap_free(clap);
  assert_int_equal(entries_in(getenv("TMPDIR")), 0);
}

static void steps_go_on_in_the_original_s_folder(void **state) {
  (void)state;
  scratch_folder("cabinets");
  write_tap("cabinets/2.wav", 0.25F);
  Clap *clap = reopened(clap_new("mono", write_tap("cabinets/1.wav", 0.5F), false), "mono");
  clap_activate(clap, HOST_RATE);
  clap_add_value(clap, 0, "Next IR", 1);
  assert_db_below(clap_error(clap, NULL, 0.25), EXACT_DB);
  clap_free(clap);
}

static void a_large_file_is_only_named_and_a_missing_one_keeps_its_name(void **state) {
  (void)state;
  const char *large = write_tap("large.wav", 0.5F);
  assert_int_equal(truncate(large, 17 << 20), 0);
  Clap *clap = active("mono", large);
  const ClapState saved = clap_save(clap);
  assert_in_range(saved.size, 1, 10000);
  free(saved.bytes);
  assert_int_equal(rename(large, test_scratch("away.wav")), 0);
  clap = reopened(clap, "mono");
  clap_activate(clap, HOST_RATE);
  assert_int_equal(clap_settle(clap), FAILED);
  assert_db_below(clap_error(clap, NULL, 0), EXACT_DB);
  clap = reopened(clap, "mono");
  assert_int_equal(rename(test_scratch("away.wav"), large), 0);
  clap_activate(clap, HOST_RATE);
  assert_db_below(clap_error(clap, NULL, 0.5), EXACT_DB);
  clap_free(clap);
}

static void a_state_that_is_cut_short_changes_nothing(void **state) {
  (void)state;
  Clap *clap = active("mono", write_tap("quarter.wav", 0.25F));
  const ClapState saved = clap_save(clap);
  clap_free(clap);
  clap = active("mono", write_tap("half.wav", 0.5F));
  clap_set(clap, "Wet", -20);
  for (size_t size = 0; size < saved.size; size += size + 400 < saved.size ? 37 : 1)
    assert_false(clap_load(clap, (ClapState){saved.bytes, size}));
  assert_db_below(clap_error(clap, NULL, 0.05), EXACT_DB);
  // Any byte may be damaged, with no harm to the host.
  for (size_t at = saved.size - 400; at < saved.size; at++) {
    saved.bytes[at] ^= 9;
    (void)clap_load(clap, saved);
    saved.bytes[at] ^= 9;
  }
  assert_true(clap_load(clap, saved));
  assert_db_below(clap_error(clap, NULL, 0.25), EXACT_DB);
  free(saved.bytes);
  clap_free(clap);
}

typedef struct {
  Clap *clap;
  atomic_bool ends;
  _Atomic float last, highest; ///< Of the output, for an input of ones.
  const char *forbidden;       ///< What the callback should not have called.
} Stream;

static void *play_ones(void *context) {
  Stream *stream = context;
  TestAudio in = steady(1, 64, 1), out = steady(1, 64, 0);
  while (!stream->ends) {
    guard_begin();
    clap_play(stream->clap, &in, &out, 0, 64, 64);
    const char *called = guard_end();
    stream->forbidden = called ? called : stream->forbidden;
    for (size_t i = 0; i < 64; i++)
      stream->highest = fmaxf(stream->highest, out.samples[0][i]);
    stream->last = out.samples[0][63];
    test_sleep(0.0002);
  }
  test_audio_free(&in);
  test_audio_free(&out);
  return NULL;
}

/// One state has a loud file and a low gain, and the other the reverse.
static void a_state_loads_in_mid_stream_and_is_never_louder_than_either(void **state) {
  (void)state;
  static const float levels[] = {0.5F, 0.4F}, taps[] = {5, 0.04F};
  ClapState states[2];
  for (size_t s = 0; s < 2; s++) {
    Clap *clap = clap_new("mono", write_tap("level.wav", taps[s]), false);
    clap_set(clap, "Gain", s ? 20 : -20);
    states[s] = clap_save(clap);
    clap_free(clap);
  }
  Stream stream = {.clap = clap_new("mono", NULL, false)};
  assert_true(clap_load(stream.clap, states[0]));
  clap_activate(stream.clap, HOST_RATE);
  clap_settle(stream.clap);
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, play_ones, &stream), 0);
  const double deadline = test_now() + 60;
  for (size_t round = 1; round <= 6; round++) {
    assert_true(clap_load(stream.clap, states[round % 2]));
    free(clap_save(stream.clap).bytes);
    while (fabsf(stream.last - levels[round % 2]) > 1e-6F && test_pause_before(deadline)) {
    }
  }
  stream.ends = true;
  pthread_join(thread, NULL);
  assert_true(test_now() < deadline);
  assert_true(stream.highest < 0.501F);
  assert_null(stream.forbidden);
  clap_free(stream.clap);
  free(states[0].bytes);
  free(states[1].bytes);
}

int main(void) {
  setenv("TMPDIR", scratch_folder("temporary"), 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_plugin_has_the_controls_of_its_lv2_form),
      cmocka_unit_test(a_bare_host_plays_the_variable_s_file_from_the_first_frame),
      cmocka_unit_test(events_take_effect_at_their_frame),
      cmocka_unit_test(bypass_tempo_and_wild_values),
      cmocka_unit_test(a_press_within_one_frame_steps_and_marks_the_project),
      cmocka_unit_test(a_new_latency_asks_for_one_restart),
      cmocka_unit_test(a_project_reopens_without_its_files),
      cmocka_unit_test(steps_go_on_in_the_original_s_folder),
      cmocka_unit_test(a_large_file_is_only_named_and_a_missing_one_keeps_its_name),
      cmocka_unit_test(a_state_that_is_cut_short_changes_nothing),
      cmocka_unit_test(a_state_loads_in_mid_stream_and_is_never_louder_than_either),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
