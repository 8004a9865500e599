// SPDX-License-Identifier: ISC
// CamillaDSP's configurations.
#include "circuits.h"

static const char *save_config(char *text) {
  const char *path = test_scratch_text("config.yml", text);
  free(text);
  return path;
}

/// One channel at 48 kHz, with the filter on line 3.
static const char *one_filter(const char *type, const char *parameters) {
  return save_config(test_format("devices: {samplerate: 48000, capture: {channels: 1}}\n"
                                 "filters:\n  mine: {type: %s, parameters: {%s}}\n"
                                 "pipeline: [{type: Filter, names: [mine]}]\n",
                                 type, parameters));
}

static void filters_are_those_of_camilladsp(void **state) {
  (void)state;
  // Taps 0, 1, 4 and 20, as CamillaDSP 4.1.3 gives them.
  static const struct {
    const char *type, *parameters;
    double taps[4];
  } cases[] = {
      {"Biquad",
       "type: Lowpass, freq: 900, q: 1.3",
       {0.003315872, 0.01293268, 0.04461307, 0.04247547}},
      {"Biquad",
       "type: Highpass, freq: 900, q: 1.3",
       {0.9534327, -0.09512051, -0.0999745, -0.009134239}},
      {"Biquad",
       "type: Peaking, freq: 900, gain: -7, q: 2",
       {0.9766975, -0.0443329, -0.03009995, 0.01829224}},
      {"Biquad",
       "type: Peaking, freq: 9000, gain: 5, bandwidth: 0.7",
       {1.139172, 0.08747037, 0.007623568, -0.0004759493}},
      {"Biquad",
       "type: Lowshelf, freq: 900, gain: 6, q: 0.9",
       {1.023823, 0.04957395, 0.05733752, 0.02810566}},
      {"Biquad",
       "type: Lowshelf, freq: 900, gain: -9, slope: 7",
       {0.9456381, -0.1004272, -0.06037908, -0.001875694}},
      {"Biquad",
       "type: LowshelfFO, freq: 900, gain: 8",
       {1.054238, 0.1045852, 0.08365001, 0.02541622}},
      {"Biquad",
       "type: Highshelf, freq: 900, gain: 6, q: 0.9",
       {1.948836, -0.09436347, -0.09437863, -0.003294873}},
      {"Biquad",
       "type: Highshelf, freq: 900, gain: -9, slope: 7",
       {0.3752106, 0.03984752, 0.03422331, 0.01207047}},
      {"Biquad",
       "type: HighshelfFO, freq: 900, gain: 8",
       {2.382655, -0.23637, -0.134688, -0.00670794}},
      {"Biquad", "type: Notch, freq: 900, q: 3", {0.9807868, -0.03742685, -0.02967048, 0.02135314}},
      {"Biquad",
       "type: Notch, freq: 5000, bandwidth: 0.5",
       {0.8976071, -0.145832, 0.1357128, -0.0207288}},
      {"Biquad",
       "type: Bandpass, freq: 900, q: 3",
       {0.01921319, 0.03742685, 0.02967048, -0.02135314}},
      {"Biquad",
       "type: Bandpass, freq: 5000, bandwidth: 0.5",
       {0.1023929, 0.145832, -0.1357128, 0.0207288}},
      {"Biquad",
       "type: Allpass, freq: 900, q: 3",
       {0.9615736, -0.07485369, -0.05934095, 0.04270628}},
      {"Biquad",
       "type: Allpass, freq: 5000, bandwidth: 0.5",
       {0.7952142, -0.291664, 0.2714257, -0.0414576}},
      {"Biquad", "type: LowpassFO, freq: 900", {0.05568894, 0.1051754, 0.07380153, 0.01115679}},
      {"Biquad", "type: HighpassFO, freq: 900", {0.9443111, -0.1051754, -0.07380153, -0.01115679}},
      {"Biquad", "type: AllpassFO, freq: 900", {-0.8886221, 0.2103507, 0.1476031, 0.02231358}},
      {"Biquad",
       "type: Free, a1: -0.9, a2: 0.3, b0: 0.5, b1: 0.2, b2: -0.1",
       {0.5, 0.65, -0.00465, 2.276932e-06}},
      {"Biquad",
       "type: LinkwitzTransform, freq_act: 100, q_act: 1.2, freq_target: 25, q_target: 0.7",
       {1.003149, 0.006364342, 0.006753748, 0.008729233}},
      {"Biquad",
       "type: GeneralNotch, freq_p: 900, freq_z: 1400, q_p: 2, normalize_at_dc: false",
       {0.9762614, -0.03618834, 0.02667625, 0.1007506}},
      {"Biquad",
       "type: GeneralNotch, freq_p: 900, freq_z: 1400, q_p: 2, normalize_at_dc: true",
       {0.4021285, -0.01490621, 0.01098812, 0.04149984}},
      {"BiquadCombo",
       "type: ButterworthLowpass, freq: 3000, order: 5",
       {0.0001641112, 0.001432933, 0.03507641, -0.03323775}},
      {"BiquadCombo",
       "type: ButterworthHighpass, freq: 300, order: 4",
       {0.9499818, -0.09748145, -0.08284191, -0.02581473}},
      {"BiquadCombo",
       "type: LinkwitzRileyLowpass, freq: 3000, order: 6",
       {2.809434e-05, 0.0002932582, 0.01234486, -0.01494052}},
      {"BiquadCombo",
       "type: LinkwitzRileyHighpass, freq: 300, order: 8",
       {0.9024654, -0.1852112, -0.131777, 0.01001844}},
      {"BiquadCombo",
       "type: LinkwitzRileyHighpass, freq: 300, order: 2",
       {0.9618524, -0.07409831, -0.06190364, -0.02176039}},
      {"BiquadCombo", "type: Tilt, gain: 7", {1.360806, -0.1812992, -0.02882661, -0.00468868}},
      {"BiquadCombo",
       "type: FivePointPeq, fls: 90, gls: 3, qls: 0.7, fp1: 300, gp1: -4, qp1: 2, fp2: 900, gp2: "
       "2, qp2: 1, fp3: 3000, gp3: -2, qp3: 3, fhs: 8000, ghs: 4, qhs: 0.6",
       {1.340386, -0.3142393, 0.02885868, -0.009052725}},
      {"BiquadCombo",
       "type: GraphicEqualizer, freq_min: 40, freq_max: 16000, gains: [3, 0, -5, 2]",
       {1.019254, -0.07948575, -0.01685615, 0.01221752}},
      {"Delay",
       "delay: 0.4, unit: samples, subsample: true",
       {0.4285714, 0.8163265, -0.06425894, -8.323481e-08}},
      {"Delay",
       "delay: 1.05, unit: samples, subsample: true",
       {-0.02439024, 0.9994051, 1.450073e-05, 0}},
      {"Delay",
       "delay: 2.3, unit: samples, subsample: true",
       {0, -0.02766798, -0.3591544, -0.0003782342}},
      {"Delay", "delay: 4.05, unit: samples, subsample: true", {0, 0, 0.9989115, 0}},
      // And these by their definitions.
      {"Gain", "gain: -20, inverted: true", {-0.1}},
      {"Gain", "gain: 0.25, scale: linear, mute: null", {0.25}},
      {"Gain", "gain: 3, mute: true", {0}},
      {"Delay", "delay: 0.42", {0, 0, 0, 1}},
      {"Delay", "delay: 80, unit: us", {0, 0, 1}},
      {"Delay", "delay: 143, unit: mm", {0, 0, 0, 1}},
      {"DiffEq", "a: [1, -0.5], b: [2]", {2, 1, 0.125, 0x1p-19}},
      {"DiffEq", "b: [1, 2, 3, 4, 5]", {1, 2, 5}},
      {"Conv", "type: Values, values: [0.5, -1.5]", {0.5, -1.5}},
      {"Conv", "type: Dummy, length: 65536", {1}},
  };
  static const size_t places[] = {0, 1, 4, 20};
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    PinfoldIr *ir =
        must_load(OPTIONS(one_filter(cases[c].type, cases[c].parameters), .rate = 48000));
    float taps[21];
    assert_int_equal(pinfold_filter_read(ir->filter, 0, 0, 0, 21, taps, NULL), PINFOLD_OK);
    for (size_t p = 0; p < COUNT_OF(places); p++)
      if (!(fabs(taps[places[p]] - cases[c].taps[p]) < 1e-6))
        fail_msg("%s: tap %zu is %.7g", cases[c].parameters, places[p], taps[places[p]]);
    pinfold_ir_free(ir);
  }
}

static void coefficients_are_read_as_described(void **state) {
  (void)state;
  test_scratch_text("taps.txt", "my filter 2\n9\n0.5\n-0.25\n7\nthe end\n");
  test_scratch_bytes("three.raw", "RIF\0\0\x40\0\0\xe0\1\1\1", 12);
  test_scratch_bytes("low.raw", "\0\0\x40\0\0\0\xe0\0", 8);
  test_scratch_bytes("high.raw", "\0\0\0\x40\0\0\0\xe0", 8);
  test_scratch_bytes("double.raw", (double[]){0.5, -0.25}, 16);
  TestAudio pair = test_audio_silence(2, 2, 48000);
  memcpy(pair.samples[1], (float[]){0.5F, -0.25F}, 8);
  save("pair_48000_1.wav", pair);
  static const char *const cases[] = {
      "type: Raw, filename: taps.txt, skip_bytes_lines: 2, read_bytes_lines: 2",
      "type: Raw, filename: three.raw, format: S24LE3, skip_bytes_lines: 3, read_bytes_lines: 7",
      "type: Raw, filename: low.raw, format: S24LE",
      "type: Raw, filename: high.raw, format: S24_4_LJ_LE",
      "type: Raw, filename: /home/pi/camilladsp/double.raw, format: FLOAT64LE",
      "type: Wav, filename: pair_$samplerate$_$channels$.wav, channel: 1",
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    PinfoldIr *ir = must_load(OPTIONS(one_filter("Conv", cases[c]), .rate = 0));
    assert_path(ir->filter, 0, 0, TAPS(0.5F, -0.25F));
    assert_int_equal(ir->file_count, 2);
    assert_int_equal(has_warning(ir, "is not there"), strstr(cases[c], "/home") != NULL);
    pinfold_ir_free(ir);
  }
}

static void pipeline_mixes_and_skips(void **state) {
  (void)state;
  const char *path = test_scratch_text(
      "no extension",
      "---\ntitle: Test\ndevices:\n  samplerate: 48000\n  chunksize: 1024\n"
      "  capture: {type: Alsa, channels: 2, device: 'hw:0'}\n"
      "filters:\n  twice: &twice {type: Gain, parameters: {gain: 2, scale: linear}}\n"
      "  again: *twice\n  safe: {type: Limiter, parameters: {clip_limit: -3}}\n"
      "mixers:\n  up2:\n    channels: {in: 2, out: 4}\n    mapping:\n"
      "    - {dest: 0, sources: [{channel: 1, gain: -20}, {channel: 0, mute: true}]}\n"
      "    - {dest: 1, sources: [{channel: 0, inverted: true}, {channel: 1}]}\n"
      "    - {dest: 2, mute: true, sources: [{channel: 0}]}\n"
      "processors: null\npipeline:\n"
      "- {type: Filter, channel: 1, names: [twice, again]}\n"
      "- {type: Filter, channels: [], names: [twice]}\n"
      "- {type: Filter, channels: [0], names: [safe], bypassed: true}\n"
      "- {type: Mixer, name: up$channels$, bypassed: false}\n"
      "- {type: Filter, channels: null, names: [twice]}\n");
  PinfoldIr *ir = must_load(OPTIONS(path, .rate = 44100));
  assert_dimensions(ir, 2, 4, 3);
  assert_path(ir->filter, 1, 0, TAPS(0.8F));
  assert_path(ir->filter, 0, 1, TAPS(-2));
  assert_path(ir->filter, 1, 1, TAPS(8));
  assert_string_equal(ir->format, "CamillaDSP configuration");
  assert_int_equal(ir->warning_count, 0);
  pinfold_ir_free(ir);

  // As REW exports it, with no devices.
  path = test_scratch_text("part.yml", "filters: {a: {type: Gain, parameters: {gain: -20}}}\n"
                                       "pipeline: [{type: Filter, channel: 2, names: [a]}]\n");
  ir = must_load(OPTIONS(path, .rate = 0));
  assert_dimensions(ir, 3, 3, 3);
  assert_path(ir->filter, 2, 2, TAPS(0.1F));
  pinfold_ir_free(ir);
}

static void race_is_a_fixed_filter(void **state) {
  (void)state;
  const char *path = test_scratch_text(
      "race.yml", "processors: {r: {type: RACE, parameters: {channels: 2, channel_a: 0,\n"
                  "  channel_b: 1, delay: 4, delay_unit: samples, attenuation: 3}}}\n"
                  "pipeline: [{type: Processor, name: r}]\n");
  double sides[2][400] = {{1}};
  for (size_t i = 4; i < 400; i++)
    for (size_t side = 0; side < 2; side++)
      sides[side][i] = -pow(10, -3 / 20.0) * sides[1 - side][i - 4];
  PinfoldIr *ir = must_load(OPTIONS(path, .rate = 48000));
  assert_follows(ir->filter, 1, 1, sides[0], 400, 1.2e-6);
  assert_follows(ir->filter, 1, 0, sides[1], 400, 1.2e-6);
  pinfold_ir_free(ir);
}

static void other_rates_keep_the_response(void **state) {
  (void)state;
  // What has a frequency is designed anew, and adds no delay.
  PinfoldIr *ir = must_load(
      OPTIONS(one_filter("Biquad", "type: Peaking, freq: 900, gain: 6, q: 2"), .rate = 96000));
  double taps[2000] = {1};
  run_peak(taps, COUNT_OF(taps), 900, 6, 2, 96000);
  assert_follows(ir->filter, 0, 0, taps, COUNT_OF(taps), 1.2e-6);
  pinfold_ir_free(ir);

  test_scratch_text("comb.txt", "1\n0\n0\n0.5\n");
  static const char *const bound[][2] = {
      {"Biquad", "type: Free, a1: -1.8, a2: 0.85, b0: 0.1, b1: 0, b2: 0"},
      {"Biquad", "type: Lowpass, freq: 23000, q: 0.7"},
      {"Conv", "type: Raw, filename: comb.txt"},
      {"DiffEq", "a: [1, -0.9]"},
  };
  for (size_t c = 0; c < COUNT_OF(bound); c++) {
    const char *path = one_filter(bound[c][0], bound[c][1]);
    PinfoldIr *own = must_load(OPTIONS(path, .rate = 0));
    ir = must_load(OPTIONS(path, .rate = 44100));
    assert_int_equal(pinfold_filter_rate(ir->filter), 44100);
    for (int hz = 125; hz <= 16000; hz *= 2)
      assert_near(gain_db_at(ir->filter, 0, 0, hz), gain_db_at(own->filter, 0, 0, hz), 0.02);
    pinfold_ir_free(own);
    pinfold_ir_free(ir);
  }

  test_scratch_text("for96000.txt", "3\n4\n");
  const char *path = one_filter("Conv", "type: Raw, filename: for$samplerate$.txt");
  ir = must_load(OPTIONS(path, .rate = 96000));
  assert_path(ir->filter, 0, 0, TAPS(3, 4));
  pinfold_ir_free(ir);
  must_refuse(OPTIONS(path, .rate = 44100), PINFOLD_IO_ERROR, "for44100.txt");
}

static void faults_are_refused_by_line(void **state) {
  (void)state;
  static const char *const filters[][3] = {
      {"Limiter", "clip_limit: -3", ":3: 'mine' is a Limiter"},
      {"Volume", "fader: Aux1", ":3: 'mine' is a Volume"},
      {"Loudness", "reference_level: -25", ":3: 'mine' is a Loudness"},
      {"Dither", "type: Flat, bits: 16", ":3: 'mine' is a Dither"},
      {"Reverb", "", ":3: 'mine' has the type 'Reverb'"},
      {"Gain", "gain: 0, invert: true", ":3: 'invert' is not known"},
      {"Gain", "gain: 0, gain: 1", ":3: 'gain' is given twice"},
      {"Gain", "gain: loud", "'loud' is not a number"},
      {"Gain", "gain: 0, mute: 1", "true or false"},
      {"Gain", "gain: 9999", "+240 dB"},
      {"Delay", "delay: -1", "negative"},
      {"Delay", "delay: 1e30", "the limit"},
      {"Biquad", "type: Lowpass, freq: 100", "'q' is missing"},
      {"Biquad", "type: Lowpass, freq: 24000, q: 1", "not below half the rate"},
      {"Biquad", "type: Lowpass, freq: 100, q: -1", "above 0"},
      {"Biquad", "type: Lowpass, freq: 1, q: 1000", "rings for more than 60 s"},
      {"Biquad", "type: Free, a1: -2, a2: 1, b0: 1, b1: 0, b2: 0", ":3: the filter is unstable"},
      {"DiffEq", "a: [1, 0, 0, 0, 1.01]", ":3: the filter is unstable"},
      {"BiquadCombo", "type: LinkwitzRileyLowpass, freq: 100, order: 3", "even"},
      {"Conv", "type: Raw, filename: config.yml, format: F16", "no format"},
  };
  for (size_t c = 0; c < COUNT_OF(filters); c++)
    must_refuse(OPTIONS(one_filter(filters[c][0], filters[c][1]), .rate = 48000), PINFOLD_BAD_FILE,
                filters[c][2]);
  static const char *const texts[][2] = {
      {"processors:\n  soft:\n    type: Compressor\npipeline: [{type: Processor, name: soft}]",
       ":3: 'soft' is a Compressor"},
      {"pipeline:\n- {type: Filter, names: [gone]}", ":2: there is no 'gone' among the filters"},
      {"devices: {capture: {channels: 2}}\npipeline: [{type: Filter, channel: 2, names: []}]",
       ":2: the channel is 2"},
      {"devices: {capture: {channels: 2}}\nmixers: {m: {channels: {in: 3, out: 1}, mapping: []}}\n"
       "pipeline: [{type: Mixer, name: m}]",
       ":3: the mixer 'm' takes 3 channels"},
      {"mixers: {m: {channels: {in: 2, out: 1}, mapping: []}}\n"
       "pipeline: [{type: Filter, channel: 3, names: []}, {type: Mixer, name: m}]",
       ":2: the channel is 3"},
      {"devices: {}\npipelines: []", ":2: 'pipelines' is not known"},
      {"devices:\n\tsamplerate: 1", ":2: not valid YAML"},
      {"pipeline: []\n---\npipeline: []", "second YAML document"},
      {"pipeline: &a [*a]", "aliases loop"},
      {"title: [&a [1,1,1,1,1,1,1,1], &b [*a,*a,*a,*a,*a,*a,*a,*a], &c [*b,*b,*b,*b,*b,*b,*b,*b],\n"
       " &d [*c,*c,*c,*c,*c,*c,*c,*c], &e [*d,*d,*d,*d,*d,*d,*d,*d], &f "
       "[*e,*e,*e,*e,*e,*e,*e,*e],\n"
       " &g [*f,*f,*f,*f,*f,*f,*f,*f], [*g,*g,*g,*g,*g,*g,*g,*g]]",
       "repeat more than"},
      {"pipeline: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "deep"},
      {"# nothing\n", "holds no configuration"},
  };
  for (size_t c = 0; c < COUNT_OF(texts); c++)
    must_refuse(OPTIONS(test_scratch_text("config.yml", texts[c][0]), .rate = 0), PINFOLD_BAD_FILE,
                texts[c][1]);
}

static void corpus_is_read(void **state) {
  (void)state;
  PinfoldIr *taps = must_load(OPTIONS(need_corpus("configs/camilladsp/filter.txt"), .rate = 44100));
  PinfoldIr *ir = must_load(OPTIONS(need_corpus("configs/camilladsp/simpleconfig.yml"), .rate = 0));
  assert_dimensions(ir, 2, 2, 4);
  assert_near(gain_db_at(ir->filter, 0, 1, 500), gain_db_at(taps->filter, 0, 0, 500) - 6, 1e-4);
  pinfold_ir_free(ir);
  pinfold_ir_free(taps);
  ir = must_load(OPTIONS(need_corpus("configs/camilladsp/tokens.yml"), .rate = 44100));
  assert_near(gain_db_at(ir->filter, 1, 1, 80), -6.02, 0.01);
  pinfold_ir_free(ir);
}

int test_camilla(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(filters_are_those_of_camilladsp),
      cmocka_unit_test(coefficients_are_read_as_described),
      cmocka_unit_test(pipeline_mixes_and_skips),
      cmocka_unit_test(race_is_a_fixed_filter),
      cmocka_unit_test(other_rates_keep_the_response),
      cmocka_unit_test(faults_are_refused_by_line),
      cmocka_unit_test(corpus_is_read),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
