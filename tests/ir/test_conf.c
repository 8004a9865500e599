// SPDX-License-Identifier: ISC
// Each command of a .conf, its edge cases, and the search for its files.
#include "loading.h"

#include "lane/filter.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW "/convolver/new 2 2 64 100\n"

static const char *conf(const char *text) {
  save_numbered("ir.wav", 2, 4);
  return test_scratch_text("test.conf", text);
}

static void reads_and_diracs_are_summed(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(conf(NEW "/impulse/read 1 2 0.5 2 1 2 2 ir.wav ignored words\n"
                                             "  /impulse/dirac 1 2 -3 0 # indented\r\n"
                                             "/impulse/dirac 1 2 0.5 3\n"
                                             "/impulse/read\t2 1 -1 0 2 0 1 ir.wav")));
  assert_int_equal(ir->layout, PINFOLD_LAYOUT_CONF);
  assert_dimensions(ir, 2, 2, 2);
  assert_path(ir->filter, 0, 1, TAPS(-3, 0, 100.5F, 101.5F));
  assert_path(ir->filter, 1, 0, TAPS(-102, -103));
  assert_int_equal(ir->warning_count, 0);
  assert_string_equal(ir->files[1].path, test_scratch("ir.wav"));
  pinfold_ir_free(ir);
}

static void hilbert_has_jconvolvers_taps(void **state) {
  (void)state;
  PinfoldIr *ir =
      must_load(OPTIONS(conf(NEW "/impulse/hilbert 1 1 1 32 64\n/impulse/hilbert 2 2 1 31 64\n")));
  float *taps = read_path(ir->filter, 0, 0);
  const float around_centre[] = {0.2070F, 0, 0.6349F, 0, -0.6349F, 0, -0.2070F};
  for (size_t i = 0; i < COUNT_OF(around_centre); i++)
    assert_near(taps[29 + i], around_centre[i], 5e-5);
  assert_dimensions(ir, 2, 2, 1);
  assert_true(has_warning(ir, "test.conf:3: the delay is less than half"));
  free(taps);
  pinfold_ir_free(ir);
}

static void copies_share_and_follow_their_source(void **state) {
  (void)state;
  const char *path = conf(NEW "/impulse/copy 1 2 1 1\n/impulse/dirac 1 1 1 0\n"
                              "/impulse/dirac 2 2 9 0\n/impulse/copy 2 2 1 1\n"
                              "/impulse/dirac 1 1 2 1\n/impulse/dirac 2 2 5 2\n");
  PinfoldIr *ir = must_load(OPTIONS(path));
  assert_dimensions(ir, 2, 2, 2);
  assert_path(ir->filter, 1, 1, TAPS(1, 2));
  assert_true(has_warning(ir, ":2: the path to copy is still empty"));
  assert_true(has_warning(ir, ":5: the copy replaces"));
  assert_true(has_warning(ir, ":7: the path is a copy"));
  pinfold_ir_free(ir);
  ir = must_load(
      OPTIONS(path, .rate = 44100, .ir_rate = 48000, .shaping = {.reverse = true, .gain_db = 3}));
  assert_int_equal(filter_response_of(ir->filter, 0, 0), filter_response_of(ir->filter, 1, 1));
  pinfold_ir_free(ir);
}

static void lengths_are_padded_and_cut(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(conf("/convolver/new 1 3 64 4\n"
                                         "/impulse/read 1 1 1 0 3 3 1 ir.wav\n"
                                         "/impulse/read 1 2 1 2 0 0 1 ir.wav\n"
                                         "/impulse/dirac 1 3 1 4\n")));
  assert_path(ir->filter, 0, 0, TAPS(103, 0, 0));
  assert_path(ir->filter, 0, 1, TAPS(0, 0, 100, 101));
  assert_dimensions(ir, 1, 3, 2);
  assert_true(has_warning(ir, ":2: the length reaches past"));
  assert_true(has_warning(ir, ":3: the impulse is cut"));
  assert_true(has_warning(ir, ":4: the impulse starts past"));
  pinfold_ir_free(ir);
}

static void compensation_comes_off_every_delay(void **state) {
  (void)state;
  const char *path = conf(NEW "/impulse/dirac 1 1 1 4\n/impulse/dirac 1 2 1 2\n"
                              "/impulse/read 2 1 1 1 0 0 1 ir.wav\n/impulse/hilbert 2 2 1 34 64\n");
  PinfoldIr *ir = must_load(OPTIONS(path, .compensation = 3));
  assert_dimensions(ir, 2, 2, 2);
  assert_path(ir->filter, 0, 0, TAPS(0, 1));
  assert_path(ir->filter, 1, 0, TAPS(102, 103));
  assert_int_equal(ir->warning_count, 3);
  pinfold_ir_free(ir);
}

static void mcfx_packs_a_matrix_and_declares_nothing(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(conf("/cd\n/impulse/packedmatrix 2 2 1 1 2 ir.wav\n")));
  assert_dimensions(ir, 2, 2, 4);
  assert_path(ir->filter, 0, 0, TAPS(0, 202, 0));
  assert_path(ir->filter, 1, 1, TAPS(0, 406, 0));
  pinfold_ir_free(ir);
}

static void names_and_ports_are_reported(void **state) {
  (void)state;
  const char *path = conf("/jack/client \"my verb\"\n/jack/server studio\n" NEW
                          "/input/name 2 In.R system:capture_2\n/output/name 1 L # left\n"
                          "/output/name 2 'Out R' a\\ b:c\n/impulse/dirac 1 1 1 0\n");
  PinfoldIr *ir = must_load(OPTIONS(path));
  assert_string_equal(ir->jack_client, "my verb");
  assert_string_equal(ir->jack_server, "studio");
  assert_null(ir->input_ports[0].name);
  assert_string_equal(ir->input_ports[1].connection, "system:capture_2");
  assert_null(ir->output_ports[0].connection);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(path, .slice_first = 1, .slice_count = 1));
  assert_string_equal(ir->output_ports[0].name, "Out R");
  assert_string_equal(ir->output_ports[0].connection, "a b:c");
  pinfold_ir_free(ir);
}

/// `text` finds a file whose one tap is 7.
static void assert_finds(const char *text, const char *warning) {
  PinfoldIr *ir = must_load(OPTIONS(conf(text)));
  assert_path(ir->filter, 0, 0, TAPS(7));
  assert_true(warning ? has_warning(ir, warning) : ir->warning_count == 0);
  pinfold_ir_free(ir);
}

#define READ "/impulse/read 1 1 1 0 0 0 1 "

static void files_are_found_however_they_are_spelled(void **state) {
  (void)state;
  assert_int_equal(mkdir(test_scratch("my irs"), 0700), 0);
  save_taps("it's a  #1.wav", 48000, TAPS(7));
  save_taps("a b.wav", 48000, TAPS(7));
  save_taps("my irs/c.wav", 48000, TAPS(7));
  test_scratch_text("48000.txt", "7");
  assert_finds(READ "\"it's a  #1.wav\" # quoted", NULL);
  assert_finds(READ "it's a  #1.wav", NULL);
  assert_finds(READ "'a b.wav'", NULL);
  assert_finds(READ "a\\ b.wav", NULL);
  assert_finds(READ "a b.wav   # bare", NULL);
  assert_finds(READ "my irs\\c.wav", NULL);
  assert_finds(READ "$samplerate$.txt", NULL);
  assert_finds("\xef\xbb\xbf/cd nowhere\n/cd my irs\n" READ "c.wav", NULL);
  assert_finds("/cd /no/such/folder\n" READ "a b.wav", ":1: there is no folder /no/such/folder");
  assert_finds(READ "/no/such/folder/48000.txt", "beside the .conf");
  assert_finds(READ "C:\\IRs\\48000.txt", "beside the .conf");

  assert_int_equal(symlink(conf(READ "a b.wav"), test_scratch("my irs/link.conf")), 0);
  pinfold_ir_free(must_load(OPTIONS(test_scratch("my irs/link.conf"))));
}

static void moved_files_are_found_again(void **state) {
  (void)state;
  assert_int_equal(mkdir(test_scratch("before"), 0700), 0);
  assert_int_equal(mkdir(test_scratch("session"), 0700), 0);
  save_taps("before/hall.wav", 48000, TAPS(7));
  PinfoldIr *first = must_load(OPTIONS(conf("/cd before\n" READ "hall.wav\n" READ "hall.wav\n")));
  assert_int_equal(first->file_count, 2);
  const PinfoldIrFile moved[] = {{first->files[0].name, test_scratch("session/1.conf")},
                                 {first->files[1].name, test_scratch("session/hall-1.wav")}};
  for (size_t i = 0; i < 2; i++)
    assert_int_equal(rename(first->files[i].path, moved[i].path), 0);
  assert_int_equal(rmdir(test_scratch("before")), 0);
  PinfoldIr *again = must_load(OPTIONS(moved[0].path, .moved = moved, .moved_count = 2));
  assert_path(again->filter, 0, 0, TAPS(14));
  assert_string_equal(again->files[1].name, moved[1].name);
  assert_string_equal(again->files[1].path, moved[1].path);
  pinfold_ir_free(again);
  pinfold_ir_free(first);
}

static void a_conf_is_fitted_to_a_plugin_only(void **state) {
  (void)state;
  const char *path = conf("/impulse/dirac 1 1 2 0\n/impulse/dirac 1 2 4 0\n");
  must_refuse(OPTIONS(path, .inputs = 2), PINFOLD_BAD_LAYOUT, "is for 1 input");
  PinfoldIr *ir = must_load(OPTIONS(path, .inputs = 2, .outputs = 2));
  assert_path(ir->filter, 0, 0, TAPS(1));
  assert_path(ir->filter, 1, 1, TAPS(2));
  pinfold_ir_free(ir);
}

static void errors_give_file_and_line(void **state) {
  (void)state;
  static const struct {
    const char *text;
    PinfoldStatus status;
    const char *words;
  } cases[] = {
      {NEW "\n/impulse/reed 1", PINFOLD_BAD_FILE, "test.conf:3: '/impulse/reed' is no"},
      {NEW "/impulse/dirac 3 1 1 0", PINFOLD_BAD_FILE, ":2: the input is 3"},
      {NEW "/impulse/dirac 1 0 1 0", PINFOLD_BAD_FILE, ":2: the output is 0"},
      {NEW "/impulse/dirac 1 1 1", PINFOLD_BAD_FILE, ":2: the delay is missing"},
      {NEW "/impulse/dirac 1 1 nan 0", PINFOLD_BAD_FILE, ":2: the gain is 'nan'"},
      {NEW "/impulse/dirac 1 1 1e30 0", PINFOLD_BAD_FILE, "an impossible value"},
      {NEW "/impulse/dirac 1 1 0,5 0", PINFOLD_BAD_FILE, "decimal point"},
      {NEW "/impulse/dirac 1 1 1 -1", PINFOLD_BAD_FILE, ":2: the delay is -1"},
      {NEW "/impulse/dirac 1 1 1 1.000", PINFOLD_BAD_FILE, "whole number"},
      {NEW "/impulse/hilbert 1 1 1 99 63", PINFOLD_BAD_FILE, "64 to 65536"},
      {NEW "/impulse/copy 1 1 1 1", PINFOLD_BAD_FILE, "copy of itself"},
      {NEW READ "gone.wav", PINFOLD_IO_ERROR, "gone.wav: No such file"},
      {NEW READ "\"ir.wav", PINFOLD_BAD_FILE, "closing quote"},
      {NEW READ "test.conf", PINFOLD_BAD_LAYOUT, ":2:"},
      {NEW "/impulse/read 1 1 1 0 0 0 3 ir.wav", PINFOLD_BAD_FILE, ":2: the channel is 3"},
      {NEW "/impulse/read 1 1 1 0 4 0 1 ir.wav", PINFOLD_BAD_FILE, ":2: the offset is 4"},
      {"/impulse/packedmatrix 3 1 0 0 0 ir.wav", PINFOLD_BAD_LAYOUT, "do not divide"},
      {"/convolver/new 257 1 64 1", PINFOLD_BAD_FILE, "1 to 256"},
      {NEW NEW, PINFOLD_BAD_FILE, ":2: /convolver/new must come once"},
      {"# nothing\n", PINFOLD_BAD_FILE, "no impulse"},
      {"/impulse/dirac 1 1 1 2000000000", PINFOLD_TOO_LARGE, "the limit"},
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++)
    must_refuse(OPTIONS(conf(cases[c].text)), cases[c].status, cases[c].words);
}

static void what_only_mcfx_takes_is_read_as_mcfx_does(void **state) {
  (void)state;
  PinfoldIr *ir =
      must_load(OPTIONS(conf("/convolver/new 1 1\n/impulse/read 1 1 1 0 1 -1 1 ir.wav\n")));
  assert_path(ir->filter, 0, 0, TAPS(101, 102, 103));
  assert_int_equal(ir->warning_count, 0);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(conf("/convolver/new 1 1 64 2\n/impulse/read 2 3 1 0 0 0 2 ir.wav\n")));
  assert_dimensions(ir, 2, 3, 1);
  assert_path(ir->filter, 1, 2, TAPS(200, 201, 202, 203));
  assert_true(has_warning(ir, ":2: the path lies outside"));
  pinfold_ir_free(ir);
  ir =
      must_load(OPTIONS(conf("/convolver/new 1 1 64 1\n/impulse/packedmatrix 2 1 0 0 0 ir.wav\n")));
  assert_path(ir->filter, 1, 1, TAPS(202, 203));
  pinfold_ir_free(ir);
}

static void a_conf_beside_a_wav_is_told_of(void **state) {
  (void)state;
  test_scratch_text("pair.conf", "/impulse/dirac 1 1 1 0\n");
  PinfoldIr *ir = must_load(OPTIONS(save_taps("pair.wav", 48000, TAPS(7))));
  assert_path(ir->filter, 0, 0, TAPS(7));
  assert_true(has_warning(ir, "to use pair.conf"));
  pinfold_ir_free(ir);
}

static void compensation_keeps_a_length_that_is_given(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(
      OPTIONS(conf("/impulse/read 1 1 1 0 0 2 1 ir.wav\n/impulse/read 1 2 1 0 0 4 1 ir.wav\n"),
              .compensation = 1));
  assert_path(ir->filter, 0, 0, TAPS(101, 102));
  assert_path(ir->filter, 0, 1, TAPS(101, 102, 103, 0));
  pinfold_ir_free(ir);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_and_diracs_are_summed),
      cmocka_unit_test(hilbert_has_jconvolvers_taps),
      cmocka_unit_test(copies_share_and_follow_their_source),
      cmocka_unit_test(lengths_are_padded_and_cut),
      cmocka_unit_test(compensation_comes_off_every_delay),
      cmocka_unit_test(mcfx_packs_a_matrix_and_declares_nothing),
      cmocka_unit_test(names_and_ports_are_reported),
      cmocka_unit_test(files_are_found_however_they_are_spelled),
      cmocka_unit_test(moved_files_are_found_again),
      cmocka_unit_test(a_conf_is_fitted_to_a_plugin_only),
      cmocka_unit_test(errors_give_file_and_line),
      cmocka_unit_test(what_only_mcfx_takes_is_read_as_mcfx_does),
      cmocka_unit_test(a_conf_beside_a_wav_is_told_of),
      cmocka_unit_test(compensation_keeps_a_length_that_is_given),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
