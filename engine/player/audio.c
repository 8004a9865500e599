// SPDX-License-Identifier: ISC
// The player's part of the audio callback.
#include "player/player.h"

#include "base/clock.h"
#include "base/hot.h"
#include "base/samples.h"
#include "player/automation.h"
#include "stream/call.h"
#include "stream/engine.h"

#include <math.h>

enum {
  WAIT_SECONDS = 60,
  /// Calls of one length that show the host's period, which its hints often do not.
  STEADY_CALLS = 16,
  /// With no meters, one short call in this many is timed. It is odd, as costly calls come in
  /// powers of two.
  TIMING_STRIDE = 7,
  SHORT_CALL = 256,
};

/// Whether no sound card seems to wait. It may make a system call, so ask seldom.
__attribute__((cold)) static bool is_file_tool(const PinfoldPlayer *player, PinfoldPace pace) {
  if (!player->setup.own_thread || pace != PINFOLD_PACE_UNKNOWN)
    return false;
  Call call = call_begin(PINFOLD_LATE_AUTO, pace);
  return !call_drops(&call);
}

/// Does the work here, as a host's worker may only run between calls.
static void finish_work(PinfoldPlayer *player) {
  const uint64_t served = atomic_load(&player->served);
  if (served < player->patient_from)
    return;
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += WAIT_SECONDS;
  if (pthread_mutex_timedlock(&player->work_lock, &limit) != 0) {
    player->patient_from = served + 1;
    return;
  }
  if (pinfold_player_busy(player))
    player_work(player);
  pthread_mutex_unlock(&player->work_lock);
}

__attribute__((cold)) static void prepare(PinfoldPlayer *player, PinfoldPace pace) {
  Audio *audio = &player->audio;
  const bool first = !audio->started;
  if (pinfold_player_busy(player) &&
      (pace == PINFOLD_PACE_FREEWHEEL || (first && is_file_tool(player, pace))))
    finish_work(player);
  // What the engine has at the start may be the wrong file or level, and has not been heard yet.
  if (first) {
    audio->holding = atomic_load(&player->named_layers) != 0;
    player->held_for = atomic_load(&player->asked);
  }
  if (audio->holding && atomic_load(&player->served) >= player->held_for)
    audio->holding = false;
}

static void update_mix(PinfoldPlayer *player) {
  Audio *audio = &player->audio;
  const bool is_strict = atomic_load(&player->strict);
  float wet = audio->holding ? 0.0F : atomic_load(&player->wet), dry = 0.0F;
  if (!is_strict) {
    const float share = atomic_load(&player->wet_share);
    wet *= share;
    dry = atomic_load(&player->dry) + (1 - share) + (atomic_load(&player->passing) ? wet : 0.0F);
  }
  wet *= audio->gain;
  if (atomic_load(&player->bypass) && !is_strict) {
    dry = 1.0F;
    wet = 0.0F;
  }
  if (dry != audio->dry || wet != audio->wet)
    pinfold_set_mix(player->engine, dry, wet);
  audio->dry = dry;
  audio->wet = wet;
}

static void follow_block(PinfoldPlayer *player, size_t frames, PinfoldPace pace) {
  Audio *audio = &player->audio;
  if (pace == PINFOLD_PACE_FREEWHEEL || frames > UINT32_MAX)
    return;
  if (frames != audio->last_frames) {
    audio->last_frames = (uint32_t)frames;
    audio->equal_calls = 0;
  }
  if (audio->equal_calls == STEADY_CALLS || ++audio->equal_calls < STEADY_CALLS)
    return;
  // A new plan would arrive at a time that the clock picks, and change a file's last bits.
  if (player->told_to_drop || !is_file_tool(player, pace))
    pinfold_player_set_block(player, (uint32_t)frames);
}

/// A DAW without real-time priority looks like a file tool, but for the pace of its calls. A stall
/// or a pause does not change the verdict; running well ahead of the clock, as in an export, does.
HOT static void follow_pace(PinfoldPlayer *player, size_t frames, int64_t began, int64_t busy_ns) {
  Audio *audio = &player->audio;
  if (audio->span_frames >= audio->rate / 2) {
    const int64_t audio_ns = (int64_t)audio->span_frames * NS_PER_S / audio->rate;
    const int64_t clock_ns = began - audio->span_began;
    if (3 * clock_ns < 2 * audio_ns)
      engine_set_keeps_time(player->engine, false);
    else if (llabs(clock_ns - audio_ns) < audio_ns / 10 && audio->span_busy_ns < audio_ns * 3 / 4)
      engine_set_keeps_time(player->engine, true);
    audio->span_frames = 0;
  }
  if (audio->span_frames == 0) {
    audio->span_began = began;
    audio->span_busy_ns = 0;
  }
  audio->span_frames += frames;
  audio->span_busy_ns += busy_ns;
}

static void convolve(PinfoldPlayer *player, const float *const *in, float *const *out,
                     size_t frames) {
  Audio *audio = &player->audio;
  if (audio->channels)
    channels_process(audio->channels, player->engine, in, out, frames, !audio->started);
  else
    pinfold_process(player->engine, in, out, frames);
}

static void process_metered(PinfoldPlayer *player, const float *const *in, float *const *out,
                            size_t frames) {
  const Audio *audio = &player->audio;
  const int64_t began = clock_now();
  const float input_peak = meters_peak(in, audio->inputs, frames);
  convolve(player, in, out, frames);
  const float output_peak = meters_peak((const float *const *)out, audio->outputs, frames);
  const int64_t took = clock_now() - began;
  follow_pace(player, frames, began, took);
  meters_add(&player->meters, input_peak, output_peak, took, (float)frames / (float)audio->rate);
}

static void process_unmetered(PinfoldPlayer *player, const float *const *in, float *const *out,
                              size_t frames) {
  Audio *audio = &player->audio;
  if (audio->untimed_calls) {
    audio->untimed_calls--;
    audio->span_frames += frames;
    convolve(player, in, out, frames);
    return;
  }
  const int64_t began = clock_now();
  convolve(player, in, out, frames);
  audio->untimed_calls = frames <= SHORT_CALL ? TIMING_STRIDE - 1 : 0;
  follow_pace(player, frames, began, (clock_now() - began) * (audio->untimed_calls + 1));
}

static void watch_plan(PinfoldPlayer *player) {
  PinfoldStats stats;
  pinfold_stats(player->engine, &stats);
  if (stats.plans != atomic_load(&player->plans) && !pinfold_player_busy(player))
    player_ask(player);
}

HOT void pinfold_player_process(PinfoldPlayer *player, const float *const *in, float *const *out,
                                size_t frames) {
  Audio *audio = &player->audio;
  engine_prefetch(player->engine);
  const PinfoldPace pace = (PinfoldPace)atomic_load(&player->pace);
  if (audio->automates && (!audio->started || pace != audio->pace_seen))
    automation_restart(player);
  audio->pace_seen = pace;
  if (audio->automates)
    automation_advance(player, frames);
  if (!audio->started || audio->holding || pinfold_player_busy(player))
    prepare(player, pace);
  if (frames == 0)
    return;
  const uint32_t served = (uint32_t)atomic_load(&player->served);
  if (audio->is_live && served != audio->served_seen)
    automation_apply(player);
  audio->served_seen = served;
  update_mix(player);
  follow_block(player, frames, pace);
  if (audio->metered)
    process_metered(player, in, out, frames);
  else
    process_unmetered(player, in, out, frames);
  audio->started = true;
  watch_plan(player);
}

HOT bool pinfold_player_busy(const PinfoldPlayer *player) {
  return player_is_busy(player);
}

HOT bool pinfold_player_loading(const PinfoldPlayer *player) {
  return atomic_load(&player->served) < atomic_load(&player->load_asked);
}

HOT const PinfoldReport *pinfold_player_latest(PinfoldPlayer *player) {
  return player->reports[mailbox_newest(&player->report_box)];
}

void pinfold_player_reset(PinfoldPlayer *player) {
  pinfold_reset(player->engine);
  engine_set_keeps_time(player->engine, false);
  player->audio.started = false;
  player->audio.span_frames = 0;
  player->audio.untimed_calls = 0;
}

void pinfold_player_set_mix(PinfoldPlayer *player, float dry, float wet) {
  atomic_store(&player->dry, dry);
  atomic_store(&player->wet, wet);
}

void pinfold_player_set_bypass(PinfoldPlayer *player, bool bypass) {
  atomic_store(&player->bypass, bypass);
}

void pinfold_player_set_strict(PinfoldPlayer *player, bool strict) {
  if (atomic_exchange(&player->strict, strict) != strict && atomic_load(&player->named_layers))
    player_ask(player);
}

void pinfold_player_set_block(PinfoldPlayer *player, uint32_t block) {
  if (atomic_exchange(&player->block, block) == block)
    return;
  pinfold_set_block(player->engine, block);
  const uint32_t fixed = atomic_load(&player->fixed_block);
  if (block && fixed && block != fixed)
    pinfold_player_reload(player);
}

void pinfold_player_set_pace(PinfoldPlayer *player, PinfoldPace pace) {
  atomic_store(&player->pace, (int)pace);
  pinfold_set_pace(player->engine, pace);
}

void pinfold_player_meters(PinfoldPlayer *player, PinfoldMeters *meters) {
  *meters = meters_take(&player->meters);
}

bool pinfold_player_set_channel_gain(PinfoldPlayer *player, PinfoldSide side, uint32_t channel,
                                     float gain) {
  Channel *found = isfinite(gain) ? channels_find(player->audio.channels, side, channel) : NULL;
  if (found)
    found->gain = gain;
  return found != NULL;
}

bool pinfold_player_set_channel_mute(PinfoldPlayer *player, PinfoldSide side, uint32_t channel,
                                     bool mute) {
  Channel *found = channels_find(player->audio.channels, side, channel);
  if (found)
    found->is_muted = mute;
  return found != NULL;
}

void pinfold_player_channel_peaks(PinfoldPlayer *player, PinfoldSide side, float *peaks) {
  const uint32_t count = side == PINFOLD_INPUT ? player->setup.inputs : player->setup.outputs;
  for (uint32_t c = 0; c < count; c++) {
    Channel *found = channels_find(player->audio.channels, side, c);
    peaks[c] = found ? atomic_exchange(&found->peak, 0) : 0;
  }
}
