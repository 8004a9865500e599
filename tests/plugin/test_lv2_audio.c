// SPDX-License-Identifier: ISC
// What the LV2 plugins do to audio, however a host calls them.
#include "plugin/host.h"
#include "plugin/sounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void a_new_instance_passes_audio_through(void **state) {
  (void)state;
  for (int bare = 0; bare < 2; bare++) {
    Host *host = host_new((HostSetup){.bare = bare});
    *host_port(host, "gain") = 6;
    assert_int_equal(host_settle(host), NO_IR);
    assert_true(*host_port(host, "latency") == 0);
    assert_db_below(host_error(host, NULL, 1), -200);
    host_free(host);
  }
}

static void each_plugin_puts_each_path_in_its_place(void **state) {
  (void)state;
  static const struct {
    const char *uri;
    uint32_t channels;
  } cases[] = {{URN "mono", 1},     {URN "mono-to-stereo", 2}, {URN "stereo", 1},
               {URN "stereo", 2},   {URN "stereo", 4},         {URN "headphones", 16},
               {URN "matrix8", 64}, {URN "matrix16", 256},     {URN "matrix64", 64}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    Host *host = host_new((HostSetup){.uri = cases[i].uri});
    const char *ir = write_ir("paths.wav", cases[i].channels, 300, i);
    assert_int_equal(host_load(host, ir), READY);
    assert_db_below(host_error(host, ir, 1), host->inputs > 8 ? -105 : EXACT_DB);
    host_free(host);
  }
}

static void one_tap_keeps_its_level(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){0});
  assert_int_equal(host_load(host, write_tap("quarter.wav", 0.25F)), READY);
  assert_db_below(host_error(host, NULL, 0.25), EXACT_DB);
  host_free(host);
}

static void calls_of_any_length_work_in_place(void **state) {
  (void)state;
  enum { FRAMES = 120000 };
  static const size_t lengths[] = {256, 64, 1024, 1152, 1, 0, 16, 32, 48, 96, 37, 8192};
  const char *ir = write_ir("long.wav", 4, 48000, 1);
  Host *host = host_new((HostSetup){0});
  assert_int_equal(host_load(host, ir), READY);
  TestAudio in = test_audio_noise(2, FRAMES, HOST_RATE, 2);
  TestAudio both = test_audio_noise(2, FRAMES, HOST_RATE, 2);
  TestRandom random = {3};
  size_t at = 0;
  // Runs of one length make the plugin change its plan; then every call is different.
  for (size_t i = 0; i < 4; at += 20 * lengths[i++])
    host_play(host, &both, &both, at, at + 20 * lengths[i], lengths[i]);
  while (at < FRAMES) {
    const size_t length = lengths[test_random_between(&random, 0, 11)];
    host_run(host, &both, &both, at, length < FRAMES - at ? length : FRAMES - at);
    at += length;
  }
  assert_db_below(error_through(&both, &in, ir, 1, 0, FRAMES), EXACT_DB);
  test_audio_free(&in);
  test_audio_free(&both);
  host_free(host);
}

static void every_port_may_be_one_buffer(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){0});
  assert_int_equal(host_load(host, write_tap("half.wav", 0.5F)), READY);
  TestAudio one = steady(1, 1024, 0.5F);
  TestAudio all = {2, HOST_RATE, 1024, (float *[]){one.samples[0], one.samples[0]}};
  host_run(host, &all, &all, 0, 1024);
  for (size_t i = 0; i < 1024; i++)
    assert_float_equal(one.samples[0][i], 0.25F, 1e-6F);
  test_audio_free(&one);
  host_free(host);
}

static void a_period_change_during_a_load_is_harmless(void **state) {
  (void)state;
  enum { FRAMES = 32768 };
  const char *ir = write_ir("period.wav", 2, 9000, 4);
  Host *host = host_new((HostSetup){0});
  assert_int_equal(host_load(host, ir), READY);
  TestAudio in = test_audio_noise(2, FRAMES, HOST_RATE, 5);
  TestAudio out = test_audio_silence(2, FRAMES, HOST_RATE);
  host_play(host, &in, &out, 0, FRAMES / 4, 64);
  for (size_t part = 1; part < 4; part++) {
    host_set(host, URN "ir", ir);
    host_play(host, &in, &out, part * FRAMES / 4, (part + 1) * FRAMES / 4, part % 2 ? 48 : 256);
    assert_int_equal(host_settle(host), READY);
  }
  assert_db_below(error_through(&out, &in, ir, 1, 0, FRAMES), EXACT_DB);
  test_audio_free(&in);
  test_audio_free(&out);
  host_free(host);
}

typedef struct {
  const char *symbol; ///< NULL: `file` is named instead.
  const char *file;
  float value;
  float gain; ///< What the plugin's gain becomes.
} Change;

/// A steady input shows each change as a line, and a click as a step.
static void every_change_glides(void **state) {
  (void)state;
  enum { PART = 9600 };
  const Change changes[] = {
      {"wet", NULL, 0, 1},
      {NULL, write_tap("plus.wav", 1), 0, 1},
      {NULL, write_tap("minus.wav", -1), 0, -1},
      {"wet", NULL, -20, -0.1F},
      {"dry", NULL, 0, 0.9F},
      {"gain", NULL, 20, 0},
      {"enabled", NULL, 0, 1},
      {"enabled", NULL, 1, 0},
      {"dry", NULL, -60, -1},
      {NULL, "", 0, 0.1F},
  };
  const size_t count = sizeof changes / sizeof changes[0];
  Host *host = host_new((HostSetup){.uri = URN "mono", .worker = WORKER_INLINE});
  TestAudio in = steady(1, count * PART, 1);
  TestAudio out = test_audio_silence(1, count * PART, HOST_RATE);
  for (size_t i = 0; i < count; i++) {
    if (changes[i].symbol)
      *host_port(host, changes[i].symbol) = changes[i].value;
    else
      host_set(host, URN "ir", changes[i].file);
    host_play(host, &in, &out, i * PART, (i + 1) * PART, 64);
    assert_float_equal(out.samples[0][(i + 1) * PART - 1], changes[i].gain, 1e-5F);
  }
  assert_true(largest_step(&out) < 2.5F / 960);
  test_audio_free(&in);
  test_audio_free(&out);
  host_free(host);
}

static void shaping_and_layout_follow_their_controls(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){0});
  const char *ir = write_ir("shaped.wav", 2, 500, 6);
  *host_port(host, "gain") = -6;
  assert_int_equal(host_load(host, ir), READY);
  assert_db_below(host_error(host, ir, pow(10, -6.0 / 20)), EXACT_DB);

  *host_port(host, "layout") = 5;
  *host_port(host, "gain") = 0;
  assert_int_equal(host_settle(host), FAILED);
  assert_db_below(host_error(host, ir, 1), EXACT_DB);
  *host_port(host, "layout") = 1;
  assert_int_equal(host_settle(host), READY);

  *host_port(host, "predelay") = 1;
  assert_int_equal(host_load(host, write_tap("one.wav", 1)), READY);
  TestAudio audio = steady(2, 64, 1);
  host_restart(host);
  host_run(host, &audio, &audio, 0, 64);
  assert_float_equal(audio.samples[1][47], 0, 1e-6F);
  assert_float_equal(audio.samples[1][48], 1, 1e-6F);
  test_audio_free(&audio);
  host_free(host);
}

static void onset_starts_at_the_direct_sound(void **state) {
  (void)state;
  TestAudio ir = steady(1, 2000, 0.01F);
  ir.samples[0][1000] = 1;
  test_audio_write(&ir, test_scratch("measured.wav"));
  Host *host = host_new((HostSetup){.uri = URN "mono"});
  *host_port(host, "onset") = 1;
  assert_int_equal(host_load(host, test_scratch("measured.wav")), READY);
  TestAudio audio = test_audio_silence(1, 64, HOST_RATE);
  audio.samples[0][0] = 1;
  host_run(host, &audio, &audio, 0, 64);
  assert_float_equal(audio.samples[0][48], 1, 1e-6F);
  test_audio_free(&audio);
  test_audio_free(&ir);
  host_free(host);
}

static void activating_forgets_the_tail(void **state) {
  (void)state;
  const char *files[] = {write_ir("a.wav", 2, 3000, 7), write_ir("b.wav", 2, 5000, 8)};
  Host *host = host_new((HostSetup){0});
  TestAudio noise = test_audio_noise(2, 128, HOST_RATE, 9);
  TestAudio silence = test_audio_silence(2, 128, HOST_RATE);
  TestAudio out = test_audio_silence(2, 128, HOST_RATE);
  for (unsigned cycle = 0; cycle < 1000; cycle++) {
    if (cycle % 7 == 0)
      host_set(host, URN "ir", files[cycle % 2]);
    host_run(host, &noise, &out, 0, 128);
    host_restart(host);
    host_run(host, &silence, &out, 0, 128);
    assert_true(out.samples[0][0] == 0 && largest_step(&out) == 0);
  }
  assert_int_equal(host_settle(host), READY);
  assert_db_below(host_error(host, files[994 % 2], 1), EXACT_DB);
  test_audio_free(&noise);
  test_audio_free(&silence);
  test_audio_free(&out);
  host_free(host);
}

static void the_environment_names_the_first_ir(void **state) {
  (void)state;
  const char *ir = write_ir("first.wav", 4, 6000, 10);
  setenv("PINFOLD_IR", ir, 1);
  Host *bare = host_new((HostSetup){.bare = true});
  Host *full = host_new((HostSetup){.worker = WORKER_MANUAL});
  setenv("PINFOLD_IR", test_scratch("gone.wav"), 1);
  Host *missing = host_new((HostSetup){0});
  unsetenv("PINFOLD_IR");

  // With no worker, even shaping is there from the first frame.
  *host_port(bare, "gain") = -20;
  assert_db_below(host_error(bare, ir, 0.1), EXACT_DB);
  assert_db_below(host_error(full, ir, 1), EXACT_DB);
  assert_db_below(host_error(missing, NULL, 0), -200);
  assert_int_equal(host_settle(missing), FAILED);
  assert_int_equal(missing->log_lines, 1);
  host_free(bare);
  host_free(full);
  host_free(missing);
}

static void an_export_waits_for_a_load(void **state) {
  (void)state;
  const char *ir = write_ir("export.wav", 4, 100000, 11);
  for (WorkerKind worker = WORKER_THREAD; worker <= WORKER_NONE; worker++) {
    Host *host = host_new((HostSetup){.worker = worker});
    *host_port(host, "freewheel") = 1;
    host_set(host, URN "ir", ir);
    assert_db_below(host_error(host, ir, 1), EXACT_DB);
    host_free(host);
  }
}

static void a_live_start_is_silent_until_the_ir_is_there(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){.worker = WORKER_MANUAL});
  host_set(host, URN "ir", write_tap("late.wav", 0.5F));
  assert_db_below(host_error(host, NULL, 0), -200);
  assert_true(*host_port(host, "status") == LOADING);
  assert_int_equal(host_settle(host), READY);
  assert_db_below(host_error(host, NULL, 0.5), EXACT_DB);
  host_free(host);
}

static void a_missing_gpu_is_reported(void **state) {
  (void)state;
  const char *ir = write_ir("gpu.wav", 2, 2000, 12);
  setenv("PINFOLD_GPU_MODULE", test_scratch("no-module.so"), 1);
  Host *host = host_new((HostSetup){0});
  *host_port(host, "use_backend") = 2;
  assert_int_equal(host_load(host, ir), FALLBACK);
  assert_true(*host_port(host, "backend") == 0);
  assert_non_null(strstr(host_heard(host, URN "plan"), "no GPU"));
  assert_int_equal(host->log_lines, 1);
  assert_db_below(host_error(host, ir, 1), EXACT_DB);
  host_free(host);
  unsetenv("PINFOLD_GPU_MODULE");
}

static void latency_is_true_for_wet_and_bypass(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){.uri = URN "mono"});
  *host_port(host, "timing") = 3;
  host_load(host, write_tap("delayed.wav", 0.5F));
  const size_t latency = (size_t)*host_port(host, "latency");
  assert_in_range(latency, 1, 4000);
  for (int enabled = 1; enabled >= 0; enabled--) {
    TestAudio audio = steady(1, 4096, 1);
    *host_port(host, "enabled") = (float)enabled;
    host_restart(host);
    host_play(host, &audio, &audio, 0, 4096, 64);
    assert_float_equal(audio.samples[0][latency - 1], 0, 1e-6F);
    assert_float_equal(audio.samples[0][latency], enabled ? 0.5F : 1, 1e-6F);
    test_audio_free(&audio);
  }
  host_free(host);
}

static void precision_is_a_control(void **state) {
  (void)state;
  enum { TAPS = 48000 };
  Host *host = host_new((HostSetup){.uri = URN "mono"});
  const char *path = write_ir("long.wav", 1, TAPS, 5);
  assert_int_equal(host_load(host, path), READY);
  // The end of an impulse's response comes from the late partitions alone.
  TestAudio in = steady(1, TAPS, 0), out = steady(1, TAPS, 0);
  in.samples[0][0] = 1;
  double errors[3];
  for (int precision = 2; precision >= 0; precision--) {
    *host_port(host, "precision") = (float)precision;
    assert_int_equal(host_settle(host), READY);
    host_restart(host);
    host_play(host, &in, &out, 0, TAPS, 64);
    errors[precision] = error_through(&out, &in, path, 1, TAPS * 3 / 4, TAPS);
  }
  assert_true(errors[2] <= -80 && errors[2] > EXACT_DB);
  assert_true(errors[1] <= EXACT_DB && errors[0] <= EXACT_DB);
  test_audio_free(&in);
  test_audio_free(&out);
  host_free(host);
}

static void meters_show_levels_and_clipping(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){0});
  assert_int_equal(host_load(host, write_tap("loud.wav", 20)), READY);
  TestAudio in = steady(2, 4800, 0.1F);
  TestAudio out = test_audio_silence(2, 64000, HOST_RATE);
  host_play(host, &in, &out, 0, 4800, 64);
  assert_float_equal(*host_port(host, "level_in"), -20, 0.01F);
  assert_float_equal(*host_port(host, "level_out"), 6.02F, 0.01F);
  assert_true(*host_port(host, "clipping") == 1 && *host_port(host, "misses") == 0);
  assert_true(*host_port(host, "call_time") > 0 && *host_port(host, "load") > 0);
  test_audio_free(&out);
  out = test_audio_silence(2, 64000, HOST_RATE);
  host_play(host, &out, &out, 0, 64000, 64);
  assert_true(*host_port(host, "clipping") == 0 && *host_port(host, "level_out") == -60);
  test_audio_free(&in);
  test_audio_free(&out);
  host_free(host);
}

static void controls_may_be_moved_or_left_unconnected(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){0});
  float *wet = host_port(host, "wet"), *status = host_port(host, "status");
  float moved_wet = -20, moved_status = -1;
  assert_int_equal(host_load(host, write_tap("unit.wav", 1)), READY);
  const uint32_t wet_index = (uint32_t)(wet - host->values);
  const uint32_t status_index = (uint32_t)(status - host->values);
  lilv_instance_connect_port(host->instance, wet_index, &moved_wet);
  lilv_instance_connect_port(host->instance, status_index, &moved_status);
  TestAudio in = steady(2, 9600, 1), out = steady(2, 9600, 0);
  host_play(host, &in, &out, 0, in.frames, 64);
  assert_float_equal(out.samples[0][in.frames - 1], 0.1F, 1e-4F);
  assert_true(moved_status == READY);

  // An output is written in every call, and a control that is taken away keeps its value.
  moved_status = -1;
  lilv_instance_connect_port(host->instance, wet_index, NULL);
  host_run(host, &in, &out, 0, 64);
  assert_true(moved_status == READY);
  moved_wet = 0;
  moved_status = -1;
  lilv_instance_connect_port(host->instance, status_index, NULL);
  host_play(host, &in, &out, 0, in.frames, 64);
  assert_float_equal(out.samples[0][in.frames - 1], 0.1F, 1e-4F);
  assert_true(moved_status == -1);
  test_audio_free(&in);
  test_audio_free(&out);
  host_free(host);
}

static void instances_read_their_meters_in_different_calls(void **state) {
  (void)state;
  enum { INSTANCES = 8, BLOCK = 64, CALLS = HOST_RATE / 25 / BLOCK };
  TestAudio audio = test_audio_silence(2, BLOCK, HOST_RATE);
  bool taken[CALLS] = {false};
  Host *hosts[INSTANCES];
  for (int n = 0; n < INSTANCES; n++) {
    Host *host = hosts[n] = host_new((HostSetup){0});
    int call = 0;
    for (; call < CALLS; call++) {
      host_run(host, &audio, &audio, 0, BLOCK);
      if (*host_port(host, "call_time") > 0)
        break;
    }
    assert_true(call < CALLS && !taken[call]);
    taken[call] = true;
  }
  for (int n = 0; n < INSTANCES; n++)
    host_free(hosts[n]);
  test_audio_free(&audio);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_new_instance_passes_audio_through),
      cmocka_unit_test(each_plugin_puts_each_path_in_its_place),
      cmocka_unit_test(one_tap_keeps_its_level),
      cmocka_unit_test(calls_of_any_length_work_in_place),
      cmocka_unit_test(every_port_may_be_one_buffer),
      cmocka_unit_test(a_period_change_during_a_load_is_harmless),
      cmocka_unit_test(every_change_glides),
      cmocka_unit_test(shaping_and_layout_follow_their_controls),
      cmocka_unit_test(onset_starts_at_the_direct_sound),
      cmocka_unit_test(activating_forgets_the_tail),
      cmocka_unit_test(the_environment_names_the_first_ir),
      cmocka_unit_test(an_export_waits_for_a_load),
      cmocka_unit_test(a_live_start_is_silent_until_the_ir_is_there),
      cmocka_unit_test(a_missing_gpu_is_reported),
      cmocka_unit_test(latency_is_true_for_wet_and_bypass),
      cmocka_unit_test(precision_is_a_control),
      cmocka_unit_test(meters_show_levels_and_clipping),
      cmocka_unit_test(controls_may_be_moved_or_left_unconnected),
      cmocka_unit_test(instances_read_their_meters_in_different_calls),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
