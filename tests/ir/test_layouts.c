// SPDX-License-Identifier: ISC
// Which channel lands on which path, for the command's free dimensions and the plugins' fixed ones.
#include "loading.h"

#include <stdio.h>

/// The first tap of each path, by input and then output, for a numbered file; 0 where it is absent.
static void assert_grid(const PinfoldIr *ir, uint32_t inputs, uint32_t outputs, const float *taps,
                        size_t count) {
  assert_int_equal(pinfold_filter_inputs(ir->filter), inputs);
  assert_int_equal(pinfold_filter_outputs(ir->filter), outputs);
  assert_int_equal(count, inputs * outputs);
  for (uint32_t cell = 0; cell < count; cell++)
    assert_path(ir->filter, cell / outputs, cell % outputs, taps + cell, taps[cell] != 0);
}

static void expect(uint32_t channels, PinfoldIrOptions options, PinfoldLayout taken,
                   uint32_t inputs, uint32_t outputs, const float *taps, size_t count) {
  options.files = (const char *[]){save_numbered("ir.wav", channels, 1)};
  options.file_count = 1;
  PinfoldIr *ir = must_load(&options);
  assert_int_equal(ir->layout, taken);
  assert_grid(ir, inputs, outputs, taps, count);
  pinfold_ir_free(ir);
}

#define WITH(...) ((PinfoldIrOptions){__VA_ARGS__})

static void auto_takes_the_first_that_fits(void **state) {
  (void)state;
  expect(1, WITH(.inputs = 2), PINFOLD_LAYOUT_PARALLEL, 2, 2, TAPS(100, 0, 0, 100));
  expect(2, WITH(.inputs = 2), PINFOLD_LAYOUT_PARALLEL, 2, 2, TAPS(100, 0, 0, 200));
  expect(4, WITH(.inputs = 1), PINFOLD_LAYOUT_SPREAD, 1, 4, TAPS(100, 200, 300, 400));
  expect(4, WITH(.inputs = 2), PINFOLD_LAYOUT_TRUE_STEREO, 2, 2, TAPS(100, 200, 300, 400));
  expect(6, WITH(.inputs = 2), PINFOLD_LAYOUT_MATRIX, 2, 3, TAPS(100, 200, 300, 400, 500, 600));
  expect(4, WITH(0), PINFOLD_LAYOUT_TRUE_STEREO, 2, 2, TAPS(100, 200, 300, 400));
  expect(2, WITH(.layout = PINFOLD_LAYOUT_MATRIX, .inputs = 2), PINFOLD_LAYOUT_MATRIX, 2, 1,
         TAPS(100, 200));
}

static void hesuvi_from_stereo_and_surround(void **state) {
  (void)state;
  expect(
      14, WITH(0), PINFOLD_LAYOUT_HESUVI, 8, 2,
      TAPS(100, 200, 900, 800, 700, 1400, 700, 1400, 500, 600, 1300, 1200, 300, 400, 1100, 1000));
  expect(7, WITH(.inputs = 6), PINFOLD_LAYOUT_HESUVI, 6, 2,
         TAPS(100, 200, 200, 100, 700, 700, 700, 700, 500, 600, 600, 500));
  expect(14, WITH(.inputs = 2), PINFOLD_LAYOUT_HESUVI, 2, 2, TAPS(100, 200, 900, 800));
}

static void matrices_in_other_orders(void **state) {
  (void)state;
  expect(6, WITH(.layout = PINFOLD_LAYOUT_BY_OUTPUT, .inputs = 3), PINFOLD_LAYOUT_BY_OUTPUT, 3, 2,
         TAPS(100, 400, 200, 500, 300, 600));
  expect(12, WITH(.layout = PINFOLD_LAYOUT_BINAURAL, .inputs = 2), PINFOLD_LAYOUT_BINAURAL, 2, 2,
         TAPS(100, 200, 300, 400));
}

static void files_stand_side_by_side(void **state) {
  (void)state;
  const char *files[] = {save_numbered("left.wav", 2, 1), save_taps("rl.wav", 48000, TAPS(3, 4)),
                         test_scratch_text("rr.txt", "5\n6\n7\n")};
  PinfoldIr *ir = must_load(&WITH(.files = files, .file_count = 3, .inputs = 2));
  assert_int_equal(ir->layout, PINFOLD_LAYOUT_TRUE_STEREO);
  assert_path(ir->filter, 0, 1, TAPS(200));
  assert_path(ir->filter, 1, 0, TAPS(3, 4));
  assert_path(ir->filter, 1, 1, TAPS(5, 6, 7));
  assert_int_equal(ir->file_count, 3);
  assert_string_equal(ir->files[2].path, files[2]);
  pinfold_ir_free(ir);
}

/// Appends a RIFF INFO list with mcfx's keywords tag.
static void tag(const char *path, const char *list, size_t size) {
  FILE *file = fopen(path, "r+b");
  assert_non_null(file);
  assert_int_equal(fseek(file, 0, SEEK_END), 0);
  assert_int_equal(fwrite(list, 1, size, file), size);
  const uint32_t riff_size = (uint32_t)ftell(file) - 8;
  assert_int_equal(fseek(file, 4, SEEK_SET), 0);
  assert_int_equal(fwrite(&riff_size, 4, 1, file), 1);
  assert_int_equal(fclose(file), 0);
}

static void packed_matrices(void **state) {
  (void)state;
  const char *path = save_numbered("packed.wav", 2, 6);
  must_refuse(OPTIONS(path, .layout = PINFOLD_LAYOUT_PACKED), PINFOLD_BAD_LAYOUT, "--inputs");
  must_refuse(OPTIONS(path, .layout = PINFOLD_LAYOUT_PACKED, .inputs = 4), PINFOLD_BAD_LAYOUT,
              "divide");
  PinfoldIr *ir = must_load(OPTIONS(path, .layout = PINFOLD_LAYOUT_PACKED, .inputs = 3));
  assert_dimensions(ir, 3, 2, 6);
  assert_path(ir->filter, 0, 1, TAPS(200, 201));
  assert_path(ir->filter, 2, 0, TAPS(104, 105));

  tag(path, "LIST\16\0\0\0INFOIKEY\2\0\0\0003", 22);
  PinfoldIr *tagged = must_load(OPTIONS(path));
  assert_int_equal(tagged->layout, PINFOLD_LAYOUT_PACKED);
  assert_part_of(tagged->filter, ir->filter, 0);
  pinfold_ir_free(tagged);
  pinfold_ir_free(ir);

  path = save_numbered("diagonal.wav", 4, 1);
  tag(path, "LIST\20\0\0\0INFOIKEY\3\0\0\0-1\0", 24);
  ir = must_load(OPTIONS(path, .layout = PINFOLD_LAYOUT_PACKED));
  assert_dimensions(ir, 4, 4, 4);
  pinfold_ir_free(ir);
}

static void a_misfit_says_what_would_fit(void **state) {
  (void)state;
  const char *path = save_numbered("three.wav", 3, 1);
  must_refuse(OPTIONS(path, .inputs = 2), PINFOLD_BAD_LAYOUT, "a multiple of 2 (matrix)");
  must_refuse(OPTIONS(save_numbered("even.wav", 3, 2), .inputs = 2), PINFOLD_BAD_LAYOUT,
              "--layout packed");
  must_refuse(OPTIONS(path, .layout = PINFOLD_LAYOUT_TRUE_STEREO), PINFOLD_BAD_LAYOUT,
              "4 channels");
  must_refuse(OPTIONS(path, .layout = PINFOLD_LAYOUT_HESUVI), PINFOLD_BAD_LAYOUT, "7 or 14");
  must_refuse(OPTIONS(path, .layout = PINFOLD_LAYOUT_SPREAD, .inputs = 3), PINFOLD_BAD_LAYOUT,
              "1 input");
}

static void files_are_fitted_to_plugins(void **state) {
  (void)state;
  const PinfoldIrOptions mono = {.inputs = 1, .outputs = 1}, widening = {.inputs = 1, .outputs = 2},
                         stereo = {.inputs = 2, .outputs = 2}, ears = {.inputs = 8, .outputs = 2};
  const float side = (float)M_SQRT1_2 * 100;
  expect(2, mono, PINFOLD_LAYOUT_PARALLEL, 1, 1, TAPS(100));
  expect(1, widening, PINFOLD_LAYOUT_PARALLEL, 1, 2, TAPS(100, 100));
  expect(2, widening, PINFOLD_LAYOUT_SPREAD, 1, 2, TAPS(100, 200));
  expect(4, widening, PINFOLD_LAYOUT_TRUE_STEREO, 1, 2, TAPS(400, 600));
  expect(1, stereo, PINFOLD_LAYOUT_PARALLEL, 2, 2, TAPS(100, 0, 0, 100));
  expect(3, stereo, PINFOLD_LAYOUT_PARALLEL, 2, 2, TAPS(100, 0, 0, 200));
  expect(2, WITH(.layout = PINFOLD_LAYOUT_SPREAD, .inputs = 2, .outputs = 2), PINFOLD_LAYOUT_SPREAD,
         2, 2, TAPS(50, 100, 50, 100));
  expect(2, ears, PINFOLD_LAYOUT_PARALLEL, 8, 2,
         TAPS(100, 0, 0, 200, side, 2 * side, side, 2 * side, side, 0, 0, 2 * side, side, 0, 0,
              2 * side));
}

static void a_matrix_takes_a_corner_of_a_plugin(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save_numbered("six.wav", 36, 1), .inputs = 8, .outputs = 8));
  assert_dimensions(ir, 8, 8, 36);
  assert_path(ir->filter, 5, 4, TAPS(3500));
  assert_int_equal(ir->warning_count, 0);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(save_numbered("cabinet.wav", 2, 1), .inputs = 1, .outputs = 1));
  assert_true(has_warning(ir, "only 1 and 1 are used"));
  pinfold_ir_free(ir);
}

static void every_file_fits_every_plugin(void **state) {
  (void)state;
  static const uint32_t plugins[][2] = {{1, 1}, {1, 2}, {2, 2}, {8, 2}, {8, 8}, {16, 16}, {64, 64}};
  for (uint32_t channels = 1; channels <= 66; channels++) {
    const char *path = save_numbered("any.wav", channels, 1);
    for (size_t p = 0; p < COUNT_OF(plugins); p++) {
      PinfoldIr *ir = must_load(OPTIONS(path, .inputs = plugins[p][0], .outputs = plugins[p][1]));
      assert_int_equal(pinfold_filter_inputs(ir->filter), plugins[p][0]);
      assert_int_equal(pinfold_filter_outputs(ir->filter), plugins[p][1]);
      assert_int_equal(pinfold_filter_path_length(ir->filter, 0, 0), 1);
      pinfold_ir_free(ir);
    }
  }
}

static void names_go_both_ways(void **state) {
  (void)state;
  PinfoldLayout layout;
  for (PinfoldLayout each = 0; each < PINFOLD_LAYOUT_COUNT; each++) {
    const PinfoldLayoutInfo *info = pinfold_layout_info(each);
    assert_string_equal(info->name, pinfold_layout_name(each));
    assert_true(info->label[0] && info->help[0]);
    assert_int_equal(pinfold_layout_parse(info->name, &layout, NULL) == PINFOLD_OK,
                     info->selectable);
    assert_true(!info->selectable || layout == each);
  }
  assert_null(pinfold_layout_info(PINFOLD_LAYOUT_COUNT));
  assert_int_equal(pinfold_layout_parse("conf", &layout, NULL), PINFOLD_BAD_ARGUMENT);
  PinfoldRawFormat format;
  assert_int_equal(pinfold_raw_format_parse("s24_4_rj_le", &format, NULL), PINFOLD_OK);
  assert_string_equal(pinfold_raw_format_name(format), "s24in32");
}

/// Sixteen numbered channels, of which those in `silent` are zeros.
static const char *save_sixteen(const char *name, unsigned silent) {
  TestAudio audio = test_audio_silence(16, 1, 48000);
  for (unsigned c = 0; c < 16; c++)
    audio.samples[c][0] = silent >> c & 1 ? 0 : (float)(100 * (c + 1));
  return save(name, audio);
}

static void impulcifers_file_goes_to_two_ears(void **state) {
  (void)state;
  const char *known[] = {save_sixteen("hrir.wav", 0), save_sixteen("mine.wav", 0xc0),
                         save_sixteen("fronts.wav", 0xfff0)};
  for (size_t k = 0; k < COUNT_OF(known); k++) {
    for (uint32_t outputs = 0; outputs <= 2; outputs += 2) {
      PinfoldIr *ir = must_load(OPTIONS(known[k], .inputs = 2, .outputs = outputs));
      assert_grid(ir, 2, 2, TAPS(100, 200, 300, 400));
      assert_int_equal(ir->warning_count, 0);
      pinfold_ir_free(ir);
    }
  }
  expect(16, WITH(.inputs = 6), PINFOLD_LAYOUT_BINAURAL, 6, 2,
         TAPS(100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1100, 1200));
  const char *others[] = {save_sixteen("matrix.wav", 0), save_sixteen("crossover.wav", 0x0ff0)};
  for (size_t k = 0; k < COUNT_OF(others); k++) {
    PinfoldIr *ir = must_load(OPTIONS(others[k], .inputs = 2));
    assert_dimensions(ir, 2, 8, 16);
    assert_true(has_warning(ir, "binaural layout"));
    pinfold_ir_free(ir);
  }
}

static void a_file_for_each_ear(void **state) {
  (void)state;
  TestAudio right = test_audio_silence(6, 1, 48000);
  for (size_t c = 0; c < 6; c++)
    right.samples[c][0] = (float)(c + 1);
  const char *files[] = {save_numbered("left.wav", 6, 1), save("right.wav", right)};
  PinfoldIr *ir = must_load(&WITH(.files = files, .file_count = 2, .inputs = 6));
  assert_grid(ir, 6, 2, TAPS(100, 1, 200, 2, 300, 3, 400, 4, 500, 5, 600, 6));
  assert_true(has_warning(ir, "each file is taken for one output"));
  pinfold_ir_free(ir);
  ir = must_load(&WITH(.files = files, .file_count = 2, .inputs = 8, .outputs = 2));
  assert_grid(ir, 8, 2, TAPS(100, 1, 200, 2, 300, 3, 400, 4, 500, 5, 600, 6, 0, 0, 0, 0));
  pinfold_ir_free(ir);
}

/// Whether four channels with these direct sounds, and tails of these levels, draw the warning.
static bool seems_b_format(const float direct[4], const float tails[4], bool one_tail,
                           PinfoldLayout layout) {
  TestAudio audio = test_audio_silence(4, 9600, 48000);
  for (uint32_t c = 0; c < 4; c++) {
    test_noise_ir(audio.samples[c] + 200, audio.frames - 200, 20, one_tail ? 1 : c + 1);
    for (size_t i = 0; i < audio.frames; i++)
      audio.samples[c][i] *= tails[c];
    audio.samples[c][100] = direct[c];
  }
  PinfoldIr *ir = must_load(OPTIONS(save("four.wav", audio), .layout = layout));
  const bool warned = has_warning(ir, "B-format");
  pinfold_ir_free(ir);
  return warned;
}

static void only_b_format_is_warned_of(void **state) {
  (void)state;
  const float fuma[] = {0.7F, 1, 0, 0}, ambix[] = {1, 0, 0, 1}, ears[] = {1, 0.2F, 0.1F, 0.6F};
  const float even[] = {0.5F, 0.5F, 0.5F, 0.5F}, sn3d[] = {0.5F, 0.29F, 0.29F, 0.29F};
  assert_true(seems_b_format(fuma, even, false, PINFOLD_LAYOUT_AUTO));
  assert_true(seems_b_format(ambix, sn3d, false, PINFOLD_LAYOUT_AUTO));
  assert_false(seems_b_format(fuma, even, false, PINFOLD_LAYOUT_TRUE_STEREO));
  assert_false(seems_b_format(ears, even, false, PINFOLD_LAYOUT_AUTO));
  assert_false(seems_b_format(fuma, (float[4]){0}, false, PINFOLD_LAYOUT_AUTO));
  assert_false(seems_b_format(fuma, even, true, PINFOLD_LAYOUT_AUTO)); // A crossover.
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(auto_takes_the_first_that_fits),
      cmocka_unit_test(hesuvi_from_stereo_and_surround),
      cmocka_unit_test(matrices_in_other_orders),
      cmocka_unit_test(files_stand_side_by_side),
      cmocka_unit_test(packed_matrices),
      cmocka_unit_test(a_misfit_says_what_would_fit),
      cmocka_unit_test(files_are_fitted_to_plugins),
      cmocka_unit_test(a_matrix_takes_a_corner_of_a_plugin),
      cmocka_unit_test(every_file_fits_every_plugin),
      cmocka_unit_test(names_go_both_ways),
      cmocka_unit_test(impulcifers_file_goes_to_two_ears),
      cmocka_unit_test(a_file_for_each_ear),
      cmocka_unit_test(only_b_format_is_warned_of),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
