// SPDX-License-Identifier: ISC
#include "plugin/rig.h"

#include "plugin/ladspa_host.h"
#include "plugin/sounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Rig rig_new(size_t period) {
  Rig rig = {.period = period,
             .files = {write_ir("rig-1.wav", 4, period, 1), write_ir("rig-2.wav", 4, period, 2)},
             .noise = test_audio_noise(2, 2 * period, 48000, 3)};
  for (unsigned i = 0; i < 2; i++)
    memcpy(rig.noise.samples[i] + period, rig.noise.samples[i], period * sizeof(float));
  for (unsigned i = 0; i < 2; i++) {
    TestAudio ir = test_audio_read(rig.files[i]);
    rig.through[i] = test_reference_in_layout(&rig.noise, &ir, "matrix");
    test_audio_free(&ir);
  }
  ladspa_write_slots("[1]\nir = ../../rig-1.wav\n[2]\nir = ../../rig-2.wav\n");
  return rig;
}

void rig_free(Rig *rig) {
  test_audio_free(&rig->noise);
  test_reference_free(&rig->through[0]);
  test_reference_free(&rig->through[1]);
}

static double expected(const Rig *rig, unsigned which, unsigned channel, size_t frame,
                       float latency) {
  const size_t back = (size_t)latency % rig->period;
  return rig->through[which]
      .samples[channel][rig->period + (rig->period + frame - back) % rig->period];
}

bool rig_hears(const Rig *rig, const TestAudio *out, unsigned which, float latency) {
  double error = 0;
  double signal = 0;
  for (unsigned channel = 0; channel < 2; channel++) {
    for (size_t i = 0; i < rig->period; i++) {
      const double right = expected(rig, which, channel, i, latency);
      error += (out->samples[channel][i] - right) * (out->samples[channel][i] - right);
      signal += right * right;
    }
  }
  return 10 * log10(error / signal) <= EXACT_DB;
}

bool rig_hears_a_blend(const Rig *rig, const TestAudio *out, float latency) {
  const double rounding = 5e-6;
  for (unsigned channel = 0; channel < 2; channel++) {
    for (size_t i = 0; i < rig->period; i++) {
      const double a = expected(rig, 0, channel, i, latency);
      const double b = expected(rig, 1, channel, i, latency);
      if (!(fabs(out->samples[channel][i] - (a + b) / 2) <= fabs(a - b) / 2 + rounding))
        return false;
    }
  }
  return true;
}

bool rig_is_on_backend(float in_use) {
  static const char *const names[] = {"cpu", "resident", "cufft"};
  const char *asked = getenv("PINFOLD_BACKEND");
  return !asked || strcmp(asked, "auto") == 0 || strcmp(asked, names[(int)in_use]) == 0;
}

void rig_need_backend(float in_use) {
  if (!rig_is_on_backend(in_use))
    test_skip_program("the back end that PINFOLD_BACKEND names is not there");
}
