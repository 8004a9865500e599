// SPDX-License-Identifier: ISC
// Matrices that stay in their files, and slices.
#include "loading.h"

#include <pthread.h>
#include <stdio.h>

static const PinfoldShaping everything = {.trim = true,
                                          .fade_out_ms = 2,
                                          .reverse = true,
                                          .stretch_percent = 10,
                                          .high_cut_hz = 9000,
                                          .width_percent = 50,
                                          .normalise = PINFOLD_NORMALISE_ENERGY};

static PinfoldIrOptions packed_options(const char **path, uint32_t outputs) {
  *path = save("packed.wav", test_audio_noise(outputs, 5 * 300, 44100, outputs));
  return (PinfoldIrOptions){
      .files = path, .file_count = 1, .layout = PINFOLD_LAYOUT_PACKED, .inputs = 5};
}

/// The other order in which an executor may read.
static void assert_same_by_output(const PinfoldFilter *streamed, const PinfoldFilter *held) {
  for (uint32_t cell = 0; cell < pinfold_filter_paths(held); cell++) {
    float *taps = read_path(held, cell % 5, cell / 5);
    assert_path(streamed, cell % 5, cell / 5, taps, pinfold_filter_length(held));
    free(taps);
  }
}

static void read_path_by_path_it_is_the_same(void **state) {
  (void)state;
  const uint64_t limits[] = {1, 3000, 11999};
  for (unsigned variant = 0; variant < 4; variant++) {
    const char *path;
    PinfoldIrOptions options = packed_options(&path, variant < 2 ? 7 : 2);
    options.rate = variant % 2 ? 48000 : 0;
    options.shaping = variant ? everything : (PinfoldShaping){0};
    PinfoldIr *held = must_load(&options);
    for (size_t l = 0; l < COUNT_OF(limits); l++) {
      options.memory_limit = limits[l];
      PinfoldIr *streamed = must_load(&options);
      assert_true(held->in_memory && !streamed->in_memory);
      assert_part_of(streamed->filter, held->filter, 0);
      assert_same_by_output(streamed->filter, held->filter);
      pinfold_ir_free(streamed);
    }
    pinfold_ir_free(held);
  }
}

static void slices_equal_the_whole(void **state) {
  (void)state;
  for (uint32_t outputs = 2; outputs <= 6; outputs += 4) {
    const char *path;
    PinfoldIrOptions options = packed_options(&path, outputs);
    options.rate = 48000;
    options.shaping = everything;
    PinfoldIr *whole = must_load(&options);
    options.slice_count = outputs / 2;
    for (; options.slice_first < outputs; options.slice_first += options.slice_count) {
      PinfoldIr *slice = must_load(&options);
      assert_dimensions(slice, 5, outputs / 2, 5 * outputs / 2);
      assert_true(slice->in_memory && slice->all_outputs == outputs);
      assert_part_of(slice->filter, whole->filter, options.slice_first);
      pinfold_ir_free(slice);
    }
    must_refuse(&options, PINFOLD_BAD_LAYOUT, "there are no outputs");
    pinfold_ir_free(whole);
  }
}

static void only_a_held_filter_outlives_its_file(void **state) {
  (void)state;
  const char *path = save_numbered("going.wav", 2, 2);
  PinfoldIr *held = must_load(OPTIONS(path)),
            *streamed = must_load(OPTIONS(path, .memory_limit = 1));
  float tap;
  PinfoldError why;
  save_numbered("going.wav", 2, 3);
  assert_int_equal(pinfold_filter_read(streamed->filter, 0, 0, 0, 1, &tap, &why), PINFOLD_IO_ERROR);
  assert_int_equal(remove(path), 0);
  assert_int_equal(pinfold_filter_read(streamed->filter, 0, 0, 0, 1, &tap, &why), PINFOLD_IO_ERROR);
  assert_non_null(strstr(why.message, "going.wav: changed or went away"));
  assert_path(held->filter, 1, 1, TAPS(200, 201));
  pinfold_ir_free(streamed);
  pinfold_ir_free(held);
}

static void a_matrix_of_terabytes_is_never_held(void **state) {
  (void)state;
  const char *path = test_scratch("huge.conf");
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  for (int cell = 0; cell < 256 * 256; cell++)
    assert_true(fprintf(file, "/impulse/dirac %d %d %d 16777215\n", cell / 256 + 1, cell % 256 + 1,
                        cell) > 0);
  assert_int_equal(fclose(file), 0);
  PinfoldIr *ir = must_load(OPTIONS(path));
  assert_dimensions(ir, 256, 256, 65536);
  assert_false(ir->in_memory);
  float tap;
  assert_int_equal(pinfold_filter_read(ir->filter, 255, 254, 16777215, 1, &tap, NULL), PINFOLD_OK);
  assert_near(tap, 65534, 0);
  pinfold_ir_free(ir);
}

typedef struct {
  const PinfoldIrOptions *options;
  const PinfoldFilter *shared;
  bool same;
} Job;

static void *load_and_compare(void *context) {
  Job *job = context;
  PinfoldIr *own = must_load(job->options);
  job->same = true;
  for (uint32_t cell = 0; cell < 15; cell++) {
    float *a = read_path(own->filter, cell / 3, cell % 3),
          *b = read_path(job->shared, cell / 3, cell % 3);
    for (size_t i = 0; i < pinfold_filter_length(own->filter); i++)
      job->same = job->same && a[i] == b[i];
    free(a);
    free(b);
  }
  pinfold_ir_free(own);
  return NULL;
}

static void threads_load_and_read_at_once(void **state) {
  (void)state;
  const char *path;
  PinfoldIrOptions options = packed_options(&path, 3);
  options.rate = 96000;
  options.memory_limit = 1;
  PinfoldIr *shared = must_load(&options);
  pthread_t threads[6];
  Job jobs[COUNT_OF(threads)];
  for (size_t t = 0; t < COUNT_OF(threads); t++) {
    jobs[t] = (Job){&options, shared->filter, false};
    assert_int_equal(pthread_create(&threads[t], NULL, load_and_compare, &jobs[t]), 0);
  }
  for (size_t t = 0; t < COUNT_OF(threads); t++) {
    pthread_join(threads[t], NULL);
    assert_true(jobs[t].same);
  }
  pinfold_ir_free(shared);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(read_path_by_path_it_is_the_same),
      cmocka_unit_test(slices_equal_the_whole),
      cmocka_unit_test(only_a_held_filter_outlives_its_file),
      cmocka_unit_test(a_matrix_of_terabytes_is_never_held),
      cmocka_unit_test(threads_load_and_read_at_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
