// SPDX-License-Identifier: ISC
// Equalizer APO's configurations, and the lists of REW and AutoEQ.
#include "circuits.h"

#include <stdio.h>

static const char *config(const char *text) {
  return test_scratch_text("config.txt", text);
}

static void filters_have_their_gains(void **state) {
  (void)state;
  // By each filter's definition. A corner lies |gain| / 80 / slope decades from a shelf's centre.
  static const struct {
    const char *text;
    double hz, gain_db, degrees;
  } cases[] = {
      {"PK Fc 1000 Hz Gain -7 dB Q 3", 1000, -7, 0},
      {"Modal Fc 100H z Gain 3,0 dB Q 5,41 T60 target 100 ms", 100, 3, 0},
      {"PEQ Fc 200 Hz Gain 8 dB BW Oct 2", 400, 4, NAN},
      {"PK Fc 1\xc2\xa0"
       "200 Hz Gain \xe2\x88\x92"
       "4 dB Q 9",
       1200, -4, 0},
      {"PK Fc 8.000 Hz Gain 4 dB Q 9", 8000, 4, 0},
      {"PK Fc 63.500 Hz Gain 4 dB Q 9", 63.5, 4, 0},
      {"LP Fc 500 Hz", 500, -3.0103, -90},
      {"HP Fc 500 Hz", 500, -3.0103, 90},
      {"LPQ Fc 500 Hz Q 2", 500, 6.0206, -90},
      {"HP Q Fc 500 Hz Q 0.5", 500, -6.0206, 90},
      {"LP1 Fc 500 Hz", 500, -3.0103, -45},
      {"HP1 Fc 500 Hz", 500, -3.0103, 45},
      {"BP Fc 100 Hz Q 1", 161.8, -3.0103, -45},
      {"NO Fc 100 Hz", 101.6805, -3.0103, 45},
      {"Notch Q Fc 100 Hz Q 1", 161.8, -3.0103, 45},
      {"AP Fc 100 Hz Q 1", 161.8, 0, 90},
      {"All pass Fc 100 Hz Q 1", 161.8, 0, 90},
      {"LS Fc 300 Hz Gain 6 dB", 300, 3, NAN},
      {"LS Fc 100 Hz Gain 6 dB", 50, 5.4839, NAN},
      {"HS Fc 300 Hz Gain 6 dB", 24000, 6, 0},
      {"LSC Fc 105 Hz Gain 6 dB Q 0.7", 105, 3, NAN},
      {"HSC 6 dB Fc 105 Hz Gain -6 dB", 105, -3, NAN},
      {"HS Q Fc 105 Hz Gain -6 dB Q 2", 105, -3, NAN},
      {"LS 12dB Fc 100 Hz Gain 8 dB", 125.8925, 4, NAN},
      {"HS 6dB Fc 1000 Hz Gain -8 dB", 630.957, -4, NAN},
      {"LS Fc 100 Hz Gain 8 dB Q 0.70711", 125.8925, 4, NAN},
      {"L-T Fc 60 Hz Q 1.2 Fp 30 Qp 0.5", 0, 12.0412, 0},
      {"IIR Order 1 Coefficients 1 1 2 -1", 0, 6.0206, 0},
      {"None", 100, 0, 0},
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    char *text = test_format("Filter  1: ON  %s\nFilter 2: OFF HP Fc 9000 Hz\n", cases[c].text);
    PinfoldIr *ir = must_load(OPTIONS(config(text), .rate = 48000));
    const double complex response = response_at(ir->filter, 1, 1, cases[c].hz);
    const double gain_db = 20 * log10(cabs(response)), degrees = carg(response) * 180 / M_PI;
    if (!(fabs(gain_db - cases[c].gain_db) < 0.003) || fabs(degrees - cases[c].degrees) > 0.05)
      fail_msg("%s: %.4f dB and %.2f degrees", cases[c].text, gain_db, degrees);
    pinfold_ir_free(ir);
    free(text);
  }
}

static void lists_are_read_as_saved(void **state) {
  (void)state;
  double taps[4000] = {1};
  run_peak(taps, COUNT_OF(taps), 663.5, -5, 4, 48000);
  static const char *const lists[] = {
      "Preamp: 0.0 dB\nFilter 1: ON PK Fc 663.5 Hz Gain -5.0 dB Q 4.00\n",
      "\xef\xbb\xbf"
      "Filter Settings file\r\n\r\nRoom EQ V5,31\r\nDated: 1.2.2024 10:00:00\r\n"
      "Notes:2019\r\n2019\r\nEqualiser: Generic\r\nLeft Mar 10\r\n"
      "Filter  1: ON  PK       Fc   663,5 Hz  Gain  -5,00 dB  Q  4,000\r\nFilter  2: ON  None   "
      "\r\n",
      "Notes:\nGeneric\nNumber\tEnabled\tControl\tType\tFrequency(Hz)\tGain(dB)\tQ\tBandwidth(Hz)\n"
      "1\tTrue\tAuto\tPK\t663.5\t-5.0\t4.0\t165."
      "9\n2\tFalse\tAuto\tPK\t90\t9\t1\t90\n3\tTrue\tAuto\tNone\n",
      "Filter\xc2\xa0(door):\xc2\xa0ON\xc2\xa0PK Fc 663.5 Hz Gain -5 dB Q 4\n",
      "Device: Speakers\n  filter: on pk fc 663.5hz gain -5db q 4 # the door\nDevice: all\nPreamp: "
      "0 db",
      "Eval: cut = 2; cut *= -2.5\nIf: sampleRate == 44100\n If: true\nPreamp: 9 "
      "dB\nElse:\nPreamp: 9 dB\n EndIf:\n"
      "ElseIf: sampleRate >= 48000 and not (inputChannelCount != 2)\n"
      "Filter: ON PK Fc `1 + 5^2 * 26.5` Hz Gain `cut` dB Q `cut < 0 ? max(1, sqrt(16)) : 1`\n"
      "ElseIf: true\nPreamp: 9 dB\nElse:\nVSTPlugin: Library x.dll\nEndIf:\n",
  };
  for (size_t c = 0; c < COUNT_OF(lists); c++) {
    PinfoldIr *ir = must_load(OPTIONS(config(lists[c]), .rate = 48000));
    assert_dimensions(ir, 2, 2, 2);
    assert_follows(ir->filter, 0, 0, taps, COUNT_OF(taps), 1.2e-6);
    assert_int_equal(ir->warning_count, 0);
    pinfold_ir_free(ir);
  }

  // One list for each loudspeaker.
  const char *files[] = {test_scratch_text("L.txt", "Preamp: -20 dB\n"), config(lists[0]),
                         save_numbered("taps.wav", 1, 1)};
  PinfoldIr *ir = must_load(&(PinfoldIrOptions){.files = files, .file_count = 2});
  assert_dimensions(ir, 2, 2, 2);
  assert_path(ir->filter, 0, 0, TAPS(0.1F));
  assert_follows(ir->filter, 1, 1, taps, COUNT_OF(taps), 1.2e-6);
  pinfold_ir_free(ir);
  must_refuse(&(PinfoldIrOptions){.files = files, .file_count = 3}, PINFOLD_BAD_LAYOUT, "--then");

  ir = must_load(OPTIONS(config("Preamp: 0 dB\n- Filter 1: ON HP Fc 80 Hz\n"), .rate = 0));
  assert_true(has_warning(ir, ":2: '-' is no command"));
  pinfold_ir_free(ir);

  // Taps under a title are still taps.
  ir = must_load(
      OPTIONS(config("Channel: 1\nFilter: low pass\nDelay: 2 ms\n0.5\n0.25\n"), .rate = 0));
  assert_path(ir->filter, 0, 0, TAPS(0.5F, 0.25F));
  pinfold_ir_free(ir);
}

static void graphic_follows_its_curve(void **state) {
  (void)state;
  PinfoldIr *ir =
      must_load(OPTIONS(config("GraphicEQ: 4000 -6; 250 6; 1000 0; 8000 -6"), .rate = 48000));
  static const double points[][2] = {{30, 6}, {500, 3}, {1000, 0}, {2000, -3}, {20000, -6}};
  for (size_t p = 0; p < COUNT_OF(points); p++)
    assert_near(gain_db_at(ir->filter, 1, 1, points[p][0]), points[p][1], 0.01);
  // With minimum phase, the first tap is the geometric mean of the gain.
  float first;
  assert_int_equal(pinfold_filter_read(ir->filter, 0, 0, 0, 1, &first, NULL), PINFOLD_OK);
  assert_near(20 * log10f(first), -6 + 6 * (4000 - 250) / log(4) / 24000, 0.01);
  pinfold_ir_free(ir);
}

static void channels_are_copied(void **state) {
  (void)state;
  make_folder("My Filters");
  save_numbered("My Filters/Ears.wav", 2, 1);
  test_scratch_text("My Filters/inner.txt", "Convolution: ears.WAV\nChannel: L\n");
  const char *path = config("Crossfeed for headphones\nCopy: A=L B=L C=R D=-20dB*R L=0.0 R=0\n"
                            "Channel: A B C D\nInclude: my filters\\inner.txt\nDelay: 1 samples\n"
                            "Copy: L=A+-1*D R=B+C\nStage: pre-mix\nChannel: all\nCopy: 1=2 2=1\n");
  PinfoldIr *ir = must_load(OPTIONS(path, .rate = 0));
  assert_dimensions(ir, 2, 2, 4);
  assert_path(ir->filter, 1, 0, TAPS(0, 100));
  assert_path(ir->filter, 1, 1, TAPS(0, 200));
  assert_path(ir->filter, 0, 0, TAPS(0, -20));
  assert_path(ir->filter, 0, 1, TAPS(0, 100));
  assert_int_equal(ir->file_count, 3);

  PinfoldIrFile moved[2];
  for (size_t f = 0; f < 2; f++) {
    moved[f] = (PinfoldIrFile){ir->files[f + 1].name, test_scratch(f ? "moved.wav" : "moved.txt")};
    assert_int_equal(rename(ir->files[f + 1].path, moved[f].path), 0);
  }
  PinfoldIr *again = must_load(OPTIONS(path, .moved = moved, .moved_count = 2));
  assert_part_of(again->filter, ir->filter, 0);
  pinfold_ir_free(again);
  pinfold_ir_free(ir);
}

static void device_is_as_wide_as_needed(void **state) {
  (void)state;
  static const struct {
    const char *text;
    uint32_t asked, inputs, outputs, paths, from, to;
  } cases[] = {
      {"Copy: RL=L RR=R\nChannel: RR\nPreamp: -20 dB", 2, 2, 4, 4, 1, 3},
      {"Copy: 3=L 4=R\nChannel: 4\nPreamp: -20 dB", 0, 2, 4, 4, 1, 3},
      {"Copy: SUB=0.1*L+R", 2, 2, 6, 4, 0, 3},
      {"Copy: RL=L SR=0.1*R", 2, 2, 8, 4, 1, 7},
      {"Copy: LFE=L RR=0.1*RR", 4, 4, 6, 5, 3, 5},
      {"Copy: C=L\nCopy: R=0.1*C SL=0", 2, 2, 2, 2, 0, 1},
      {"Channel: SL\nPreamp: -20 dB", 6, 6, 6, 6, 4, 4},
      {"Channel: C\nPreamp: -20 dB", 0, 6, 6, 6, 2, 2},
      {"Channel: L C\nPreamp: -20 dB", 2, 2, 2, 2, 0, 0},
      {"Channel: L\nPreamp: -20 dB", 1, 1, 1, 1, 0, 0},
      {"Channel: 12\nPreamp: -20 dB", 16, 16, 16, 16, 11, 11},
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    PinfoldIr *ir = must_load(OPTIONS(config(cases[c].text), .inputs = cases[c].asked));
    assert_dimensions(ir, cases[c].inputs, cases[c].outputs, cases[c].paths);
    assert_path(ir->filter, cases[c].from, cases[c].to, TAPS(0.1F));
    assert_int_equal(has_warning(ir, "no channel C"), strstr(cases[c].text, "L C") != NULL);
    pinfold_ir_free(ir);
  }
}

static void faults_are_refused_by_line(void **state) {
  (void)state;
  test_scratch_text("loop.txt", "\nInclude: ./config.txt\n");
  for (int level = 0; level < 12; level++) {
    char *name = test_format("tree%d.txt", level);
    char *text = test_format("Include: tree%d.txt\nInclude: tree%d.txt\n", level + 1, level + 1);
    test_scratch_text(name, level < 11 ? text : "#");
    free(name);
    free(text);
  }
  static const char *const cases[][2] = {
      {"VSTPlugin: Library limiter.dll", ":2: VSTPlugin cannot be a fixed filter"},
      {"LoudnessCorrection: State 1", ":2: LoudnessCorrection cannot"},
      {"Copy: L=0.5", ":2: the constant 0.5 is a DC offset"},
      {"Copy: L = R", "with no spaces"},
      {"Channel: LEFT", ":2: there is no channel 'LEFT'"},
      {"Include: loop.txt", "loop.txt:2: the includes loop"},
      {"Include: tree0.txt", "more than 1024"},
      {"Filter: ON IIR Order 1 Coefficients 1 0 1 -1.1", ":2: the filter is unstable"},
      {"Filter: ON IIR Order 2 Coefficients 1 0 1", "needs 6 coefficients"},
      {"Filter: ON XX Fc 100 Hz", ":2: the type of filter"},
      {"Filter: ON PK Fc 100 Hz Q 1", "needs a Gain"},
      {"Filter: ON PK Fc 100 Hz Gain 1 dB", "a Q, a bandwidth or a slope"},
      {"Filter: ON HP Fc 30000 Hz", "not below half the rate"},
      {"Filter: ON HP Fc 300 Hz Order 4", "'Order4' is not understood"},
      {"Filter 1 ON HP Fc 300 Hz", ":2: the colon after Filter is missing"},
      {"Delay: 3 m", "in ms or in samples"},
      {"GraphicEQ: 100 1; 200", "a number is expected"},
      {"Device: Speakers\nPreamp: 1 dB\nDevice: Phones\nPreamp: 2 dB",
       ":5: this is for another Device"},
      {"If: deviceName == \"x\"\nEndIf:", ":2: 'deviceName' has no value"},
      {"If: 1", "an EndIf is missing"},
      {"Else:", "no If"},
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    char *text = test_format("Preamp: -1 dB\n%s\n", cases[c][0]);
    must_refuse(OPTIONS(config(text), .rate = 48000), PINFOLD_BAD_FILE, cases[c][1]);
    free(text);
  }
  must_refuse(OPTIONS(config("Convolution: gone.wav"), .rate = 0), PINFOLD_IO_ERROR,
              "gone.wav: No such");
  must_refuse(OPTIONS(config("Include: gone.txt"), .rate = 0), PINFOLD_IO_ERROR,
              "gone.txt: No such");
}

static const char *repeated(const char *line, size_t count) {
  char *text = test_zeros(count * strlen(line) + 1, 1), *end = text;
  while (count--)
    end = stpcpy(end, line);
  const char *path = config(text);
  free(text);
  return path;
}

static void endless_series_are_refused(void **state) {
  (void)state;
  const char *band = "Filter: ON PK Fc 9000 Hz Gain 0.01 dB Q 1\n";
  PinfoldIr *ir = must_load(OPTIONS(repeated(band, 1024), .rate = 48000));
  assert_near(gain_db_at(ir->filter, 0, 0, 9000), 10.24, 1e-3);
  pinfold_ir_free(ir);
  must_refuse(OPTIONS(repeated(band, 2000), .rate = 0), PINFOLD_TOO_LARGE,
              ":1025: more than 1024 filters in series");
  must_refuse(OPTIONS(repeated("GraphicEQ: 20 1\n", 300), .rate = 0), PINFOLD_BAD_FILE,
              ":257: more than 256");
}

int test_apo(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(filters_have_their_gains),    cmocka_unit_test(lists_are_read_as_saved),
      cmocka_unit_test(graphic_follows_its_curve),   cmocka_unit_test(channels_are_copied),
      cmocka_unit_test(device_is_as_wide_as_needed), cmocka_unit_test(faults_are_refused_by_line),
      cmocka_unit_test(endless_series_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
