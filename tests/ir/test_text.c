// SPDX-License-Identifier: ISC
// Coefficients as text, as people save them.
#include "loading.h"

#include <locale.h>
#include <stdio.h>

static void assert_reads(const char *path) {
  PinfoldIr *ir = must_load(OPTIONS(path));
  assert_dimensions(ir, 1, 1, 1);
  assert_path(ir->filter, 0, 0, TAPS(0.125F, -0.5F, 1, 0.001F, 0));
  pinfold_ir_free(ir);
}

static void every_spelling_gives_the_same_taps(void **state) {
  (void)state;
  static const char *const texts[] = {
      "0.125\n-0.5\n1\n0.001\n0\n",
      "+.125\r\n-5E-1\r\n1.\r\n1e-003\r\n-0",
      "0.125\r-0.5\r1\r0.001\r0\r\x1a",
      "\357\273\2770.125\n-0.5\n1\n0.001\n0\n",
      "48 kHz low pass, v1.2\nInfo\n-----\n\n  0.125\n\n\t-0.5 \n1\n0.001\n0\n\n\n",
      "# a\n* b\n% c\n; d\n// e\n0.125 # first\n-0.5 // second\n# f, 1.5\n1\n0.001\n0\n",
      "// f\xfcr Windows\n0.125\n\342\210\2220.5\n1\xc2\xa0\n0.001\n0\n",
      "Filter v1.2\n0,125\n-0,5\n1\n1,0E-03\n0\n",
      "\"0,125\"\n\"-0,5\"\n\"1\"\n\"0,001\"\n\"0\"\n",
      "0.125,-0.5,1,0.001,0",
      "[0.125, -0.5, 1, 0.001, 0]\n",
      "0,125;-0,5;1;0,001;0\n",
      "0,125, -0,5, 1, 0,001, 0\n",
      "0.125\t-0.5\t1\t0.001\t0\n",
      "tap,,\n0.125,,\n-0.5,,\n,,\n1,,\n0.001,,\n0,,\n",
      "n,h\n0,0.125\n1,-0.5\n2,1\n3,0.001\n4,0\n",
      "n;h\n1;0,125\n2;-0,5\n3;1\n4;0,001\n5;0\n",
      "-2 0.125\n-1 -0.5\n0 1\n1 0.001\n2 0\n",
      "0.125, -0.5,\n1, 0.001,\n0,\n",
      "0.125, -0.5, 1,\r\n0.001, 0\r\n",
      "/* -3 dB at 1 kHz */\nfloat taps[5] = {\n  0.125,\n  -0.5, 1,\n  0.001, 0\n};\n",
      "[ 0.125 -0.5    1.\n  0.001  0.   ]\n",
  };
  for (size_t t = 0; t < COUNT_OF(texts); t++)
    assert_reads(test_scratch_text(t % 2 ? "taps.txt" : "taps", texts[t]));
}

static void utf16_in_both_orders(void **state) {
  (void)state;
  static const char text[] = "Titel\r\n0,125\r\n-0,5\r\n1\r\n0,001\r\n0\r\n";
  for (size_t big = 0; big < 2; big++) {
    char bytes[2 * sizeof text] = {0};
    bytes[big] = '\xff';
    bytes[1 - big] = '\xfe';
    for (size_t i = 0; text[i]; i++)
      bytes[2 + 2 * i + big] = text[i];
    assert_reads(test_scratch_bytes("wide.txt", bytes, sizeof bytes));
    must_refuse(OPTIONS(test_scratch_bytes("odd.txt", bytes, sizeof bytes - 1)), PINFOLD_BAD_FILE,
                "UTF-16");
  }
}

#define REW_HEADER(length)                                                                         \
  "* Impulse Response data saved by REW\n* Response measured over: 2,9 to 22.050,0 Hz\n"           \
  "0.9 // Peak value before normalisation\n2 // Peak index\n" length " // Response length\n"       \
  "2.2675736961451248E-5 // Sample interval (seconds)\n-1.0 // Start time (seconds)\n"             \
  "0.0 // Data offset (dB)\n* Data start\n"

static void rew_gives_its_rate_and_no_header_as_taps(void **state) {
  (void)state;
  const char *path =
      test_scratch_text("rew.txt", REW_HEADER("5") "0.125\n-0.5\n1.0\n1.0E-3\n0.0\n");
  assert_reads(path);
  PinfoldIr *ir = must_load(OPTIONS(path));
  assert_int_equal(ir->file_rate, 44100);
  pinfold_ir_free(ir);
  assert_reads(test_scratch_text("commas.txt", REW_HEADER("5") "0,125\n-0,5\n1,0\n0,001\n0,0\n"));
  must_refuse(OPTIONS(test_scratch_text("cut.txt", REW_HEADER("5") "0.125\n")), PINFOLD_BAD_FILE,
              "truncated");
}

static void columns_are_time_or_channels(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(test_scratch_text(
      "timed.dat", "; Sample Rate 96000\n0 0.5 1\n1.0416667e-05 0.25 2\n2.0833333e-05 -1 3\n")));
  assert_int_equal(ir->file_rate, 96000);
  assert_path(ir->filter, 0, 0, TAPS(0.5F, 0.25F, -1));
  assert_path(ir->filter, 1, 1, TAPS(1, 2, 3));
  assert_true(has_warning(ir, "2 columns are taken as channels"));
  pinfold_ir_free(ir);
}

static void whole_numbers_in_a_row(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(test_scratch_text("row.txt", "1,0,-2,1\n")));
  assert_path(ir->filter, 0, 0, TAPS(1, 0, -2, 1));
  pinfold_ir_free(ir);
}

static void a_title_that_may_be_a_tap_is_warned_of(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(test_scratch_text("typo.txt", "O.5\n0.25\n")));
  assert_true(has_warning(ir, "typo.txt:1: this line is taken as a title"));
  pinfold_ir_free(ir);
}

static void each_refusal_names_its_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"* Freq(Hz) SPL(dB) Phase(degrees)\n20.0 71.2 -3\n200.0 75.0 40\n", "frequency response"},
      {"20 -1.5\n100 0.2\n1000 0\n20000 -6\n", "frequency response"},
      {"frequency;raw\n20,00;-1,5\n20,20;0,2\n19955,5;0\n", "frequency response"},
      {"0.5\n0.25\nend\n", ":3: 'end' is not a number"},
      {"0.5x\n0.25\n", ":1: '0.5x' is not a number"},
      {"n/a\n0.25\n", ":1: 'n/a' is not a number"},
      {"0.5\n#DIV/0!\n0.25\n", ":2: '#DIV/0!' is not a number"},
      {"nan\n1\n", ":1: 'nan' is a NaN"},
      {"1\n1e39\n", ":2: '1e39' is a NaN or an infinity"},
      {"0.5\n0,25\n", "decimal commas and points mixed"},
      {"0.5,,0.25\n", "empty cell"},
      {"1,5\n", "decimal commas or separators"},
      {"0,5,0,25\n", "decimal commas or separators"},
      {"1,024\n512\n-2,048\n", "decimal commas or separators"},
      {"0,1\n1,0\n2,0\n3,0\n", "decimal commas or separators"},
      {"0.1, 0.2,\n-0.3, 0.4,\n0.5, 0.6,\n", "one list or several channels"},
      {"[[0.1, 0.2],\n[-0.3, 0.4],\n[0.5, 0.6]]\n", "one list or several channels"},
      {"0,0.5,\n1,0.2,\n2,0.1,\n3,0.3,\n4,\n", "the row has 1 numbers"},
      {"a.txt 1 channel (mono)\nSample Rate: 48000 Hz. Sample values on dB "
       "scale.\n\n-6.0\n[-inf]\n",
       "levels in dB"},
      {"Level (dB)\n-78.2\n-30.5\n-21\n-40\n", "levels in dB"},
      {"Level (dB)\n78.2\n30.5\n21\n40\n", "levels in dB"},
      {"Left and right channels on alternate lines.\n0.5\n0.25\n", "alternate lines"},
      {"0.5 0\n0 1\n0 2\n0 3\n0.1 4\n0 5\n0 6\n0 7\n", "column 2 is a time or an index"},
      {"1\n1e30\n", ":2: '1e30' is an impossible value"},
      {"0 1\n0.02 0\n0.04 0\n0.06 0\n0.08 0\n", "neither an index nor a time"},
      {"# nothing\n\n", "neither coefficients"},
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++)
    must_refuse(OPTIONS(test_scratch_text("bad.txt", cases[c][0])), PINFOLD_BAD_FILE, cases[c][1]);
}

static void the_locale_does_not_count(void **state) {
  (void)state;
  if (!setlocale(LC_ALL, "de_DE"))
    skip_because("there is no German locale");
  assert_string_equal(localeconv()->decimal_point, ",");
  every_spelling_gives_the_same_taps(state);
  PinfoldIr *ir = must_load(OPTIONS(test_scratch_text("a.conf", "/impulse/dirac 1 1 0.5 0\n")));
  assert_path(ir->filter, 0, 0, TAPS(0.5F));
  pinfold_ir_free(ir);
  PinfoldShaping shaping = {0};
  assert_int_equal(pinfold_shaping_parse(&shaping, PINFOLD_SHAPE_GAIN, "1.5", NULL), PINFOLD_OK);
  assert_near(shaping.gain_db, 1.5, 0);
}

static void assert_rate(const char *text, uint32_t rate) {
  PinfoldIr *ir = must_load(OPTIONS(test_scratch_text("rate.txt", text)));
  assert_dimensions(ir, 1, 1, 1);
  assert_int_equal(ir->file_rate, rate);
  assert_int_equal(ir->warning_count, 0);
  float *taps = read_path(ir->filter, 0, 0);
  assert_near(taps[0], 0.5, 0);
  free(taps);
  pinfold_ir_free(ir);
}

static void a_heading_gives_the_rate(void **state) {
  (void)state;
  assert_rate("/home/me/impulse.txt   1 channel (mono)\nSample Rate: 96000 Hz. Sample values on "
              "linear scale.\n"
              "Length processed: 2 samples 0.00002 seconds.\n\n0.5\n0.25\n",
              96000);
  assert_rate("# sample_rate = 44.1 kHz\n0.5\n0.25\n", 44100);
  assert_rate("Sampling frequency (Hz): 88,200\n0.5\n0.25\n", 88200);
  assert_rate("# Sample rate: 192 000 Hz\n0.5\n0.25\n", 192000);
  assert_rate("# Sample\xc2\xa0Rate:\xc2\xa0"
              "88\xc2\xa0"
              "200\xc2\xa0Hz\n0.5\n0.25\n",
              88200);
  assert_rate("# Sample rate: 100 Hz\n0.5\n0.25\n", 0);
  assert_rate("# Stop band at -60 dB\n0.5\n-1200\n3000\n-1200\n", 0);
}

static void time_in_any_unit_and_with_few_digits(void **state) {
  (void)state;
  static const uint32_t rates[] = {8000, 44100, 48000, 88200, 96000, 192000};
  static const struct {
    const char *title;
    double per_second;
    int decimals;
  } axes[] = {
      {"", 1, 5}, {"t,h", 1, 9}, {"", 1e3, 4}, {"Time (ms),h", 1e3, 2}, {"time_us,h", 1e6, 1}};
  for (size_t r = 0; r < COUNT_OF(rates); r++) {
    for (size_t a = 0; a < COUNT_OF(axes); a++) {
      char text[8192];
      int used = snprintf(text, sizeof text, "%s\n", axes[a].title);
      for (int i = 0; i < 200; i++)
        used += snprintf(text + used, sizeof text - (size_t)used, "%.*f,%.1f\n", axes[a].decimals,
                         (i - 7) * axes[a].per_second / rates[r], i % 2 ? -0.5 : 0.5);
      assert_rate(text, rates[r]);
    }
  }
}

static void levels_are_refused_without_a_heading(void **state) {
  (void)state;
  char text[512];
  for (int i = 0, used = 0; i < 20; i++)
    used += snprintf(text + used, sizeof text - (size_t)used, "%.2f\n", -20.25 - i % 7);
  must_refuse(OPTIONS(test_scratch_text("levels.txt", text)), PINFOLD_BAD_FILE, "levels in dB");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_spelling_gives_the_same_taps),
      cmocka_unit_test(utf16_in_both_orders),
      cmocka_unit_test(rew_gives_its_rate_and_no_header_as_taps),
      cmocka_unit_test(columns_are_time_or_channels),
      cmocka_unit_test(whole_numbers_in_a_row),
      cmocka_unit_test(a_title_that_may_be_a_tap_is_warned_of),
      cmocka_unit_test(each_refusal_names_its_cause),
      cmocka_unit_test(a_heading_gives_the_rate),
      cmocka_unit_test(time_in_any_unit_and_with_few_digits),
      cmocka_unit_test(levels_are_refused_without_a_heading),
      cmocka_unit_test(the_locale_does_not_count),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
