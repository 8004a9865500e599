// SPDX-License-Identifier: ISC
// Turns what is wanted into what sounds.
#include "player/player.h"

#include "base/error.h"
#include "ir/blend/design.h"
#include "lane/filter.h"
#include "player/sounding.h"
#include "stream/engine.h"

#include <malloc.h>
#include <string.h>

static const PinfoldShaping no_shaping;

typedef struct {
  Reading fresh; ///< Files that were read for this job.
  PinfoldStatus status;
  PinfoldError error;
} JobLayer;

typedef struct {
  Wanted wanted;
  JobLayer layers[PINFOLD_LAYERS];
  uint32_t block;    ///< The period that the last load was for; 0 if the engine chose.
  uint32_t replaced; ///< A bit for each layer whose fresh reading sounds now.
  bool adjusted;     ///< The job's shaping and settings sound now.
  PinfoldStatus status;
  PinfoldError error;
} Job;

/// Shaping is left for later where that gives the same result.
static ReadingOptions options_for(const Wanted *wanted, uint32_t l) {
  const PinfoldIrOptions *own = &wanted->layers[l].source->options;
  const float channel =
      pinfold_live_get(&wanted->live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_CHANNEL));
  return (ReadingOptions){wanted->layout,  channel > 0 ? (uint32_t)channel : own->channel,
                          wanted->latency, own->slice_count ? wanted->shaping : no_shaping,
                          wanted->moves,   wanted->interpolates,
                          wanted->strict};
}

/// Whether the filter is to be the first layer's, with nothing but the shaping done to it.
static bool is_only_shaped(const Wanted *wanted) {
  bool is_so = wanted->bakes && memcmp(&wanted->live, &(PinfoldLive){0}, sizeof wanted->live) == 0;
  for (uint32_t l = 1; l < PINFOLD_LAYERS; l++)
    is_so = is_so && wanted->layers[l].source->options.file_count == 0;
  return is_so;
}

static bool can_shape(const Reading *reading, const Wanted *wanted) {
  if (!reading->ir)
    return true;
  const PinfoldShaping *applied = &reading->options.shaping;
  const bool is_slice = reading->source->options.slice_count > 0;
  return reading->ir->filter &&
         ((!is_slice && shaping_equal(applied, &no_shaping)) ||
          ((is_slice || is_only_shaped(wanted)) && shaping_equal(applied, &wanted->shaping)));
}

static bool suits(const Reading *reading, const Source *source, const ReadingOptions *options,
                  const Wanted *wanted) {
  if (!reading->ir)
    return source->options.file_count == 0;
  const ReadingOptions *had = &reading->options;
  if (reading->ir->bank &&
      (had->moves != options->moves || had->interpolates != options->interpolates))
    return false;
  return reading->source == source && had->layout == options->layout &&
         had->channel == options->channel && had->latency == options->latency &&
         can_shape(reading, wanted) && !reading_check(reading, wanted->strict, NULL);
}

/// Returns whether the layer has a fresh reading.
static bool read_layer(PinfoldPlayer *player, Job *job, uint32_t l) {
  WantedLayer *wanted = &job->wanted.layers[l];
  JobLayer *layer = &job->layers[l];
  const Reading *played = &player->played.layers[l].reading;
  const ReadingOptions options = options_for(&job->wanted, l);
  const bool rereads = wanted->reread && wanted->source->options.file_count > 0;
  if (wanted->steps) {
    layer->status =
        reading_step(wanted->source, wanted->steps, &options, &layer->fresh, &layer->error);
  } else if (!rereads && suits(played, wanted->source, &options, &job->wanted)) {
    return false;
  } else if (!rereads && wanted->given.ir &&
             suits(&wanted->given, wanted->source, &options, &job->wanted)) {
    layer->fresh = wanted->given;
    wanted->given = (Reading){0};
  } else {
    layer->status =
        reading_make(wanted->source, &options, played->ir, &layer->fresh, &layer->error);
  }
  // What strict refuses must not sound on in place of a file that fails: the fresh reading is
  // empty.
  return !layer->status || reading_check(played, options.strict, NULL);
}

/// Sounds the fresh readings of some layers, and the others' as they are played.
static PinfoldStatus sound(PinfoldPlayer *player, Job *job, uint32_t fresh, PinfoldError *why) {
  Readings readings;
  const char *name = NULL;
  for (uint32_t l = PINFOLD_LAYERS; l-- > 0;) {
    const bool is_fresh = fresh >> l & 1;
    const Reading *reading = is_fresh ? &job->layers[l].fresh : &player->played.layers[l].reading;
    readings.layers[l] = reading;
    if (reading->ir && (is_fresh || !fresh))
      name = reading->source->options.files[0];
    if (!can_shape(reading, &job->wanted))
      return FAIL(why, PINFOLD_BAD_FILE, "%s: would have to be read again, and cannot be",
                  reading->source->options.files[0]);
  }
  const uint32_t block = atomic_load(&player->block);
  job->block = block ? block : job->wanted.settings.block;
  const PinfoldStatus status = player_sound(player, &readings, &job->wanted, job->block, why);
  if (status && name)
    error_format(why, "%s: %s", name, why->message);
  job->adjusted = !status;
  return status;
}

/// The first failure is the one that is told.
static void note_failure(Job *job, PinfoldStatus status, const PinfoldError *error) {
  if (status && !job->status) {
    job->status = status;
    job->error = *error;
  }
}

static void replace_files(PinfoldPlayer *player, Job *job) {
  uint32_t fresh = 0;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    fresh |= (uint32_t)read_layer(player, job, l) << l;
  PinfoldError error;
  const PinfoldStatus status = fresh ? sound(player, job, fresh, &error) : PINFOLD_OK;
  job->replaced = status ? 0 : fresh;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    JobLayer *layer = &job->layers[l];
    if (status && (fresh >> l & 1) && !layer->status) {
      layer->status = status;
      layer->error = error;
    }
    note_failure(job, layer->status, &layer->error);
  }
}

static bool is_adjusted(const Played *played, const Wanted *wanted) {
  const PinfoldShaping fixed = shaping_part(&wanted->shaping, false);
  const PinfoldShaping fixed_before = shaping_part(&played->shaping, false);
  if (played->settings_serial != wanted->settings_serial || !shaping_equal(&fixed, &fixed_before))
    return false;
  return !wanted->bakes || (shaping_equal(&played->shaping, &wanted->shaping) &&
                            memcmp(&played->live, &wanted->live, sizeof wanted->live) == 0);
}

static void carry_out(PinfoldPlayer *player, Job *job) {
  PinfoldError error;
  if (job->wanted.changed) {
    replace_files(player, job);
    // The controls also act on files that sound in place of ones that failed.
    if (!job->replaced && player->played.present && !is_adjusted(&player->played, &job->wanted))
      note_failure(job, sound(player, job, 0, &error), &error);
  }
  if (!job->adjusted)
    note_failure(job, player_keep_up(player, &job->wanted, &error), &error);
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
  wanted->bakes = atomic_load(&player->bakes);
  job->wanted = *wanted;
  wanted->changed = wanted->is_renamed = false;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    wanted->layers[l] = (WantedLayer){.source = source_ref(wanted->layers[l].source)};
  pthread_mutex_unlock(&player->lock);
}

/// Afterwards the job's fresh reading holds what is no longer needed. [holding `lock`]
static void record_layer(PinfoldPlayer *player, Job *job, uint32_t l) {
  PlayedLayer *played = &player->played.layers[l];
  JobLayer *done = &job->layers[l];
  const bool replaced = job->replaced >> l & 1;
  if (replaced) {
    const Reading old = played->reading;
    played->reading = done->fresh;
    done->fresh = old;
  }
  played->status = done->status;
  played->error = done->status ? done->error : (PinfoldError){""};
  // The name follows the sound, after a step or a failure, unless a newer one is waiting.
  Source **named = &player->wanted.layers[l].source;
  if (*named == job->wanted.layers[l].source && played->reading.ir &&
      (replaced || !(*named)->keep_name)) {
    source_unref(*named);
    *named = source_ref(played->reading.source);
  }
}

static void record(PinfoldPlayer *player, Job *job) {
  Played *played = &player->played;
  pthread_mutex_lock(&player->lock);
  played->present = 0;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    record_layer(player, job, l);
    played->present |= (uint32_t)(played->layers[l].reading.ir != NULL) << l;
  }
  if (job->adjusted) {
    played->shaping = job->wanted.shaping;
    played->live = job->wanted.live;
    played->settings_serial = job->wanted.settings_serial;
  }
  played->status = job->status;
  played->error = job->status ? job->error : (PinfoldError){""};
  pthread_mutex_unlock(&player->lock);

  const WantedLayer *first = job->wanted.layers;
  const bool is_idle_step = first->steps && first->source->options.file_count == 0;
  if (job->replaced || job->wanted.is_renamed || (job->status && !is_idle_step))
    atomic_store(&player->passing, !job->status && !played->present);
}

/// A dense matrix's taps are half as large as its spectra. On the CPU nothing needs them in a
/// hurry, so they are read again when the shaping, the settings or the period change.
static void drop_dense_taps(PinfoldPlayer *player, uint32_t asked_block) {
  enum { DENSE_PATHS = 64, LONG_TAPS = 4096 };
  PlayedLayer *first = player->played.layers;
  PinfoldIr *ir = first->reading.ir;
  const bool follows_levels = first->shaped.filter && levels_follow(&player->played.shaping);
  const bool drops =
      player->played.present == 1 && !follows_levels && !player->setup.reloads && ir->in_memory &&
      pinfold_filter_paths(filter_stored(ir->filter)) >= DENSE_PATHS &&
      pinfold_filter_length(ir->filter) >= LONG_TAPS && engine_release_filter(player->engine);
  if (!drops) {
    atomic_store(&player->fixed_block, 0);
    return;
  }
  pinfold_filter_unref(ir->filter);
  ir->filter = NULL;
  shaped_clear(&first->shaped);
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
  if (player->played.present)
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
  carry_out(player, &job);
  const bool acted = job.wanted.changed || job.status;
  const bool had_files = player->played.present;
  if (acted)
    record(player, &job);
  if (job.adjusted)
    drop_dense_taps(player, job.block);
  const bool planned = note_plan(player);

  if (job.status)
    player_announce(player, PINFOLD_NEWS_FAILED);
  else if (job.replaced && (had_files || player->played.present))
    player_announce(player, PINFOLD_NEWS_LOADED);
  else if (job.adjusted && had_files)
    player_announce(player, PINFOLD_NEWS_CHANGED);
  else if (planned && had_files)
    player_announce(player, PINFOLD_NEWS_PLAN);
  else if (acted)
    (void)player_publish(player);
  atomic_store(&player->served, asked);

  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    reading_clear(&job.layers[l].fresh);
    reading_clear(&job.wanted.layers[l].given);
    source_unref(job.wanted.layers[l].source);
  }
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
