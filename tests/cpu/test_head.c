// SPDX-License-Identifier: ISC
#include "base/numbers.h"
#include "cpu/rig.h"

#include <string.h>

static CpuHead *head_of(Rig *rig) {
  CpuHead *head = NULL;
  if (!rig->head_spectra)
    assert_int_equal(head_spectra_new(&rig->table, &rig->head_spectra, NULL), PINFOLD_OK);
  assert_int_equal(cpu_head_new(rig->head_spectra, &rig->history, &head, NULL), PINFOLD_OK);
  return head;
}

/// Calls of `call` frames, cut at blocks; of changing length if that is 0.
static void play(Rig *rig, CpuHead *head, size_t from, size_t to, uint32_t call) {
  TestRandom random = {rig->shape.seed};
  const uint32_t size = rig->shape.partition;
  while (from < to) {
    const size_t wanted = call ? call : test_random_size(&random, 1, 4 * size);
    const size_t frames = MIN(wanted, MIN(size - from % size, to - from));
    rig_feed(rig, from, from + frames);
    float *out[PINFOLD_MAX_CHANNELS];
    for (uint32_t c = 0; c < rig->output.channels; c++)
      out[c] = rig->output.samples[c] + from;
    cpu_head_process(head, rig_stream_frame(rig, from), (uint32_t)frames, out);
    from += frames;
  }
}

static void calls_of_any_length_give_the_convolution(void **state) {
  (void)state;
  static const uint32_t calls[] = {0, 1, 2, 37, 4096};
  TestRandom random = {1};
  for (size_t round = 0; round < 200; round++) {
    Rig rig;
    rig_init(&rig, rig_random_shape(&random));
    CpuHead *head = head_of(&rig);
    play(&rig, head, 0, rig.frames, calls[round % COUNT_OF(calls)]);
    assert_db_below(rig_error_db(&rig, 0), RIG_ERROR_DB);
    cpu_head_free(head);
    rig_free(&rig);
  }
}

static void unseen_input_is_taken_from_the_history(void **state) {
  (void)state;
  TestRandom random = {2};
  for (int round = 0; round < 100; round++) {
    Rig rig;
    rig_init(&rig, rig_random_shape(&random));
    CpuHead *head = head_of(&rig);
    const uint32_t resume = test_random_size(&random, 1, (uint32_t)rig.frames * 3 / 4);
    const uint32_t pause = round % 2 ? 0 : test_random_between(&random, 0, resume);
    play(&rig, head, 0, pause, 0);
    rig_feed(&rig, pause, resume);
    if (round % 3 == 0)
      cpu_head_prime(head, rig_stream_frame(&rig, (pause + resume) / 2));
    play(&rig, head, resume, rig.frames, 0);
    assert_db_below(rig_error_db(&rig, resume), RIG_ERROR_DB);
    cpu_head_free(head);
    rig_free(&rig);
  }
}

static void silence_ends_in_exact_zeros(void **state) {
  (void)state;
  for (uint32_t round = 0; round < 6; round++) {
    const bool cleared = round % 2;
    const size_t sound = 10 * 64, quiet = cleared ? sound : sound + 4 * 64;
    Rig rig;
    rig_init(&rig, (RigShape){2, 2, .partition = 64, .partitions = 4, .blocks = 20});
    for (uint32_t c = 0; c < 2; c++)
      memset(rig.input.samples[c] + sound, 0, (rig.frames - sound) * sizeof(float));
    CpuHead *head = head_of(&rig);
    play(&rig, head, 0, sound, 0);
    if (cleared) {
      rig_silence_before(&rig, sound);
      cpu_head_clear(head);
    }
    play(&rig, head, sound, rig.frames, (uint32_t[]){1, 37, 64}[round / 2]);
    for (size_t frame = quiet; frame < rig.frames; frame++)
      assert_true(rig.output.samples[0][frame] == 0 && rig.output.samples[1][frame] == 0);
    cpu_head_free(head);
    rig_free(&rig);
  }
}

static void a_partition_that_is_too_small_is_refused(void **state) {
  (void)state;
  Rig rig;
  rig_init(&rig, (RigShape){1, 1, .partition = 8, .partitions = 1, .blocks = 2});
  PinfoldError why;
  assert_int_equal(head_spectra_new(&rig.table, &rig.head_spectra, &why), PINFOLD_BAD_ARGUMENT);
  assert_non_null(strstr(why.message, "8 taps"));
  assert_null(rig.head_spectra);
  rig_free(&rig);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(calls_of_any_length_give_the_convolution),
      cmocka_unit_test(unseen_input_is_taken_from_the_history),
      cmocka_unit_test(silence_ends_in_exact_zeros),
      cmocka_unit_test(a_partition_that_is_too_small_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
