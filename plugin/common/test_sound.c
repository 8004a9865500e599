// SPDX-License-Identifier: ISC
#include "common/test_sound.h"

#include "base/numbers.h"

#include <math.h>

/// Cabinets are sold at lengths of up to half a second.
#define LONGEST_CABINET_SECONDS 0.6

static const float seconds[] = {[TEST_SOUND_DRUM] = 0.25F, [TEST_SOUND_CHORD] = 1.2F};

static bool is_short(const PinfoldPlan *plan, uint32_t rate) {
  double taps = 0;
  for (uint32_t l = 0; l < plan->level_count; l++)
    taps += (double)plan->levels[l].partition * plan->levels[l].partitions;
  return taps < LONGEST_CABINET_SECONDS * rate;
}

TestPlayer test_sound_start(TestSound sound, const PinfoldPlan *plan, uint32_t rate) {
  if (sound == TEST_SOUND_AUTO)
    sound = is_short(plan, rate) ? TEST_SOUND_CHORD : TEST_SOUND_DRUM;
  const uint32_t frames = sound == TEST_SOUND_CLICK ? 1 : (uint32_t)(seconds[sound] * (float)rate);
  return (TestPlayer){.frames_left = frames, .rate = rate, .sound = sound, .seed = 1};
}

/// A snare: a skin that drops in pitch, and wires.
static float drum(TestPlayer *player, float time) {
  player->seed = player->seed * 1664525U + 1013904223U;
  const float noise = (float)(player->seed >> 8) / 0x1p23F - 1;
  player->low += fminf(30000 / (float)player->rate, 1) * (noise - player->low);
  const float turns = 180 * time + 0.8F * (1 - expf(-time / 0.01F));
  return 0.22F * sinf(2 * (float)M_PI * turns) * expf(-time / 0.03F) +
         0.28F * player->low * expf(-time / 0.04F);
}

/// A power chord on the low strings, through an overdriven amplifier with no loudspeaker.
static float chord(float time) {
  static const float strings_hz[] = {82.41F, 123.6F, 165.1F};
  float sum = 0;
  for (size_t s = 0; s < COUNT_OF(strings_hz); s++) {
    const float angle = 2 * (float)M_PI * strings_hz[s] * fmaxf(time - 0.012F * (float)s, 0);
    sum += sinf(angle) + 0.6F * sinf(2 * angle) + 0.4F * sinf(3 * angle);
  }
  return 0.15F * tanhf(12 * expf(-time) * sum);
}

float test_sound_next(TestPlayer *player) {
  if (!player->frames_left)
    return 0;
  const float rate = (float)player->rate, time = (float)player->frame++ / rate;
  const float release = fminf((float)player->frames_left-- / (0.05F * rate), 1);
  if (player->sound == TEST_SOUND_CLICK)
    return 0.5F;
  return release * (player->sound == TEST_SOUND_DRUM ? drum(player, time) : chord(time));
}
