// SPDX-License-Identifier: ISC
#include "cpu/rig.h"

#include "base/floats.h"
#include "base/numbers.h"
#include "support/require.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

RigShape rig_random_shape(TestRandom *random) {
  RigShape shape = {.ragged = true, .seed = test_random(random)};
  shape.inputs = test_random_between(random, 1, 4);
  shape.outputs = test_random_between(random, 1, 4);
  shape.partition = 16u << test_random_between(random, 0, 5);
  shape.partitions = test_random_size(random, 1, 12);
  shape.blocks = 3 * shape.partitions + 12;
  // Half of them pass block 2^32.
  shape.first_block = test_random(random) % 2 ? 0 : UINT32_MAX - 5u;
  return shape;
}

/// Silences a stretch that leaves the first and last sample.
static void cut_hole(float *samples, size_t count, TestRandom *random) {
  const uint32_t from = test_random_between(random, 1, (uint32_t)count - 1);
  const uint32_t to = test_random_between(random, from, (uint32_t)count - 1);
  memset(samples + from, 0, (to - from) * sizeof *samples);
}

/// `taps` has room for each path, and `paths` gets those that are present.
static size_t set_paths(PinfoldFilter *filter, const RigShape *shape, float *taps, TestPath *paths,
                        TestRandom *random) {
  const uint32_t span = shape->partition * shape->partitions;
  size_t count = 0;
  for (uint32_t cell = 0; cell < shape->inputs * shape->outputs; cell++) {
    float *own = taps + (size_t)cell * (shape->offset + span);
    TestPath path = {cell / shape->outputs, cell % shape->outputs, own + shape->offset, span};
    const uint32_t kind = shape->ragged && count > 0 ? test_random_between(random, 0, 5) : 0;
    if (kind == 1)
      continue;
    if (kind == 2) {
      path.taps = paths[0].taps;
      assert_int_equal(pinfold_filter_share_path(filter, path.input, path.output, 0, 0, NULL),
                       PINFOLD_OK);
    } else {
      if (kind == 3)
        path.length = test_random_between(random, 1, span);
      test_noise_ir(own + shape->offset, path.length, 0, test_random(random));
      if (kind == 4)
        cut_hole(own + shape->offset, span, random);
      if (kind == 5)
        memset(own + shape->offset, 0, test_random_between(random, 1, span - 1) * sizeof *own);
      assert_int_equal(pinfold_filter_set_path(filter, path.input, path.output, own,
                                               shape->offset + path.length, NULL),
                       PINFOLD_OK);
    }
    paths[count++] = path;
  }
  return count;
}

static void init_input(Rig *rig, TestRandom *random) {
  const RigShape *shape = &rig->shape;
  rig->input = test_audio_silence(shape->inputs, rig->frames, RIG_RATE);
  for (uint32_t c = 0; c < shape->inputs; c++) {
    test_noise(rig->input.samples[c], rig->frames, test_random(random));
    for (int hole = 0; shape->ragged && hole < 2; hole++)
      cut_hole(rig->input.samples[c], rig->frames - 2 * shape->partition, random);
  }
  History *history = &rig->history;
  history->channels = shape->inputs;
  history->channel_stride = history->capacity = (uint32_t)rig->frames;
  history->begin = rig_stream_frame(rig, 0);
  history->samples = floats_new(shape->inputs * rig->frames);
  assert_non_null(history->samples);
  for (size_t at = 0; at < shape->inputs * rig->frames; at++)
    history->samples[at] = NAN;
}

void rig_init(Rig *rig, RigShape shape) {
  TestRandom random = {shape.seed};
  *rig = (Rig){.shape = shape, .frames = (size_t)shape.blocks * shape.partition};
  init_input(rig, &random);
  rig->output = test_audio_silence(shape.outputs, rig->frames, RIG_RATE);

  const size_t cells = (size_t)shape.inputs * shape.outputs;
  float *taps =
      test_zeros(cells, (shape.offset + shape.partition * shape.partitions) * sizeof *taps);
  TestPath *paths = test_zeros(cells, sizeof *paths);
  PinfoldFilter *filter = NULL;
  assert_int_equal(pinfold_filter_new(shape.inputs, shape.outputs, RIG_RATE, &filter, NULL),
                   PINFOLD_OK);
  const size_t path_count = set_paths(filter, &shape, taps, paths, &random);
  rig->expected = test_reference(&rig->input, paths, path_count, shape.outputs, rig->frames);
  const PinfoldLevel level = {
      .partition = shape.partition, .partitions = shape.partitions, .offset = shape.offset};
  assert_int_equal(spectra_table_init(&rig->table, filter, &level, 0, NULL), PINFOLD_OK);
  rig->filter = filter;
  free(taps);
  free(paths);
}

void rig_free(Rig *rig) {
  head_spectra_free(rig->head_spectra);
  spectra_table_free(&rig->table);
  pinfold_filter_unref(rig->filter);
  free(rig->history.samples);
  test_audio_free(&rig->input);
  test_audio_free(&rig->output);
  test_reference_free(&rig->expected);
}

uint64_t rig_stream_frame(const Rig *rig, size_t frame) {
  return rig->shape.first_block * rig->shape.partition + frame;
}

void rig_feed(Rig *rig, size_t from, size_t to) {
  for (size_t frame = from; frame < to; frame++)
    for (uint32_t c = 0; c < rig->shape.inputs; c++)
      history_at(&rig->history, rig_stream_frame(rig, frame))[c * rig->history.channel_stride] =
          rig->input.samples[c][frame];
}

void rig_silence_before(Rig *rig, size_t frame) {
  rig->history.begin = rig_stream_frame(rig, frame);
}

double rig_error_db(const Rig *rig, size_t frame) {
  return test_difference(&rig->output, &rig->expected, 0, frame, rig->frames).error_db;
}
