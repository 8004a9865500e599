// SPDX-License-Identifier: ISC
// BruteFIR's configurations, against BruteFIR itself where it is installed.
#include "circuits.h"

#include <unistd.h>

enum { FRAMES = 2048 };

static void save_coefficients(void) {
  TestAudio taps = test_audio_ir(2, 300, 48000, 20, 5);
  test_scratch_bytes("float.raw", taps.samples[0], 300 * sizeof(float));
  unsigned char big[3 + 2 * 100] = "abc";
  for (size_t i = 0; i < 100; i++) {
    const uint16_t sample = (uint16_t)(int16_t)(taps.samples[1][i] * 30000);
    big[3 + 2 * i] = (unsigned char)(sample >> 8);
    big[4 + 2 * i] = (unsigned char)sample;
  }
  test_scratch_bytes("big.raw", big, sizeof big);
  test_scratch_text("text.txt", "0.5\n\n  -2.5e-01\n0.125\n");
  test_audio_free(&taps);
}

/// `rest` has three inputs on its device, and `outputs`.
static void compare(const char *general, const char *input, const char *output, const char *rest,
                    uint32_t outputs) {
  char *text = test_format(
      "sampling_rate: 48000; filter_length: 64,4; show_progress: false; lock_memory: false;\n"
      "modules_path: \"/usr/lib/brutefir\"; convolver_config: \"wisdom\"; %s\n"
      "coeff \"long\" { filename: \"float.raw\"; format: \"FLOAT_LE\"; attenuation: 6.0; };\n"
      "coeff \"short\" { filename: \"float.raw\"; format: \"FLOAT_LE\"; blocks: 1; skip: 8; };\n"
      "coeff \"big\" { filename: \"big.raw\"; format: \"S16_BE\"; skip: 3; };\n"
      "coeff 3 { filename: \"text.txt\"; format: \"text\"; }; # and a comment; {\n"
      "coeff \"pulse\" { filename: \"dirac pulse\"; format: \"text\"; attenuation: -3; };\n"
      "input %s device: \"file\" { path: \"in.raw\"; }; sample: \"FLOAT_LE\"; };\n"
      "output %s device: \"file\" { path: \"out.raw\"; }; sample: \"FLOAT_LE\"; };\n%s\n",
      general, input, output, rest);
  const char *config = test_scratch_text("brutefir.conf", text);
  free(text);
  PinfoldIr *ir = must_load(OPTIONS(config, .rate = 0));
  assert_int_equal(pinfold_filter_outputs(ir->filter), outputs);
  TestAudio noise = test_audio_noise(3, FRAMES, 48000, 9);
  static float frames[FRAMES][3];
  for (size_t i = 0; i < 3 * FRAMES; i++)
    frames[i / 3][i % 3] = noise.samples[i % 3][i / 3] /= 16;
  test_scratch_bytes("in.raw", frames, sizeof frames);
  TestAudio ours = render(ir, &noise);
  test_audio_free(&noise);
  pinfold_ir_free(ir);

  char *home = test_format("HOME=%s", test_scratch(""));
  const bool ran = access("/usr/bin/brutefir", X_OK) == 0 &&
                   run_program((const char *[]){"env", "-C", test_scratch(""), home, "brutefir",
                                                "-quiet", "-nodefault", config, NULL});
  free(home);
  size_t size = 0;
  float *theirs = ran ? (float *)test_file_bytes(test_scratch("out.raw"), &size) : NULL;
  double error = 0, energy = 0;
  for (size_t i = 0; i < MIN(size / sizeof(float), outputs * FRAMES); i++) {
    error += pow(theirs[i] - ours.samples[i % outputs][i / outputs], 2);
    energy += pow(theirs[i], 2);
  }
  free(theirs);
  test_audio_free(&ours);
  if (!ran)
    skip_because("brutefir is not installed");
  assert_true(size >= outputs * FRAMES / 2 * sizeof(float));
  if (!(error < 1e-11 * energy))
    fail_msg("%s %s: it differs from BruteFIR by %.1f dB", input, output,
             10 * log10(error / energy));
}

static void filters_in_series_match(void **state) {
  (void)state;
  save_coefficients();
  compare(
      "", "\"a\", \"b\", \"c\" { channels: 3;", "0, 1 { channels: 2;",
      "filter \"last\" { from_filters: \"mix\"/3, 2//-0.5; from_inputs: \"c\"/6/2;\n"
      "  to_outputs: 0/1.5, 1//-1; coeff: \"big\"; };\n"
      "filter \"mix\" { from_inputs: \"a\"/+2.5, 1; to_filters: \"last\", 2; coeff: \"long\"; };\n"
      "filter 2 { from_filters: \"mix\"; to_filters: 0; to_outputs: 1; coeff: 3; };\n"
      "filter \"cut\" { inputs: \"b\"; outputs: 0; coeff: \"long\"; delay: 2; };\n"
      "filter \"late\" { from_inputs: 2; to_outputs: 1; coeff: -1; delay: 3; };\n"
      "filter \"brief\" { from_inputs: 0; to_outputs: 0; coeff: \"short\"; };\n"
      "filter \"flat\" { from_inputs: 2; to_outputs: 0; coeff: \"pulse\"; };\n",
      2);
}

#define THREE_FILTERS                                                                              \
  "filter 0 { from_inputs: 0; to_outputs: 0; coeff: 3; };\n"                                       \
  "filter 1 { from_inputs: 1; to_outputs: 1; coeff: 2; };\n"                                       \
  "filter 2 { from_inputs: 2; to_outputs: 2; coeff: -1; };\n"

static void devices_match(void **state) {
  (void)state;
  save_coefficients();
  compare("", "0, 1, 2 { channels: 3/2,0,1; delay: 5,0,17;",
          "0, 1, 2 { channels: 3/1,0,2; delay: 0,70,3; mute: false,false,true;", THREE_FILTERS, 3);
  compare("", "0, 1, 2 { channels: 3;", "0, 1, 2 { channels: 2; mapping: 1,0,1; delay: 0,0,9;",
          THREE_FILTERS, 2);
  // With a subdelay below 0, BruteFIR's own output differs from run to run.
  compare("sdf_length: 7;", "0, 1, 2 { channels: 3;", "0, 1, 2 { channels: 3; subdelay: 37,50,0;",
          THREE_FILTERS, 3);
}

static const char *with_devices(const char *rest) {
  char *text = test_format("input 0 { channels: 1; };\noutput 0 { channels: 1; };\n%s", rest);
  const char *path = test_scratch_text("my_config", text);
  free(text);
  return path;
}

#define PASS "filter 0 { from_inputs: 0; to_outputs: 0; coeff: -1; };\n"

static void faults_are_refused_by_line(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"filter 0 { from_filters: 1; to_filters: 1; to_outputs: 0; coeff: -1; };\n"
       "filter 1 { from_filters: 0; to_filters: 0; coeff: -1; };",
       ":4: the filter '0' is fed by its own"},
      {"filter 0 { from_inputs: 0; to_filters: 1; coeff: -1; };\n"
       "filter 1 { from_inputs: 0; to_outputs: 0; coeff: -1; };",
       ":3: the filter '1' does not have '0'"},
      {"filter 0 { from_inputs: 0; to_outputs: 0; coeff: \"x\"; };", ":3: there is no coeff 'x'"},
      {"filter 0 { from_inputs: 0; to_outputs: 0; };", ":3: the filter '0' has no coeff"},
      {"filter 0 { from_inputs: 0\n to_outputs: 0; coeff: -1; };", ":3: a semicolon is missing"},
      {"filter 0 { from_inputs: 0; to_outputs: 0; coeff: -1; }\n" PASS,
       ":3: a semicolon is missing"},
      {"filter 0 { from_inputs: 0; to_output: 0; coeff: -1; };", ":3: 'to_output' is no setting"},
      {"filter 0 { from_inputs: 0;", "a } is missing"},
      {"coeff \"x {};\n", ":3: the string has no end"},
      {"coeff 0 { filename: \"a\"; format: \"processed\"; };\n"
       "filter 0 { from_inputs: 0; to_outputs: 0; coeff: 0; };",
       ":3: the coeff '0' holds BruteFIR's own"},
      {PASS "logic: \"cli\" { script: \"cfc 0 1;\"; };", ":4: the logic 'script'"},
      {PASS "logic: \"limiter\" { };", ":4: the logic 'limiter'"},
      {PASS "output 1, 2 { channels: 1; };", ":4: the output has 2 names, but 1"},
      {"filter 0 { from_inputs: 0; to_outputs: 0; coeff: -1; delay: 1; };",
       ":3: a delay of 1 blocks"},
      {"", "has no filter"},
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++)
    must_refuse(OPTIONS(with_devices(cases[c][0]), .rate = 0), PINFOLD_BAD_FILE, cases[c][1]);
  PinfoldIr *ir = must_load(OPTIONS(with_devices(PASS "safety_limit: 6;"), .rate = 0));
  assert_true(has_warning(ir, ":4: safety_limit is not applied") && has_warning(ir, "44100 Hz"));
  pinfold_ir_free(ir);
}

static void equalisers_keep_the_paths_aligned(void **state) {
  (void)state;
  for (int coeff = -1; coeff <= 0; coeff++) {
    char *text =
        test_format("filter_length: 4,4;\nlogic: \"eq\" { { coeff: 0; bands: 100, 1000; }; };\n"
                    "coeff 0 { filename: \"dirac pulse\"; blocks: 1; shared_mem: true; };\n"
                    "filter 0 { from_inputs: 0; to_outputs: 0; coeff: 0; };\n"
                    "filter 1 { from_inputs: 0; to_outputs: 0//2; coeff: %d; };\n",
                    coeff);
    PinfoldIr *ir = must_load(OPTIONS(with_devices(text), .rate = 0));
    if (coeff < 0)
      assert_path(ir->filter, 0, 0, TAPS(2, 0, 1));
    else
      assert_path(ir->filter, 0, 0, TAPS(3));
    pinfold_ir_free(ir);
    free(text);
  }
}

static void corpus_is_read(void **state) {
  (void)state;
  PinfoldIr *taps =
      must_load(OPTIONS(need_corpus("configs/brutefir/drc.R.sample.pcm"), .rate = 44100));
  const char *config = need_corpus("configs/brutefir/brutefir_config");
  for (uint32_t rate = 44100; rate <= 48000; rate += 3900) {
    PinfoldIr *ir = must_load(OPTIONS(config, .rate = rate));
    assert_dimensions(ir, 2, 2, 2);
    assert_near(gain_db_at(ir->filter, 1, 1, 300), gain_db_at(taps->filter, 0, 0, 300) - 50, 0.01);
    assert_true(has_warning(ir, "'eq' module stays flat"));
    pinfold_ir_free(ir);
  }
  pinfold_ir_free(taps);
}

int test_brutefir(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(filters_in_series_match),
      cmocka_unit_test(devices_match),
      cmocka_unit_test(faults_are_refused_by_line),
      cmocka_unit_test(equalisers_keep_the_paths_aligned),
      cmocka_unit_test(corpus_is_read),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
