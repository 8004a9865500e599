// SPDX-License-Identifier: ISC
#include "layer_picture.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static uint64_t stamp_of(const PinfoldIr *ir) {
  uint64_t stamp = 0;
  for (size_t i = 0; ir && i < ir->file_count; i++) {
    struct stat file;
    if (!stat(ir->files[i].path, &file))
      stamp += (uint64_t)file.st_mtim.tv_sec * 1000000000U + (uint64_t)file.st_mtim.tv_nsec +
               (uint64_t)file.st_size + file.st_ino;
  }
  return stamp;
}

static void describe(LayerPicture *picture, const LayerFiles *files, const PinfoldIr *ir) {
  PinfoldFileList *list = NULL;
  picture->place = picture->siblings = 0;
  if (layer_is_named(files) && !pinfold_ir_neighbours(layer_home(files), &list, NULL)) {
    picture->place = list->found ? list->position + 1 : 0;
    picture->siblings = list->count;
  }
  pinfold_file_list_free(list);
  picture->loaded = ir;
  picture->is_bank = ir && ir->bank;
  if (!ir)
    return;
  picture->file_rate = ir->file_rate;
  picture->channels = ir->channels;
  picture->layout = ir->layout;
  snprintf(picture->format, sizeof picture->format, "%s", ir->format);
}

bool layer_reload(LayerCache *cache, LayerPicture *picture, const Sound *before, const Sound *sound,
                  unsigned layer) {
  const Sources *a = &before->sources, *b = &sound->sources;
  const LayerFiles *named = &b->layers[layer];
  const bool same = a->rate == b->rate && same_layer_files(&a->layers[layer], named) &&
                    !strcmp(a->layers[layer].origin, named->origin) &&
                    !memcmp(&a->linked[layer], &b->linked[layer], sizeof(Linked));
  const uint64_t stamp = stamp_of(cache->ir);
  if (same && picture->loaded == layer_is_named(named) && stamp == cache->stamp &&
      (!picture->is_bank || same_motion(&before->motion, &sound->motion)) &&
      before->controls.layout == sound->controls.layout &&
      layer_control(&before->live, layer, PINFOLD_LAYER_CHANNEL) ==
          layer_control(&sound->live, layer, PINFOLD_LAYER_CHANNEL))
    return false;
  cache->stamp = stamp;
  const char *files[PINFOLD_PLAYER_FILES];
  const size_t count = layer_list(named, files);
  PinfoldIr *ir = NULL;
  picture->error.message[0] = '\0';
  if (count && sound_load(sound, layer, files, count, &ir, &picture->error) && same && cache->ir)
    return false; // The plugin, too, goes on with what it had.
  layer_cache_clear(cache);
  cache->ir = ir;
  cache->stamp = stamp_of(ir);
  describe(picture, named, ir);
  return true;
}

PinfoldShaping shaping_part(const PinfoldShaping *shaping, bool live) {
  PinfoldShaping part = {0};
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    if ((pinfold_shaping_is_live(id) || id == PINFOLD_SHAPE_NORMALISE) == live)
      pinfold_shaping_set(&part, id, pinfold_shaping_get(shaping, id));
  return part;
}

static PinfoldStatus find_onset(PinfoldFilter *filter, size_t *frames, PinfoldError *why) {
  PinfoldFilter *cut = NULL;
  const PinfoldStatus status = pinfold_shape(filter, &(PinfoldShaping){.onset = true}, &cut, why);
  if (!status)
    *frames = pinfold_filter_length(filter) - pinfold_filter_length(cut);
  pinfold_filter_unref(cut);
  return status;
}

static PinfoldStatus find_loudest(const PinfoldFilter *filter, float *level_db, PinfoldError *why) {
  float levels_db[PLUGIN_MAX_CHANNELS * PLUGIN_MAX_CHANNELS];
  const PinfoldStatus status = pinfold_path_levels(filter, levels_db, why);
  *level_db = PINFOLD_SILENCE_DB;
  for (uint32_t i = 0;
       !status && i < pinfold_filter_inputs(filter) * pinfold_filter_outputs(filter); i++)
    *level_db = fmaxf(*level_db, levels_db[i]);
  return status;
}

static PinfoldStatus find_normalising(PinfoldFilter *filter, PinfoldNormalise normalise,
                                      float *gain_db, PinfoldError *why) {
  PinfoldFilter *levelled = NULL;
  float before = 0, after = 0;
  PinfoldStatus status =
      pinfold_shape(filter, &(PinfoldShaping){.normalise = normalise}, &levelled, why);
  if (!status && normalise && !(status = find_loudest(filter, &before, why)))
    status = find_loudest(levelled, &after, why);
  *gain_db = after - before;
  pinfold_filter_unref(levelled);
  return status;
}

PinfoldShaping shaping_timing(const PinfoldShaping *shaping) {
  const float longest = pinfold_shaping_parameter(PINFOLD_SHAPE_REVERB_TIME)->maximum;
  PinfoldShaping timing = {0};
  pinfold_shaping_set(
      &timing, PINFOLD_SHAPE_REVERB_TIME,
      fminf(shaping->reverb_time_ms / (1 + shaping->stretch_percent / 100), longest));
  for (PinfoldShapeId id = PINFOLD_SHAPE_REVERB_LOWS; id <= PINFOLD_SHAPE_REVERB_HIGHS; id++)
    pinfold_shaping_set(&timing, id, pinfold_shaping_get(shaping, id));
  return timing;
}

bool same_form(const PinfoldShaping *a, const PinfoldShaping *b) {
  bool same = true;
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    same &= pinfold_shaping_is_live(id) || pinfold_shaping_get(a, id) == pinfold_shaping_get(b, id);
  return same;
}

/// The reverb time is the dearest step, so it is kept while other controls change.
static PinfoldStatus time_layer(LayerCache *cache, LayerPicture *picture,
                                const PinfoldShaping *shaping, PinfoldError *why) {
  const PinfoldShaping timing = shaping_timing(shaping);
  if (cache->timed && same_form(&timing, &picture->timing))
    return PINFOLD_OK;
  PinfoldFilter *timed = NULL;
  const PinfoldStatus status = pinfold_shape(cache->ir->filter, &timing, &timed, why);
  if (status)
    return status;
  pinfold_filter_unref(cache->timed);
  cache->timed = timed;
  cache->timed_is_new = true;
  picture->timing = timing;
  picture->onset = SIZE_MAX;
  return pinfold_leading_silence(timed, &picture->silence, why);
}

PinfoldStatus layer_form(LayerCache *cache, LayerPicture *picture, const PinfoldShaping *shaping,
                         PinfoldError *why) {
  PinfoldShaping form = shaping_part(shaping, false);
  for (PinfoldShapeId id = PINFOLD_SHAPE_REVERB_TIME; id <= PINFOLD_SHAPE_REVERB_HIGHS; id++)
    pinfold_shaping_set(&form, id, 0);
  PinfoldFilter *formed = NULL;
  PinfoldStatus status = time_layer(cache, picture, shaping, why);
  if (status || (status = pinfold_shape(cache->timed, &form, &formed, why)))
    return status;
  pinfold_filter_unref(cache->formed);
  cache->formed = formed;
  if (form.onset && picture->onset == SIZE_MAX)
    status = find_onset(cache->timed, &picture->onset, why);
  return status
             ? status
             : find_normalising(cache->formed, shaping->normalise, &picture->normalising_db, why);
}

float response_high_hz(uint32_t rate) {
  return fminf(RESPONSE_HIGH_HZ, 0.49F * (float)rate);
}

PinfoldStatus response_trace(const PinfoldFilter *filter, Selection paths,
                             float gains_db[CURVE_POINTS], PinfoldError *why) {
  return pinfold_response_curve(filter, paths.input, paths.output, RESPONSE_LOW_HZ,
                                response_high_hz(pinfold_filter_rate(filter)), 1.0F / 6,
                                CURVE_POINTS, gains_db, why);
}

static PinfoldStatus wave_trace(const PinfoldFilter *filter, Selection paths, Wave *wave,
                                PinfoldError *why) {
  const size_t frames = pinfold_filter_length(filter);
  wave->frames = frames ? frames : 1;
  wave->points = wave->frames < WAVE_POINTS ? wave->frames : WAVE_POINTS;
  const PinfoldStatus status =
      pinfold_waveform_curve(filter, paths.input, paths.output, wave->frames, wave->points,
                             wave->lowest, wave->highest, why);
  wave->peak = 1e-20F;
  for (size_t i = 0; !status && i < wave->points; i++)
    wave->peak = fmaxf(wave->peak, fmaxf(wave->highest[i], -wave->lowest[i]));
  return status;
}

PinfoldStatus layer_trace(LayerCache *cache, LayerPicture *picture, Wave waves[WAVE_COUNT],
                          bool original, Selection paths, PinfoldError *why) {
  const PinfoldFilter *filter = original ? cache->ir->filter : cache->formed;
  PinfoldStatus status = PINFOLD_OK;
  if (original && !(status = wave_trace(filter, paths, &waves[WAVE_ORIGINAL], why)))
    status = pinfold_decay_curve(filter, paths.input, paths.output, waves[WAVE_ORIGINAL].frames,
                                 CURVE_POINTS, picture->original_decay_db, why);
  if (!status && (original || cache->timed_is_new))
    status = wave_trace(cache->timed, paths, &waves[WAVE_TIMED], why);
  cache->timed_is_new &= status != PINFOLD_OK;
  float *response_db = picture->response_db[original ? RESPONSE_ORIGINAL : RESPONSE_FORMED];
  return status ? status : response_trace(filter, paths, response_db, why);
}

void layer_cache_clear(LayerCache *cache) {
  pinfold_filter_unref(cache->formed);
  pinfold_filter_unref(cache->timed);
  pinfold_ir_free(cache->ir);
  *cache = (LayerCache){0};
}
