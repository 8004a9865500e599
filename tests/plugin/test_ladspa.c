// SPDX-License-Identifier: ISC
// The LADSPA plugins and their slot file.
#include "plugin/ladspa_host.h"
#include "plugin/sounds.h"
#include "slots.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// With no file, the output is compared with the input.
static double error_of(Ladspa *plugin, const char *ir, double gain) {
  enum { FRAMES = 6000 };
  TestAudio in = test_audio_noise(plugin->inputs, FRAMES, 48000, 1);
  TestAudio out = test_audio_silence(plugin->outputs, FRAMES, 48000);
  ladspa_play(plugin, &in, &out, 37);
  const double error =
      ir ? error_through(&out, &in, ir, gain, 0, FRAMES) : error_from(&out, &in, gain, 0, FRAMES);
  test_audio_free(&in);
  test_audio_free(&out);
  return error;
}

static double error_in_slot(Ladspa *plugin, float slot, const char *ir, double gain) {
  *ladspa_port(plugin, "slot") = slot;
  ladspa_activate(plugin);
  return error_of(plugin, ir, gain);
}

static void each_plugin_plays_pinfold_ir_from_its_first_frame(void **state) {
  (void)state;
  static const char *const labels[] = {"pinfold_mono", "pinfold_stereo", "pinfold_headphones"};
  for (unsigned i = 0; i < 3; i++) {
    const char *ir = write_ir("env.wav", 1u << (2 * i), 2000, i);
    setenv("PINFOLD_IR", ir, 1);
    Ladspa *plugin = ladspa_new(labels[i]);
    unsetenv("PINFOLD_IR");
    *ladspa_port(plugin, "latency") = *ladspa_port(plugin, "misses") = -1;
    assert_db_below(error_in_slot(plugin, 0, ir, 1), EXACT_DB);
    assert_true(*ladspa_port(plugin, "latency") == 0 && *ladspa_port(plugin, "misses") == 0);
    assert_int_equal(plugin->descriptor->UniqueID, 5260876 + (i ? i + 1 : 0));
    ladspa_free(plugin);
  }
}

static void slots_choose_files_and_shaping(void **state) {
  (void)state;
  const char *ir = write_ir("slot.wav", 2, 2000, 4);
  ladspa_write_slots("[1]\nir = ../../slot.wav\n[2]\nir = ../../slot.wav\ngain = -20 dB\n"
                     "[3]\nir = nowhere.wav\n");
  Ladspa *plugin = ladspa_new("pinfold_stereo");
  assert_db_below(error_in_slot(plugin, 0, NULL, 1), -200);
  assert_db_below(error_in_slot(plugin, 3, NULL, 0), -200);
  assert_db_below(error_in_slot(plugin, 2, ir, 0.1), EXACT_DB);
  assert_db_below(error_in_slot(plugin, 1, ir, 1), EXACT_DB);
  // What fails keeps the old sound.
  static const float failing[] = {3, 99, 1e30F, INFINITY, NAN};
  for (size_t i = 0; i < sizeof failing / sizeof failing[0]; i++)
    assert_db_below(error_in_slot(plugin, failing[i], ir, 1), EXACT_DB);
  *ladspa_port(plugin, "wet") = -20;
  *ladspa_port(plugin, "dry") = NAN;
  assert_db_below(error_in_slot(plugin, -5, NULL, 0.1), EXACT_DB);
  ladspa_free(plugin);

  plugin = ladspa_new("pinfold_stereo");
  assert_db_below(error_in_slot(plugin, 99, NULL, 0), -200);
  ladspa_free(plugin);
}

static void a_slot_that_is_set_after_activate_is_there_at_once(void **state) {
  (void)state;
  const char *ir = write_ir("late.wav", 1, 50000, 5);
  ladspa_write_slots("[7]\nir = ../../late.wav\n");
  Ladspa *plugin = ladspa_new("pinfold_mono");
  ladspa_activate(plugin);
  *ladspa_port(plugin, "slot") = 7;
  assert_db_below(error_of(plugin, ir, 1), EXACT_DB);
  ladspa_free(plugin);
}

/// PipeWire reads it once, before any call.
static void the_latency_is_there_after_activate(void **state) {
  (void)state;
  write_tap("tap.wav", 1);
  ladspa_write_slots("[1]\nir = ../../tap.wav\ntiming = pipelined\nblock = 256\n");
  Ladspa *plugin = ladspa_new("pinfold_mono");
  *ladspa_port(plugin, "slot") = 1;
  ladspa_activate(plugin);
  const size_t latency = (size_t)*ladspa_port(plugin, "latency");
  assert_in_range(latency, 256, 1023);
  TestAudio audio = test_audio_silence(1, 1024, 48000);
  audio.samples[0][0] = 1;
  ladspa_play(plugin, &audio, &audio, 256);
  assert_float_equal(audio.samples[0][latency], 1, 1e-6);
  test_audio_free(&audio);
  ladspa_free(plugin);
}

static void write_late_tap(const char *name, size_t frame, float gain) {
  TestAudio audio = test_audio_silence(1, 2 * frame + 1, 48000);
  audio.samples[0][frame] = gain;
  test_audio_write(&audio, test_scratch(name));
  test_audio_free(&audio);
}

static void a_slot_s_own_latency_is_reported_and_given_to_the_dry_signal(void **state) {
  (void)state;
  write_late_tap("linear.wav", 300, 0.5F);
  write_late_tap("sum.wav", 300, 1.5F);
  ladspa_write_slots("[1]\nir = ../../linear.wav\nlatency = peak\n");
  Ladspa *plugin = ladspa_new("pinfold_mono");
  *ladspa_port(plugin, "slot") = 1;
  *ladspa_port(plugin, "dry") = 0;
  ladspa_activate(plugin);
  assert_true(*ladspa_port(plugin, "latency") == 300);
  assert_db_below(error_of(plugin, test_scratch("sum.wav"), 1), EXACT_DB);
  ladspa_free(plugin);
}

static void slots_blend_layers_and_leave_none_behind(void **state) {
  (void)state;
  write_tap("half.wav", 0.5F);
  write_late_tap("near.wav", 20, 0.5F);
  write_late_tap("far.wav", 31, -0.25F);
  ladspa_write_slots(
      "[1]\nir = ../../half.wav\nblend-gain = -20\nblend = ../../half.wav\nblend-invert = on\n"
      "mix = 50\n"
      "[2]\nir = ../../half.wav\n"
      "[3]\nir = ../../far.wav\nblend = ../../near.wav\nblend-delay = auto\n");
  Ladspa *plugin = ladspa_new("pinfold_stereo");
  assert_db_below(error_in_slot(plugin, 1, NULL, 0.5 + 0.5 * (0.05 - 0.5)), EXACT_DB);
  assert_db_below(error_in_slot(plugin, 2, NULL, 0.5), EXACT_DB);
  assert_db_below(error_in_slot(plugin, 3, test_scratch("far.wav"), 3), -90);
  assert_db_below(error_in_slot(plugin, 0, NULL, 1), -200);
  ladspa_free(plugin);
}

static void after_a_strict_slot_nothing_but_a_filter_of_its_shape_sounds(void **state) {
  (void)state;
  const char *pair = write_ir("pair.wav", 2, 500, 1);
  write_tap("mono.wav", 1);
  ladspa_write_slots("[1]\nir = ../../pair.wav\nstrict = on\n[2]\nir = ../../mono.wav\n");
  Ladspa *plugin = ladspa_new("pinfold_stereo");
  *ladspa_port(plugin, "dry") = 0;
  assert_db_below(error_in_slot(plugin, 1, pair, 1), EXACT_DB);
  assert_db_below(error_in_slot(plugin, 2, pair, 1), EXACT_DB);
  assert_db_below(error_in_slot(plugin, 0, NULL, 0), -200);
  ladspa_free(plugin);
}

static void the_slot_file_reads_as_people_save_it(void **state) {
  (void)state;
  static const char *const texts[] = {
      "[2]\nir = a/Hall #2.wav\nir = /b.wav\nlayout = true-stereo\nfade-in = 1.5\nbackend = cpu\n",
      "\xef\xbb\xbf[ 02 ] The hall\r\n\r\n\tIR=a/Hall #2.wav # big\r\nir = '/b.wav'\r\n; note\r\n"
      "Layout = True-Stereo ; why not\r\nfade_in = 1.5 ms\r\nbackend = CPU",
      "A title\n[1]\nnonsense\n[2]\nir = \"a/Hall #2.wav\"\nir=/b.wav\nlayout=true-stereo\n"
      "fade-in=1.5\nbackend=cpu\n[3]\nir = c.wav\n",
      "[1]\rir = 1.wav\r[2]\rir = a/Hall #2.wav\r\rir = /b.wav\rlayout = true-stereo\r"
      "fade-in = 1.5\rbackend = cpu\r[3]\rir = c.wav\r",
      "  [2] a = b ; c\n  ir = a/Hall #2.wav\n    ir: /b.wav\n  # ir = x\n  layout = true-stereo\n"
      "  fade-in = 0.0015 s\n  backend = cpu\n  ir-rate = 0\n[3\nir = c.wav\n[2 ;]\nir = d.wav\n"};
  static Slot slot;
  PinfoldError why;
  for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
    assert_int_equal(slots_read(test_scratch_text("s.ini", texts[i]), 2, &slot, &why), 0);
    assert_int_equal(slot.options.file_count, 2);
    assert_string_equal(slot.files[0], test_scratch("a/Hall #2.wav"));
    assert_string_equal(slot.files[1], "/b.wav");
    assert_int_equal(slot.options.layout, PINFOLD_LAYOUT_TRUE_STEREO);
    assert_true(slot.options.shaping.fade_in_ms == 1.5F);
    assert_int_equal(slot.settings.backend, PINFOLD_BACKEND_CPU);
  }
  setenv("HOME", "/home/someone", 1);
  assert_int_equal(slots_read(test_scratch_text("s.ini", "[1]\nir=~/x.wav"), 1, &slot, &why), 0);
  assert_string_equal(slot.files[0], "/home/someone/x.wav");
}

static void any_file_name_is_read_whole(void **state) {
  (void)state;
  char long_name[3000];
  memset(long_name, 'x', sizeof long_name - 1);
  long_name[sizeof long_name - 1] = '\0';
  const char *const names[][2] = {{"a ;b.wav", "a ;b.wav"},
                                  {"'a ; b.wav' ; c", "a ; b.wav"},
                                  {"50:50=1.wav", "50:50=1.wav"},
                                  {"[a]\xff.wav", "[a]\xff.wav"},
                                  {"\" a \"", " a "},
                                  {long_name, long_name}};
  static Slot slot;
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
    char *text =
        test_format("# %s\n[1] %s\nir = %s\ngain = 3\n", long_name, long_name, names[i][0]);
    assert_int_equal(slots_read(test_scratch_text("s.ini", text), 1, &slot, NULL), 0);
    assert_string_equal(slot.files[0], test_scratch(names[i][1]));
    assert_true(slot.options.shaping.gain_db == 3);
    free(text);
  }
}

static void a_slot_takes_every_setting(void **state) {
  (void)state;
  static Slot slot;
  const char *path = test_scratch_text(
      "s.ini", "[1]\nir = a\ncompensate = 5\nir-rate = 44.1 kHz\nbackend = cufft\ntiming = hybrid\n"
               "precision = compact\nlate = drop\nblock = 1024\ndevice = 2\nslack = 0.25 "
               "s\ngpu_memory = 2G\n"
               "crossfade = 100\npose = 30,5\nbell2_gain = -3\nreverb-time = 2 s\n");
  assert_int_equal(slots_read(path, 1, &slot, NULL), 0);
  assert_true(slot.options.compensation == 5 && slot.options.ir_rate == 44100);
  assert_true(slot.options.motion->pose.yaw == 30 && slot.options.shaping.reverb_time_ms == 2000);
  assert_true(pinfold_live_get(&slot.blend.live, PINFOLD_LIVE_BAND(2, PINFOLD_BAND_GAIN)) == -3);
  const PinfoldSettings *got = &slot.settings;
  assert_true(got->backend == PINFOLD_BACKEND_CUFFT && got->timing == PINFOLD_TIMING_HYBRID);
  assert_int_equal(got->precision, PINFOLD_PRECISION_COMPACT);
  assert_true(got->late == PINFOLD_LATE_DROP && got->block == 1024 && got->device == 2);
  assert_true(got->slack_ms == 250 && got->gpu_memory == UINT64_C(2) << 30 && got->fade_ms == 100);
}

static void a_fault_in_the_slot_file_is_named(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"[2]\nir = a\n", "s.ini: there is no slot [1]"},
      {"[1]\ngain = 3\n", "s.ini: slot [1] has no line 'ir = FILE'"},
      {"[1]\nhall.wav\n", "s.ini:2: expected NAME = VALUE"},
      {"[1]\n\nloud = 1\n", "s.ini:3: there is no setting 'loud'"},
      {"[1]\nir = a\n[1]\nir = b\n", "s.ini:3: slot 1 is there twice"},
      {"[1]\nir=a\nir=b\nir=c\nir=d\nir=e\n", "s.ini:6: a slot takes 1 to 4 file names"},
      {"[1]\nir-rate = -1\n", "s.ini:2: '-1' is not a whole number"},
      {"[1]\r\r\n\r\nhall ;x\r", "s.ini:3: expected NAME = VALUE"},
      {"\xef\xbb\xbf[1]\nir = a\n[2]\n[1]\nir = b\n", "s.ini:4: slot 1 is there twice"},
      {"[1]\rir = a\rslack = 501\r", "s.ini:3: slack takes a number from 0 to 500 ms"},
      {"[1]\nir=a\nblend=b\nblend=c\nblend=d\nblend=e\n", "s.ini:6: there are at most 4 layers"},
      {"[1]\nir=a\nblend-delay=auto\n", "s.ini: slot [1]: blend-delay auto needs a second"},
      {"[1]\nblend-channel=left\n", "takes all, 1, 2,"},
      {"[1]\nthen=\n", "s.ini:2: the file name is empty"},
      {"[1]\ngain = much\n", "s.ini:2: "},
  };
  static Slot slot;
  PinfoldError why;
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    assert_int_not_equal(slots_read(test_scratch_text("s.ini", cases[i][0]), 1, &slot, &why), 0);
    if (!strstr(why.message, cases[i][1]))
      fail_msg("'%s' is not in '%s'", cases[i][1], why.message);
  }
  assert_int_equal(slots_read(test_scratch("none.ini"), 1, &slot, &why), PINFOLD_IO_ERROR);
  assert_int_equal(slots_read(scratch_folder("folder.ini"), 1, &slot, &why), PINFOLD_BAD_FILE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_plugin_plays_pinfold_ir_from_its_first_frame),
      cmocka_unit_test(slots_choose_files_and_shaping),
      cmocka_unit_test(a_slot_that_is_set_after_activate_is_there_at_once),
      cmocka_unit_test(the_latency_is_there_after_activate),
      cmocka_unit_test(a_slot_s_own_latency_is_reported_and_given_to_the_dry_signal),
      cmocka_unit_test(slots_blend_layers_and_leave_none_behind),
      cmocka_unit_test(after_a_strict_slot_nothing_but_a_filter_of_its_shape_sounds),
      cmocka_unit_test(the_slot_file_reads_as_people_save_it),
      cmocka_unit_test(any_file_name_is_read_whole),
      cmocka_unit_test(a_slot_takes_every_setting),
      cmocka_unit_test(a_fault_in_the_slot_file_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
