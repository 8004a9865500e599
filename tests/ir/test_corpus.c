// SPDX-License-Identifier: ISC
// Real files, rendered by the engine and held against float64 from taps that were read another way.
#include "loading.h"

#include <stdio.h>

/// Frees `ir` and `input`.
static void assert_renders(const char *name, PinfoldIr *ir, TestAudio *input,
                           TestReference expected) {
  TestAudio output = render(ir, input);
  assert_int_equal(output.channels, expected.channels);
  const double error = test_difference(&output, &expected, 0, 0, output.frames).error_db;
  if (!(error <= -120) || output.frames != expected.frames)
    fail_msg("%s: %.1f dB, and %zu frames for %zu", name, error, output.frames, expected.frames);
  test_reference_free(&expected);
  test_audio_free(&output);
  test_audio_free(input);
  pinfold_ir_free(ir);
}

static TestReference hesuvi_reference(const TestAudio *input, const TestAudio *taps) {
  static const uint32_t ears[2][8] = {{0, 8, 6, 6, 4, 12, 2, 10}, {1, 7, 13, 13, 5, 11, 3, 9}};
  TestPath paths[16];
  for (uint32_t p = 0; p < 16; p++)
    paths[p] =
        (TestPath){p % 8, p / 8, taps->samples[ears[p / 8][p % 8] % taps->channels], taps->frames};
  return test_reference(input, paths, 16, 2, input->frames + taps->frames - 1);
}

static void every_audio_file(void **state) {
  (void)state;
  glob_t found;
  find_files(need_corpus("."), &found);
  size_t count = 0;
  for (size_t f = 0; f < found.gl_pathc; f++) {
    const char *path = found.gl_pathv[f];
    if (!ends_with(path, ".wav") && !ends_with(path, ".flac") && !ends_with(path, ".aif") &&
        !ends_with(path, ".irs"))
      continue;
    PinfoldIr *ir = must_load(OPTIONS(path));
    TestAudio taps = test_audio_read(path), input = noise_for(ir);
    assert_renders(path, ir, &input,
                   taps.channels % 7 ? test_reference_in_layout(&input, &taps, "auto")
                                     : hesuvi_reference(&input, &taps));
    test_audio_free(&taps);
    count++;
  }
  assert_true(count >= 50);
  globfree(&found);
}

/// As much of a .conf as the corpus uses: its taps by path, in channels of `taps`.
typedef struct {
  TestAudio taps;
  uint32_t outputs;
  size_t length;
} Matrix;

static void follow(Matrix *matrix, const char *folder, char *line) {
  const char *command = strtok(line, " \t\n"), *word = NULL;
  double n[8] = {0};
  size_t count = 0;
  for (const char *next; count < 8 && (next = strtok(NULL, " \t\n")); word = next)
    n[count++] = strtod(next, NULL);
  if (!command || strncmp(command, "/impulse/", 9) != 0)
    return;
  float *path = matrix->taps.samples[(size_t)((n[0] - 1) * matrix->outputs + n[1] - 1)];
  size_t end = (size_t)n[3] + 1;
  if (ends_with(command, "copy")) {
    memcpy(path, matrix->taps.samples[(size_t)((n[2] - 1) * matrix->outputs + n[3] - 1)],
           matrix->length * sizeof *path);
  } else if (ends_with(command, "dirac")) {
    path[(size_t)n[3]] += (float)n[2];
  } else if (ends_with(command, "hilbert")) {
    const long half = (long)n[4] / 2;
    for (long i = 1 - half; i < half; i += 2)
      path[(long)n[3] - i] += (float)(n[2] * 2 / (M_PI * (double)i) *
                                      (0.43 + 0.57 * cos(M_PI * (double)i / (double)half)));
    end = (size_t)((long)n[3] + half);
  } else {
    char *name = test_format("%s/%s", folder, word);
    TestAudio file = test_audio_read(name);
    for (size_t k = 0; k < file.frames; k++)
      path[(size_t)n[3] + k] += (float)(n[2] * file.samples[(size_t)n[6] - 1][k]);
    end = (size_t)n[3] + file.frames;
    test_audio_free(&file);
    free(name);
  }
  matrix->length = end > matrix->length ? end : matrix->length;
}

static void assert_conf_renders(const char *path) {
  PinfoldIr *ir = must_load(OPTIONS(path));
  TestAudio input = noise_for(ir);
  Matrix matrix = {test_audio_silence(input.channels * ir->all_outputs, 120000, input.rate),
                   ir->all_outputs, 0};
  char *folder = test_format("%.*s", (int)(strrchr(path, '/') - path), path), line[1024];
  FILE *file = fopen(path, "r");
  while (file && fgets(line, sizeof line, file))
    follow(&matrix, folder, line);
  assert_true(file && fclose(file) == 0);
  matrix.taps.frames = matrix.length;
  assert_renders(path, ir, &input, test_reference_in_layout(&input, &matrix.taps, "matrix"));
  test_audio_free(&matrix.taps);
  free(folder);
}

static void every_configuration(void **state) {
  (void)state;
  glob_t found;
  find_files(need_corpus("configs/jconvolver"), &found);
  size_t count = 0;
  for (size_t f = 0; f < found.gl_pathc; f++) {
    const char *path = found.gl_pathv[f];
    if (ends_with(path, "hybridreverb-stereo.conf"))
      must_refuse(OPTIONS(path), PINFOLD_IO_ERROR, "no such file, but there is left_fl.flac");
    else if (ends_with(path, ".conf"))
      assert_conf_renders(path);
    count += ends_with(path, ".conf");
  }
  assert_true(count >= 7);
  globfree(&found);
}

static void assert_list_renders(const char *name) {
  const char *path = need_corpus(name);
  TestAudio taps = test_audio_silence(1, 16384, 48000);
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  taps.frames = ends_with(name, ".pcm") ? fread(taps.samples[0], sizeof(float), 16384, file) : 0;
  for (char line[64]; fgets(line, sizeof line, file);)
    taps.samples[0][taps.frames++] = strtof(line, NULL);
  assert_int_equal(fclose(file), 0);
  PinfoldIr *ir = must_load(OPTIONS(path));
  TestAudio input = noise_for(ir);
  assert_renders(name, ir, &input, test_reference_in_layout(&input, &taps, "auto"));
  test_audio_free(&taps);
}

static void every_list_of_coefficients(void **state) {
  (void)state;
  assert_list_renders("configs/brutefir/drc.L.sample.pcm");
  assert_list_renders("configs/brutefir/drc.R.sample.pcm");
  assert_list_renders("configs/camilladsp/filter.txt");
  assert_list_renders("configs/camilladsp/filter_44100_2.txt");
  static const char *const ramps[] = {"text_header.txt", "float32.raw", "float64.raw", "int16.raw",
                                      "int243.raw",      "int24.raw",   "int32.raw"};
  for (PinfoldRawFormat format = 0; format < COUNT_OF(ramps); format++) {
    char *name = test_format("filters/camilladsp/%s", ramps[format]);
    const char *path = need_corpus(name);
    free(name);
    PinfoldIr *ir = must_load(OPTIONS(path, .ir_format = format));
    assert_int_equal(pinfold_filter_length(ir->filter), 5);
    float *taps = read_path(ir->filter, 0, 0);
    for (int i = 0; i < 5; i++) // Integers fall one step short of full scale.
      assert_near(taps[i], i / 2.0 - 1, format == PINFOLD_RAW_S16 ? 0x1p-15 : 0x1p-23);
    free(taps);
    pinfold_ir_free(ir);
  }
}

static void the_sofa_set(void **state) {
  (void)state;
  const char *path = need_corpus("headphones/MIT_KEMAR_normal_pinna.sofa");
  PinfoldIr *ir;
  if (pinfold_ir_load(OPTIONS(path, .inputs = 8), &ir, NULL) == PINFOLD_UNAVAILABLE)
    skip_because("built without HDF5");
  assert_non_null(ir);
  // test_sofa.c holds these taps against the file.
  TestAudio taps = test_audio_silence(16, 512, 44100), input = noise_for(ir);
  for (uint32_t c = 0; c < 16; c++)
    assert_int_equal(pinfold_filter_read(ir->filter, c / 2, c % 2, 0, 512, taps.samples[c], NULL),
                     PINFOLD_OK);
  assert_renders(path, ir, &input, test_reference_in_layout(&input, &taps, "matrix"));
  test_audio_free(&taps);
}

static void b_format_is_told_from_true_stereo(void **state) {
  (void)state;
  static const struct {
    const char *name;
    bool b_format;
  } rooms[] = {{"rooms/maes_howe_000_bformat_48k.wav", true},
               {"rooms/Arthur Sykes Rymer Auditorium.wav", true},
               {"rooms/Hall Quad.flac", false},
               {"headphones/CorredHRTF_Crossfeed.wav", false},
               {"rooms/true-stereo-4-files/York Rymer Auditorium Wide 2-1.wav", false},
               {"configs/jconvolver/hybridreverb/left_fl.flac", false}};
  for (size_t r = 0; r < COUNT_OF(rooms); r++) {
    const char *path = need_corpus(rooms[r].name);
    PinfoldFileList *set;
    assert_int_equal(pinfold_ir_partners(path, &set, NULL), PINFOLD_OK);
    PinfoldIr *ir =
        must_load(set->count ? &(PinfoldIrOptions){.files = set->paths, .file_count = set->count}
                             : OPTIONS(path));
    assert_int_equal(ir->layout, PINFOLD_LAYOUT_TRUE_STEREO);
    assert_int_equal(has_warning(ir, "B-format"), rooms[r].b_format);
    pinfold_ir_free(ir);
    pinfold_file_list_free(set);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_audio_file),
      cmocka_unit_test(every_configuration),
      cmocka_unit_test(every_list_of_coefficients),
      cmocka_unit_test(the_sofa_set),
      cmocka_unit_test(b_format_is_told_from_true_stereo),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
