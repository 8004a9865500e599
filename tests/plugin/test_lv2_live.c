// SPDX-License-Identifier: ISC
// The LV2 ports for layers, tone, tempo, latency and listening, and what automation costs.
#include "base/numbers.h"
#include "plugin/host.h"
#include "plugin/sounds.h"

#include <pinfold/pinfold.h>

#include <math.h>
#include <string.h>

enum { BLOCK = 256 };

/// What a restarted plugin gives for an impulse on each input.
static TestAudio response(Host *host, size_t frames) {
  TestAudio in = test_audio_silence(host->inputs, frames, HOST_RATE);
  TestAudio out = test_audio_silence(host->outputs, frames, HOST_RATE);
  for (uint32_t i = 0; i < host->inputs; i++)
    in.samples[i][0] = 1;
  host_settle(host);
  host_restart(host);
  host_play(host, &in, &out, 0, frames, BLOCK);
  test_audio_free(&in);
  return out;
}

/// The response is that one tap, on the first output.
static void expect_tap(Host *host, size_t frame, float gain) {
  TestAudio out = response(host, frame + 1000);
  for (size_t i = 0; i < out.frames; i++)
    assert_float_equal(out.samples[0][i], (i == frame ? gain : 0), 1e-5);
  test_audio_free(&out);
}

static void layers_add_up_and_go_one_by_one(void **state) {
  (void)state;
  static const char *const plugins[] = {URN "mono", URN "mono-to-stereo", URN "stereo"};
  for (size_t p = 0; p < COUNT_OF(plugins); p++) {
    Host *host = host_new((HostSetup){.uri = plugins[p]});
    const char *third = write_tap("3.wav", 0.25F);
    host_set(host, URN "layer3", third);
    expect_tap(host, 0, 0.25F);
    assert_string_equal(host_heard(host, URN "layer3"), third);
    assert_string_equal(host_heard(host, URN "origin3"), third);
    assert_int_equal(host->state_changes, 1);
    host_set(host, URN "layer2", write_tap("2.wav", 0.5F));
    host_set(host, URN "layer4", write_tap("4.wav", 0.125F));
    host_set(host, URN "ir", write_tap("1.wav", 1));
    expect_tap(host, 0, 1.875F);
    *host_port(host, "layer2_invert") = *host_port(host, "layer4_mute") = 1;
    *host_port(host, "layer1_gain") = -20;
    expect_tap(host, 0, 0.1F - 0.5F + 0.25F);
    *host_port(host, "layer3_solo") = 1;
    *host_port(host, "layer3_delay") = 1;
    expect_tap(host, 48, 0.25F);
    *host_port(host, "layer3_solo") = 0;
    host_set(host, URN "layer3", "");
    expect_tap(host, 0, 0.1F - 0.5F);
    assert_string_equal(host_heard(host, URN "layer3"), "");
    host_free(host);
  }
}

static void a_matrix_has_no_layers(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){.uri = URN "matrix8"});
  host_set(host, URN "layer2", write_tap("half.wav", 0.5F));
  host_get(host, NULL);
  assert_int_equal(host_settle(host), NO_IR);
  assert_null(host_heard(host, URN "layer2"));
  host_free(host);
}

/// That is what the editor draws and exports.
static void the_ports_sound_as_the_library_s_blend(void **state) {
  (void)state;
  enum { FRAMES = 30000 };
  const char *files[] = {write_ir("a.wav", 2, 12000, 1), write_ir("b.wav", 2, 900, 2)};
  Host *host = host_new((HostSetup){.uri = URN "mono-to-stereo"});
  host_set(host, URN "ir", files[0]);
  host_set(host, URN "layer2", files[1]);
  const PinfoldShaping shaping = {.normalise = PINFOLD_NORMALISE_LOUDNESS,
                                  .reverb_time_ms = 300,
                                  .low_cut_hz = 200,
                                  .width_percent = -30};
  *host_port(host, "normalise") = 2;
  *host_port(host, "level_by") = 1;
  *host_port(host, "reverb_time") = 300;
  *host_port(host, "low_cut") = 200;
  *host_port(host, "width") = -30;
  PinfoldLive live = {0};
  static const struct {
    PinfoldLiveId id;
    float value;
  } settings[] = {{PINFOLD_LIVE_BAND(0, PINFOLD_BAND_GAIN), 4},
                  {PINFOLD_LIVE_BAND(2, PINFOLD_BAND_HZ), 1500},
                  {PINFOLD_LIVE_BAND(2, PINFOLD_BAND_GAIN), -9},
                  {PINFOLD_LIVE_BAND(2, PINFOLD_BAND_Q), 3},
                  {PINFOLD_LIVE_BAND(4, PINFOLD_BAND_GAIN), -5},
                  {PINFOLD_LIVE_LAYER(1, PINFOLD_LAYER_PAN), 40},
                  {PINFOLD_LIVE_LAYER(1, PINFOLD_LAYER_DELAY), 0.11F}};
  for (size_t s = 0; s < COUNT_OF(settings); s++) {
    pinfold_live_set(&live, settings[s].id, settings[s].value);
    *host_port(host, pinfold_live_info(settings[s].id)->parameter.symbol) = settings[s].value;
  }
  PinfoldIr *irs[2];
  PinfoldFilter *layers[PINFOLD_LAYERS] = {NULL}, *blend;
  for (size_t l = 0; l < 2; l++) {
    const PinfoldIrOptions options = {.files = &files[l], .file_count = 1, .inputs = 1};
    assert_int_equal(pinfold_ir_load(&options, &irs[l], NULL), PINFOLD_OK);
    layers[l] = irs[l]->filter;
  }
  assert_int_equal(pinfold_blend(layers, &shaping, &live, &blend, NULL), PINFOLD_OK);
  TestAudio out = response(host, FRAMES), taps = test_audio_silence(2, FRAMES, HOST_RATE);
  for (uint32_t o = 0; o < 2; o++)
    assert_int_equal(pinfold_filter_read(blend, 0, o, 0, FRAMES, taps.samples[o], NULL), 0);
  assert_db_below(error_from(&out, &taps, 1, 0, FRAMES), -90);
  test_audio_free(&taps);
  test_audio_free(&out);
  pinfold_filter_unref(blend);
  pinfold_ir_free(irs[0]);
  pinfold_ir_free(irs[1]);
  host_free(host);
}

static void a_layer_takes_one_channel_of_its_file(void **state) {
  (void)state;
  TestAudio microphones = test_audio_silence(3, 1, HOST_RATE);
  microphones.samples[0][0] = 1;
  microphones.samples[2][0] = 0.25F;
  test_audio_write(&microphones, test_scratch("microphones.wav"));
  Host *host = host_new((HostSetup){.uri = URN "mono"});
  *host_port(host, "layer2_channel") = 3;
  host_set(host, URN "layer2", test_scratch("microphones.wav"));
  expect_tap(host, 0, 0.25F);
  *host_port(host, "layer2_channel") = 1;
  expect_tap(host, 0, 1);
  test_audio_free(&microphones);
  host_free(host);
}

static void mix_goes_from_dry_to_wet(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){0});
  host_load(host, write_tap("half.wav", 0.5F));
  *host_port(host, "mix") = 0;
  expect_tap(host, 0, 1);
  *host_port(host, "mix") = 25;
  expect_tap(host, 0, 0.75F + 0.25F * 0.5F);
  host_free(host);
}

static void predelay_follows_the_tempo(void **state) {
  (void)state;
  enum { SIXTEENTH = 7, DOTTED_EIGHTH = 12 };
  Host *host = host_new((HostSetup){0});
  host_load(host, write_tap("half.wav", 0.5F));
  *host_port(host, "predelay") = 1;
  *host_port(host, "predelay_note") = SIXTEENTH;
  expect_tap(host, 6000, 0.5F); // 120, where the host gives none.
  assert_true(*host_port(host, "tempo") == 0);
  host_set_tempo(host, 75);
  expect_tap(host, 9600, 0.5F);
  *host_port(host, "predelay_note") = DOTTED_EIGHTH;
  static const float senseless[] = {0, -90, NAN, INFINITY};
  for (size_t s = 0; s < COUNT_OF(senseless); s++)
    host_set_tempo(host, senseless[s]);
  expect_tap(host, 28800, 0.5F);
  assert_true(*host_port(host, "tempo") == 75);
  *host_port(host, "predelay_note") = 0;
  expect_tap(host, 48, 0.5F);
  host_free(host);
}

static void the_filter_s_latency_is_reported_and_given_to_the_dry_signal(void **state) {
  (void)state;
  TestAudio late = test_audio_silence(1, 1401, HOST_RATE);
  late.samples[0][700] = 0.5F;
  test_audio_write(&late, test_scratch("late.wav"));
  Host *host = host_new((HostSetup){0});
  host_load(host, test_scratch("late.wav"));
  *host_port(host, "peak_latency") = 1;
  *host_port(host, "dry") = 0;
  expect_tap(host, 700, 1.5F);
  assert_true(*host_port(host, "latency") == 700);
  *host_port(host, "peak_latency") = *host_port(host, "enabled") = 0;
  *host_port(host, "filter_latency") = 300;
  expect_tap(host, 300, 1);
  assert_true(*host_port(host, "latency") == 300);
  test_audio_free(&late);
  host_free(host);
}

static void strict_lets_nothing_but_the_filter_through(void **state) {
  (void)state;
  const char *pair = write_ir("pair.wav", 2, 500, 1);
  Host *host = host_new((HostSetup){0});
  *host_port(host, "strict") = 1;
  expect_tap(host, 0, 0);
  assert_int_equal(host_load(host, pair), READY);
  *host_port(host, "enabled") = *host_port(host, "dry") = 0;
  assert_int_equal(host_load(host, write_tap("mono.wav", 1)), FAILED);
  assert_db_below(host_error(host, pair, 1), EXACT_DB);
  *host_port(host, "strict") = 0;
  expect_tap(host, 0, 1);
  host_free(host);
}

/// What a press of Listen gives over silence, which must stay silence.
static TestAudio listen_to(Host *host, float sound) {
  enum { FRAMES = 2 * HOST_RATE };
  TestAudio in = test_audio_silence(host->inputs, FRAMES, HOST_RATE);
  TestAudio out = test_audio_silence(host->outputs, FRAMES, HOST_RATE);
  *host_port(host, "listen") = 0;
  *host_port(host, "listen_sound") = sound;
  host_settle(host);
  host_restart(host);
  *host_port(host, "listen") = 1;
  host_play(host, &in, &out, 0, FRAMES, BLOCK);
  assert_true(largest_step(&in) == 0);
  test_audio_free(&in);
  return out;
}

static void listen_plays_a_short_sound_through_the_filter(void **state) {
  (void)state;
  enum { AUTO, DRUM, CHORD, CLICK };
  Host *host = host_new((HostSetup){0});
  TestAudio sounds[CLICK + 1];
  for (unsigned s = DRUM; s <= CLICK; s++) {
    sounds[s] = listen_to(host, (float)s);
    float peak = 0;
    for (size_t i = 0; i < sounds[s].frames; i++) {
      peak = fmaxf(peak, fabsf(sounds[s].samples[1][i]));
      assert_true(i < 60000 || sounds[s].samples[1][i] == 0);
    }
    assert_true(peak > 0.1F && peak <= 0.5F);
  }
  for (unsigned s = DRUM; s <= CHORD; s++) {
    const char *ir = write_ir("heard.wav", 4, s == DRUM ? 40000 : 2000, s);
    assert_int_equal(host_load(host, ir), READY);
    TestAudio out = listen_to(host, AUTO);
    assert_db_below(error_through(&out, &sounds[s], ir, 1, 0, out.frames), EXACT_DB);
    test_audio_free(&out);
  }
  *host_port(host, "freewheel") = 1;
  TestAudio export = listen_to(host, DRUM);
  assert_true(largest_step(&export) == 0);
  test_audio_free(&export);
  for (unsigned s = DRUM; s <= CLICK; s++)
    test_audio_free(&sounds[s]);
  host_free(host);
}

typedef struct {
  const char *symbol;
  float from, to;
} Ramp;

enum { EXPORT_FRAMES = 2 * HOST_RATE };

/// An export of noise. `rebuilds` counts the filters that were made, as each names its file anew.
static TestAudio export_with(Host *host, const Ramp *ramp, unsigned *rebuilds) {
  TestAudio audio = test_audio_noise(2, EXPORT_FRAMES, HOST_RATE, 1);
  *host_port(host, ramp->symbol) = ramp->from;
  *host_port(host, "freewheel") = 1;
  host_settle(host);
  host_restart(host);
  *rebuilds = 0;
  for (size_t at = 0; at < EXPORT_FRAMES; at += BLOCK) {
    host_forget(host);
    *host_port(host, ramp->symbol) =
        ramp->from + (ramp->to - ramp->from) * (float)at / EXPORT_FRAMES;
    host_run(host, &audio, &audio, at, BLOCK);
    *rebuilds += at && host_heard(host, URN "ir");
  }
  return audio;
}

static void ramps_on_live_controls_make_no_filter(void **state) {
  (void)state;
  static const Ramp ramps[] = {{"gain", -20, 0},        {"predelay", 0, 400}, {"low_cut", 20, 900},
                               {"high_cut", 9000, 500}, {"width", -100, 100}, {"bell2_gain", -9, 9},
                               {"layer1_delay", 0, 2},  {"mix", 0, 100}};
  const char *ir = write_ir("live.wav", 4, 3000, 1);
  for (int normalise = 0; normalise <= 4; normalise++) {
    Host *host = host_new((HostSetup){.worker = WORKER_INLINE});
    *host_port(host, normalise > 2 ? "level_by" : "normalise") =
        (float)(normalise > 2 ? normalise - 2 : normalise);
    assert_int_equal(host_load(host, ir), READY);
    for (size_t r = 0; r < COUNT_OF(ramps); r++) {
      unsigned rebuilds;
      TestAudio out = export_with(host, &ramps[r], &rebuilds);
      if (rebuilds)
        fail_msg("%s made %u filters with normalising %d", ramps[r].symbol, rebuilds, normalise);
      test_audio_free(&out);
    }
    host_free(host);
  }
}

static void each_export_of_a_ramp_is_the_same(void **state) {
  (void)state;
  static const Ramp ramps[] = {
      {"length", 50, 300}, {"reverb_time", 600, 200}, {"high_cut", 9000, 500}};
  static const WorkerKind workers[] = {WORKER_INLINE, WORKER_THREAD, WORKER_NONE};
  const char *ir = write_ir("remade.wav", 2, 12000, 1);
  for (size_t r = 0; r < COUNT_OF(ramps); r++) {
    TestAudio first = {0};
    for (size_t w = 0; w < COUNT_OF(workers); w++) {
      Host *host = host_new((HostSetup){.worker = workers[w]});
      *host_port(host, "normalise") = 1;
      assert_int_equal(host_load(host, ir), READY);
      // What was played before must not count.
      for (size_t earlier = 0; earlier < 7 * w; earlier++) {
        *host_port(host, ramps[r].symbol) = ramps[r].to + (float)earlier;
        host_error(host, NULL, 1);
      }
      unsigned rebuilds;
      TestAudio out = export_with(host, &ramps[r], &rebuilds);
      assert_in_range(rebuilds, r < 2 ? 4 : 0, 9);
      if (w) {
        assert_db_below(error_from(&out, &first, 1, 0, EXPORT_FRAMES), EXACT_DB);
        test_audio_free(&out);
      } else {
        first = out;
      }
      host_free(host);
    }
    test_audio_free(&first);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(layers_add_up_and_go_one_by_one),
      cmocka_unit_test(a_matrix_has_no_layers),
      cmocka_unit_test(the_ports_sound_as_the_library_s_blend),
      cmocka_unit_test(a_layer_takes_one_channel_of_its_file),
      cmocka_unit_test(mix_goes_from_dry_to_wet),
      cmocka_unit_test(predelay_follows_the_tempo),
      cmocka_unit_test(the_filter_s_latency_is_reported_and_given_to_the_dry_signal),
      cmocka_unit_test(strict_lets_nothing_but_the_filter_through),
      cmocka_unit_test(listen_plays_a_short_sound_through_the_filter),
      cmocka_unit_test(ramps_on_live_controls_make_no_filter),
      cmocka_unit_test(each_export_of_a_ramp_is_the_same),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
