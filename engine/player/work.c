// SPDX-License-Identifier: ISC
// Turns what is wanted into what sounds.
#include "player/player.h"

#include "base/error.h"
#include "stream/engine.h"

#include <malloc.h>

typedef struct {
  Wanted wanted;
  uint32_t block; ///< The period that the last load was for; 0 if the engine chose.
  Reading fresh;  ///< Files that were read for this job, and are in the engine if `replaced`.
  bool replaced;  ///< Other files sound now.
  bool adjusted;  ///< The job's shaping and settings sound now.
  PinfoldStatus status;
  PinfoldError error;
} Job;

static bool suits(const Reading *reading, const Wanted *wanted) {
  return reading->source == wanted->source && reading->layout == wanted->layout &&
         reading_can_shape(reading, &wanted->shaping);
}

static PinfoldStatus sound(PinfoldPlayer *player, const Reading *reading, Job *job,
                           PinfoldError *why) {
  const Wanted *wanted = &job->wanted;
  if (!reading->ir && !player->played.reading.ir)
    return PINFOLD_OK;
  PinfoldSettings settings = wanted->settings;
  settings.backend = settings.backend ? settings.backend : player->auto_backend;
  settings.timing = settings.timing ? settings.timing : player->auto_timing;
  const uint32_t block = atomic_load(&player->block);
  job->block = settings.block = block ? block : settings.block;

  PinfoldFilter *filter = NULL;
  PinfoldStatus status = reading_filter(reading, &wanted->shaping, &filter, why);
  if (!status)
    status = pinfold_load(player->engine, filter, &settings, why);
  pinfold_filter_unref(filter);
  if (status && why && reading->ir)
    error_format(why, "%s: %s", reading->source->options.files[0], why->message);
  return status;
}

static void replace_files(PinfoldPlayer *player, Job *job) {
  Wanted *wanted = &job->wanted;
  if (wanted->steps) {
    job->status = reading_step(wanted->source, wanted->steps, wanted->layout, &wanted->shaping,
                               &job->fresh, &job->error);
  } else if (!wanted->reread && suits(&wanted->given, wanted)) {
    job->fresh = wanted->given;
    wanted->given = (Reading){0};
  } else {
    job->status =
        reading_make(wanted->source, wanted->layout, &wanted->shaping, &job->fresh, &job->error);
  }
  if (!job->status)
    job->status = sound(player, &job->fresh, job, &job->error);
  job->replaced = job->adjusted = !job->status;
}

/// The controls also act on files that sound in place of ones that failed.
static void adjust_files(PinfoldPlayer *player, Job *job) {
  const Played *played = &player->played;
  const Wanted *wanted = &job->wanted;
  if (!played->reading.ir || !reading_can_shape(&played->reading, &wanted->shaping) ||
      (shaping_equal(&played->shaping, &wanted->shaping) &&
       played->settings_serial == wanted->settings_serial))
    return;
  const PinfoldStatus status =
      sound(player, &played->reading, job, job->status ? NULL : &job->error);
  job->adjusted = !status;
  job->status = job->status ? job->status : status;
}

static void carry_out(PinfoldPlayer *player, Job *job) {
  const Wanted *wanted = &job->wanted;
  if (wanted->steps || wanted->reread || !suits(&player->played.reading, wanted))
    replace_files(player, job);
  if (!job->replaced)
    adjust_files(player, job);
}

static void take_job(PinfoldPlayer *player, Job *job) {
  pthread_mutex_lock(&player->lock);
  if (!player_absorb(player))
    job->status = FAIL_NO_MEMORY(&job->error);
  if (player->selection_due && player->setup.select) {
    const uint32_t number = player->selection;
    player->selection_due = false;
    player->selecting = true;
    pthread_mutex_unlock(&player->lock);
    job->status = player->setup.select(player->setup.context, player, number, &job->error);
    pthread_mutex_lock(&player->lock);
    player->selecting = false;
  }
  Wanted *wanted = &player->wanted;
  job->wanted = *wanted;
  source_ref(wanted->source);
  wanted->changed = wanted->reread = false;
  wanted->steps = 0;
  wanted->given = (Reading){0};
  pthread_mutex_unlock(&player->lock);
}

/// Afterwards `job->fresh` holds what is no longer needed.
static void record(PinfoldPlayer *player, Job *job) {
  Played *played = &player->played;
  pthread_mutex_lock(&player->lock);
  if (job->replaced) {
    const Reading old = played->reading;
    played->reading = job->fresh;
    job->fresh = old;
  }
  if (job->adjusted) {
    played->shaping = job->wanted.shaping;
    played->settings_serial = job->wanted.settings_serial;
  }
  played->status = job->status;
  played->error = job->status ? job->error : (PinfoldError){""};
  // The name follows the sound, after a step or a failure, unless a newer one is waiting.
  Wanted *wanted = &player->wanted;
  if (wanted->source == job->wanted.source && played->reading.ir &&
      (job->replaced || !wanted->source->keep_name)) {
    source_unref(wanted->source);
    wanted->source = source_ref(played->reading.source);
  }
  pthread_mutex_unlock(&player->lock);

  const bool idle_step = job->wanted.steps && job->wanted.source->options.file_count == 0;
  if (job->replaced || (job->status && !idle_step))
    atomic_store(&player->passing, !job->status && !played->reading.ir);
}

/// A dense matrix's taps are half as large as its spectra. On the CPU nothing needs them in a
/// hurry, so they are read again when the shaping, the settings or the period change.
static void drop_dense_taps(PinfoldPlayer *player, uint32_t asked_block) {
  enum { DENSE_PATHS = 64, LONG_TAPS = 4096 };
  PinfoldIr *ir = player->played.reading.ir;
  const bool drops = ir && ir->in_memory && pinfold_filter_paths(ir->filter) >= DENSE_PATHS &&
                     pinfold_filter_length(ir->filter) >= LONG_TAPS &&
                     engine_release_filter(player->engine);
  if (!drops) {
    atomic_store(&player->fixed_block, 0);
    return;
  }
  pinfold_filter_unref(ir->filter);
  ir->filter = NULL;
#ifdef __GLIBC__
  malloc_trim(0); // The taps lay between blocks that stay, and free would keep their pages.
#endif
  PinfoldPlan plan;
  pinfold_current_plan(player->engine, &plan);
  const uint32_t fixed = asked_block ? asked_block : plan.block;
  atomic_store(&player->fixed_block, fixed);
  // The period may have changed during the load.
  const uint32_t block = atomic_load(&player->block);
  if (block && block != fixed)
    pinfold_player_reload(player);
}

/// True if the engine has made a plan since the last call.
static bool note_plan(PinfoldPlayer *player) {
  PinfoldStats stats;
  PinfoldPlan plan = {0};
  pinfold_stats(player->engine, &stats);
  if (player->played.reading.ir)
    pinfold_current_plan(player->engine, &plan);
  pthread_mutex_lock(&player->lock);
  player->played.plan = plan;
  player->played.health = stats.health;
  pthread_mutex_unlock(&player->lock);
  return atomic_exchange(&player->plans, stats.plans) != stats.plans;
}

void player_work(PinfoldPlayer *player) {
  const uint64_t asked = atomic_load(&player->asked);
  Job job = {0};
  take_job(player, &job);
  if (job.wanted.changed)
    carry_out(player, &job);
  const bool acted = job.wanted.changed || job.status;
  const bool had_files = player->played.reading.ir != NULL;
  if (acted)
    record(player, &job);
  if (job.adjusted)
    drop_dense_taps(player, job.block);
  const bool planned = note_plan(player);

  if (job.status)
    player_announce(player, PINFOLD_NEWS_FAILED);
  else if (job.replaced && (had_files || player->played.reading.ir))
    player_announce(player, PINFOLD_NEWS_LOADED);
  else if (job.adjusted && had_files)
    player_announce(player, PINFOLD_NEWS_CHANGED);
  else if (planned && had_files)
    player_announce(player, PINFOLD_NEWS_PLAN);
  else if (acted)
    (void)player_publish(player);
  atomic_store(&player->served, asked);

  reading_clear(&job.fresh);
  reading_clear(&job.wanted.given);
  source_unref(job.wanted.source);
}

PinfoldStatus pinfold_player_work(PinfoldPlayer *player, PinfoldError *why) {
  pthread_mutex_lock(&player->work_lock);
  if (player_is_busy(player))
    player_work(player);
  const PinfoldStatus status = player->played.status;
  if (status && why)
    *why = player->played.error;
  pthread_mutex_unlock(&player->work_lock);
  return status;
}
