// SPDX-License-Identifier: ISC
// jconvolver's own examples, as Debian installs them: each loads, and sounds as in fconvolver.
#include "loading.h"

#include <stdio.h>
#include <unistd.h>

#define EXAMPLES "/usr/share/jconvolver/config-files"
#define FCONVOLVER "/usr/bin/fconvolver"

/// A copy whose /cd names the folder of the original, as fconvolver does not fall back to it.
static const char *at_home(const char *conf) {
  const char *path = test_scratch("at-home.conf");
  FILE *in = fopen(conf, "r"), *out = fopen(path, "w");
  if (!in || !out || fprintf(out, "/cd %.*s\n", (int)(strrchr(conf, '/') - conf), conf) < 0)
    test_die("cannot copy %s", conf);
  for (char line[1024]; fgets(line, sizeof line, in);)
    assert_true(strncmp(line, "/cd", 3) == 0 || fputs(line, out) >= 0);
  assert_true(fclose(in) == 0 && fclose(out) == 0);
  return path;
}

static TestAudio run_fconvolver(const char *conf, const TestAudio *input, size_t tail) {
  // Its tail is wrong unless the input ends in silence.
  TestAudio padded = test_audio_silence(input->channels, input->frames + tail + 16384, input->rate);
  for (uint32_t c = 0; c < input->channels; c++)
    memcpy(padded.samples[c], input->samples[c], input->frames * sizeof(float));
  const char *arguments[] = {
      FCONVOLVER, "-T", at_home(conf), save("in.wav", padded), test_scratch("out.wav"), NULL};
  assert_true(run_program(arguments));
  return test_audio_read(arguments[4]);
}

static void assert_same_sound(const char *conf, const PinfoldIr *ir) {
  TestAudio input = noise_for(ir), ours = render(ir, &input);
  TestAudio theirs = run_fconvolver(conf, &input, pinfold_filter_length(ir->filter));
  TestReference reference = test_reference_of(&ours);
  assert_int_equal(theirs.channels, ours.channels);
  const double error = test_difference(&theirs, &reference, 0, 0, ours.frames + 4096).error_db;
  print_message("%s: %.1f dB\n", conf, error);
  assert_db_below(error, -110);
  test_reference_free(&reference);
  test_audio_free(&theirs);
  test_audio_free(&ours);
  test_audio_free(&input);
}

/// Most reverbs come without their audio. Each file that one names becomes `stand_in`.
static void assert_loads_with(const char *conf, const char *stand_in) {
  PinfoldIrFile moved[64];
  size_t count = 0;
  char line[1024], folder[512] = "", name[512];
  FILE *file = fopen(conf, "r");
  while (file && count < COUNT_OF(moved) && fgets(line, sizeof line, file)) {
    (void)sscanf(line, "/cd %511s", folder);
    if (sscanf(line, "/impulse/read %*s %*s %*s %*s %*s %*s %*s %511s", name) == 1)
      moved[count++] = (PinfoldIrFile){
          test_format("%s%s%s", folder, folder[0] && !ends_with(folder, "/") ? "/" : "", name),
          stand_in};
  }
  assert_true(file && fclose(file) == 0);
  PinfoldIr *ir = must_load(OPTIONS(conf, .moved = moved, .moved_count = count, .memory_limit = 1));
  assert_true(pinfold_filter_paths(ir->filter) > 0);
  pinfold_ir_free(ir);
  while (count)
    free((void *)moved[--count].name);
}

static void every_example(void **state) {
  (void)state;
  const char *stand_in = save("stand-in.wav", test_audio_noise(8, 100000, 48000, 1));
  glob_t found;
  find_files(EXAMPLES, &found);
  size_t compared = 0, without_audio = 0;
  for (size_t f = 0; f < found.gl_pathc; f++) {
    const char *conf = found.gl_pathv[f];
    if (!ends_with(conf, ".conf"))
      continue;
    PinfoldIr *ir;
    PinfoldError why;
    const PinfoldStatus status = pinfold_ir_load(OPTIONS(conf), &ir, &why);
    if (status == PINFOLD_IO_ERROR)
      assert_loads_with(conf, stand_in);
    else if (status)
      fail_msg("%s", why.message);
    else
      assert_same_sound(conf, ir);
    ++*(status ? &without_audio : &compared);
    pinfold_ir_free(ir);
  }
  print_message("%zu compared, %zu without audio\n", compared, without_audio);
  assert_true(compared >= 10);
  globfree(&found);
}

static void the_edge_cases(void **state) {
  (void)state;
  save("ir.wav", test_audio_noise(2, 3000, 48000, 7));
  const char *conf = test_scratch_text("edges.conf", "/convolver/new 2 3 256 2500\n"
                                                     "/impulse/copy 1 3 1 1\n"
                                                     "/impulse/read 1 1 -0.5 7 100 900 2 ir.wav\n"
                                                     "/impulse/read 2 1 0.25 600 0 0 1 ir.wav\n"
                                                     "/impulse/dirac 2 2 3 5\n"
                                                     "/impulse/copy 2 2 1 1\n"
                                                     "/impulse/dirac 1 1 2 11\n"
                                                     "/impulse/dirac 2 2 4 12\n"
                                                     "/impulse/hilbert 2 3 5 100 131\n"
                                                     "/impulse/hilbert 1 2 5 10 64\n");
  PinfoldIr *ir = must_load(OPTIONS(conf));
  assert_same_sound(conf, ir);
  pinfold_ir_free(ir);
}

int main(void) {
  if (access(FCONVOLVER, X_OK) != 0 || access(EXAMPLES, R_OK) != 0)
    test_skip_program("jconvolver and its examples are not installed");
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_example),
                                     cmocka_unit_test(the_edge_cases)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
