// SPDX-License-Identifier: ISC
#include "rig.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

Rig rig_new(TestAudio in) {
  Rig rig = {.controls = {.backend = PINFOLD_BACKEND_CPU},
             .in = in,
             .out = test_audio_silence(2, in.frames, RATE)};
  const PinfoldPlayerSetup setup = {
      2, 2, RATE, .settings = {.block = BLOCK}, .live = true, .channel_controls = true};
  assert_int_equal(pinfold_player_new(&setup, &rig.player, NULL), PINFOLD_OK);
  pinfold_player_set_pace(rig.player, PINFOLD_PACE_FREEWHEEL);
  return rig;
}

void rig_free(Rig *rig) {
  pinfold_player_free(rig->player);
  test_audio_free(&rig->in);
  test_audio_free(&rig->out);
}

void rig_play(Rig *rig, size_t end) {
  for (size_t run; rig->done < end; rig->done += run) {
    run = MIN(end - rig->done, BLOCK);
    const float *in[] = {rig->in.samples[0] + rig->done, rig->in.samples[1] + rig->done};
    float *out[] = {rig->out.samples[0] + rig->done, rig->out.samples[1] + rig->done};
    pinfold_player_set_controls(rig->player, &rig->controls);
    pinfold_player_set_live(rig->player, &rig->live);
    pinfold_player_process(rig->player, in, out, run);
  }
}

uint32_t rig_plans(const Rig *rig) {
  PinfoldStats stats;
  pinfold_stats(pinfold_player_engine(rig->player), &stats);
  return stats.plans;
}

double rig_error_db(const Rig *rig, PinfoldFilter *filter, size_t first) {
  const size_t length = pinfold_filter_length(filter);
  float *taps = test_zeros(4 * length + 1, sizeof *taps);
  TestPath paths[4];
  for (uint32_t p = 0; p < 4; p++) {
    paths[p] = (TestPath){p / 2, p % 2, taps + p * length, length};
    assert_int_equal(pinfold_filter_read(filter, p / 2, p % 2, 0, length, taps + p * length, NULL),
                     0);
  }
  TestReference expected = test_reference(&rig->in, paths, 4, 2, rig->done);
  const double error_db = test_difference(&rig->out, &expected, 0, first, rig->done).error_db;
  test_reference_free(&expected);
  free(taps);
  return error_db;
}

const char *write_room(const char *name, uint32_t channels, size_t frames, uint32_t rate,
                       uint64_t seed) {
  TestAudio ir = test_audio_ir(channels, frames, rate, 40, seed);
  for (uint32_t c = 0; c < channels; c++)
    for (size_t i = 1; i < frames; i++)
      ir.samples[c][i] = 0.3F * ir.samples[c][i] + 0.7F * ir.samples[c][i - 1];
  const char *path = test_scratch(name);
  test_audio_write(&ir, path);
  test_audio_free(&ir);
  return path;
}

const char *write_taps(const char *name, uint32_t channels, size_t delay, const float *gains) {
  TestAudio ir = test_audio_silence(channels, delay + 1, RATE);
  for (uint32_t c = 0; c < channels; c++)
    ir.samples[c][delay] = gains[c];
  const char *path = test_scratch(name);
  test_audio_write(&ir, path);
  test_audio_free(&ir);
  return path;
}

PinfoldFilter *load_stereo(const char *path, uint32_t channel) {
  const PinfoldIrOptions options = {
      .files = &path, .file_count = 1, .inputs = 2, .outputs = 2, .rate = RATE, .channel = channel};
  PinfoldIr *ir;
  assert_int_equal(pinfold_ir_load(&options, &ir, NULL), PINFOLD_OK);
  PinfoldFilter *filter = pinfold_filter_ref(ir->filter);
  pinfold_ir_free(ir);
  return filter;
}

TestAudio sine(double hz, size_t frames) {
  TestAudio audio = test_audio_silence(2, frames, RATE);
  for (size_t i = 0; i < frames; i++)
    audio.samples[0][i] = audio.samples[1][i] =
        (float)(0.5 * sin(2 * M_PI * hz * (double)i / RATE));
  return audio;
}
