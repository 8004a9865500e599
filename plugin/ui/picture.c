// SPDX-License-Identifier: ISC
#include "picture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Past this many paths a picture of them all says little and takes long.
enum { MOST_PATHS_TOGETHER = 16 };

#define SHORTEST_ROOM_SECONDS 0.25
// A cabinet's file may be long, but it has died away by then.
#define SHORTEST_ROOM_DECAY_DB (-30)
#define SHORTEST_ROOM_DECAY_SECONDS 0.05

static Change change_of_shaping(PinfoldShapeId id) {
  return id == PINFOLD_SHAPE_GAIN || id == PINFOLD_SHAPE_PREDELAY ? CHANGE_NONE
         : pinfold_shaping_is_live(id)                            ? CHANGE_TONE
                                                                  : CHANGE_FORM;
}

static Change change_of_live(PinfoldLiveId id) {
  for (unsigned layer = 0; layer < LAYERS; layer++)
    if (id == PINFOLD_LIVE_LAYER(layer, PINFOLD_LAYER_CHANNEL))
      return CHANGE_FORM;
  return id == PINFOLD_LIVE_MIX          ? CHANGE_NONE
         : id < PINFOLD_LIVE_LAYER(0, 0) ? CHANGE_TONE
                                         : CHANGE_LAYERS;
}

Change picture_change(const Picture *picture, const Sound *sound) {
  const PinfoldShaping *made = &picture->controls.shaping, *shaping = &sound->controls.shaping;
  const bool moved = picture->layers[0].is_bank && !same_motion(&picture->motion, &sound->motion);
  Change most =
      moved || picture->controls.layout != sound->controls.layout ? CHANGE_FORM : CHANGE_NONE;
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    if (pinfold_shaping_get(made, id) != pinfold_shaping_get(shaping, id) &&
        change_of_shaping(id) > most)
      most = change_of_shaping(id);
  for (PinfoldLiveId id = 0; id < PINFOLD_LIVE_COUNT; id++)
    if (pinfold_live_get(&picture->live, id) != pinfold_live_get(&sound->live, id) &&
        change_of_live(id) > most)
      most = change_of_live(id);
  return most;
}

/// The level of the layers together if their phases were unrelated, as those of rooms are.
static void add_powers(const Picture *picture, const Sources *sources, const PinfoldLive *live,
                       double sign, float gains_db[CURVE_POINTS]) {
  double powers[CURVE_POINTS] = {0};
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    const LayerPicture *own = &picture->layers[layer];
    const double gain_db = own->normalising_db + layer_control(live, layer, PINFOLD_LAYER_GAIN);
    const bool heard = own->loaded && layer_is_heard(sources, live, layer);
    for (int i = 0; heard && i < CURVE_POINTS; i++)
      powers[i] += pow(10, (own->response_db[RESPONSE_FORMED][i] + gain_db) / 10);
  }
  for (int i = 0; i < CURVE_POINTS; i++)
    gains_db[i] += (float)(sign * fmax(10 * log10(powers[i]), PINFOLD_SILENCE_DB));
}

void picture_response(const Picture *picture, const Sound *sound, float gains_db[CURVE_POINTS]) {
  const PinfoldShaping *shaping = &sound->controls.shaping;
  pinfold_tone_curve(shaping, &sound->live, picture->rate, picture->hz, CURVE_POINTS, gains_db);
  for (int i = 0; i < CURVE_POINTS; i++)
    gains_db[i] += picture->response_db[i] + shaping->gain_db;
  if (picture_change(picture, sound) >= CHANGE_LAYERS) {
    add_powers(picture, &sound->sources, &sound->live, 1, gains_db);
    add_powers(picture, &sound->sources, &picture->live, -1, gains_db);
  }
}

bool picture_is_room(const Picture *picture) {
  for (unsigned layer = 0; picture->loaded && layer < LAYERS; layer++) {
    const LayerPicture *own = &picture->layers[layer];
    const double seconds = (double)picture->waves[layer][WAVE_ORIGINAL].frames / picture->rate;
    int loud = 0;
    for (int i = 0; i < CURVE_POINTS; i++)
      loud += own->original_decay_db[i] < -1 && own->original_decay_db[i] > SHORTEST_ROOM_DECAY_DB;
    if (own->loaded && seconds > SHORTEST_ROOM_SECONDS &&
        seconds * loud / CURVE_POINTS > SHORTEST_ROOM_DECAY_SECONDS)
      return true;
  }
  return false;
}

void picture_copy(Picture *to, const Picture *from) {
  memcpy(to, from, offsetof(Picture, waves));
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    for (int which = 0; which < WAVE_COUNT; which++) {
      const Wave *wave = &from->waves[layer][which];
      Wave *copy = &to->waves[layer][which];
      memcpy(copy, wave, offsetof(Wave, lowest));
      memcpy(copy->lowest, wave->lowest, wave->points * sizeof(float));
      memcpy(copy->highest, wave->highest, wave->points * sizeof(float));
    }
  }
}

static void find_partners(Picture *picture, const Sound *sound) {
  const LayerFiles *named = &sound->sources.layers[0];
  const char *files[PINFOLD_PLAYER_FILES];
  PinfoldFileList *set = NULL;
  PinfoldIr *trial = NULL;
  picture->partner_count = 0;
  if (sound->plugin->outputs > 1 && layer_is_named(named) &&
      !pinfold_ir_partners(layer_home(named), &set, NULL) &&
      set->count > layer_list(named, files) && set->count <= PINFOLD_PLAYER_FILES &&
      !sound_load(sound, 0, set->paths, set->count, &trial, NULL)) {
    picture->partner_count = set->count;
    for (size_t i = 0; i < set->count; i++)
      snprintf(picture->partners[i], PATH_MAX, "%s", set->paths[i]);
  }
  pinfold_ir_free(trial);
  pinfold_file_list_free(set);
}

/// What was asked for if it is there, else all paths, else the loudest.
static Selection select_paths(const PinfoldFilter *filter, const float *levels, Selection wanted) {
  const uint32_t outputs = pinfold_filter_outputs(filter);
  if (wanted.input != PINFOLD_ALL &&
      pinfold_filter_path_length(filter, wanted.input, wanted.output))
    return wanted;
  if (pinfold_filter_paths(filter) <= MOST_PATHS_TOGETHER)
    return (Selection){PINFOLD_ALL, PINFOLD_ALL};
  uint32_t loudest = 0;
  for (uint32_t cell = 1; cell < pinfold_filter_inputs(filter) * outputs; cell++)
    if (levels[cell] > levels[loudest])
      loudest = cell;
  return (Selection){loudest / outputs, loudest % outputs};
}

static PinfoldStatus blend(const PictureCache *cache, bool with_tone, PinfoldFilter **blended,
                           PinfoldError *why) {
  PinfoldShaping shaping = shaping_part(&cache->sound.controls.shaping, true);
  PinfoldLive live = cache->sound.live;
  shaping.gain_db = shaping.predelay_ms = 0;
  if (!with_tone) {
    shaping.low_cut_hz = shaping.high_cut_hz = 0;
    for (unsigned band = 0; band < PINFOLD_BANDS; band++)
      pinfold_live_set(&live, PINFOLD_LIVE_BAND(band, PINFOLD_BAND_GAIN), 0);
  }
  PinfoldFilter *formed[LAYERS];
  for (unsigned layer = 0; layer < LAYERS; layer++)
    formed[layer] = cache->layers[layer].formed;
  return pinfold_blend(formed, &shaping, &live, blended, why);
}

static int by_size(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/// Replaces the response by that without the tone controls, at the level that it has with them:
/// some kinds of normalising make up for the cuts.
static PinfoldStatus take_out_tone(PictureCache *cache, PinfoldError *why) {
  Picture *picture = &cache->picture;
  float tone[CURVE_POINTS], bare[CURVE_POINTS], shifts[CURVE_POINTS];
  pinfold_tone_curve(&picture->controls.shaping, &picture->live, picture->rate, picture->hz,
                     CURVE_POINTS, tone);
  bool flat = true;
  for (int i = 0; i < CURVE_POINTS; i++)
    flat &= fabsf(tone[i]) < 1e-3F;
  if (flat)
    return PINFOLD_OK;
  PinfoldFilter *filter = NULL;
  PinfoldStatus status = blend(cache, false, &filter, why);
  if (!status)
    status = response_trace(filter, picture->selection, bare, why);
  pinfold_filter_unref(filter);
  if (status)
    return status;
  for (int i = 0; i < CURVE_POINTS; i++)
    shifts[i] = picture->response_db[i] - tone[i] - bare[i];
  qsort(shifts, CURVE_POINTS, sizeof *shifts, by_size);
  const bool made_up = picture->controls.shaping.normalise && bare[0] > PINFOLD_SILENCE_DB;
  for (int i = 0; i < CURVE_POINTS; i++)
    picture->response_db[i] = bare[i] + (made_up ? shifts[CURVE_POINTS / 2] : 0);
  return PINFOLD_OK;
}

static PinfoldStatus trace_blend(PictureCache *cache, Selection wanted, PinfoldError *why) {
  Picture *picture = &cache->picture;
  PinfoldFilter *filter = NULL;
  PinfoldStatus status = blend(cache, true, &filter, why);
  if (status || (status = pinfold_path_levels(filter, picture->levels_db, why))) {
    pinfold_filter_unref(filter);
    return status;
  }
  const Selection paths = picture->selection = select_paths(filter, picture->levels_db, wanted);
  picture->blendings++;
  picture->rate = pinfold_filter_rate(filter);
  picture->paths = pinfold_filter_paths(filter);
  picture->frames = pinfold_filter_length(filter) ? pinfold_filter_length(filter) : 1;
  for (int i = 0; i < CURVE_POINTS; i++)
    picture->hz[i] = RESPONSE_LOW_HZ * powf(response_high_hz(picture->rate) / RESPONSE_LOW_HZ,
                                            (float)i / (CURVE_POINTS - 1));
  status = pinfold_decay_curve(filter, paths.input, paths.output, picture->frames, CURVE_POINTS,
                               picture->decay_db, why);
  if (!status)
    status = response_trace(filter, paths, picture->response_db, why);
  if (!status)
    status = pinfold_analyse(filter, paths.input, paths.output, &picture->analysis, why);
  if (!status)
    status = pinfold_loudness(filter, &picture->loudness_db, why);
  pinfold_filter_unref(filter);
  return status ? status : take_out_tone(cache, why);
}

/// `fresh` says which layers have just been read.
static PinfoldStatus remake(PictureCache *cache, const bool fresh[LAYERS], bool new_form,
                            Selection wanted, PinfoldError *why) {
  Picture *picture = &cache->picture;
  PinfoldStatus status = PINFOLD_OK;
  for (unsigned layer = 0; layer < LAYERS && !status; layer++) {
    if (!cache->layers[layer].ir || !(fresh[layer] || new_form))
      continue;
    picture->formings++;
    status =
        layer_form(&cache->layers[layer], &picture->layers[layer], &picture->controls.shaping, why);
  }
  const Selection before = picture->selection;
  if (!status)
    status = trace_blend(cache, wanted, why);
  const Selection paths = picture->selection;
  const bool moved = paths.input != before.input || paths.output != before.output;
  for (unsigned layer = 0; layer < LAYERS; layer++)
    for (int original = 1; original >= 0 && cache->layers[layer].ir && !status; original--)
      if (fresh[layer] || moved || (new_form && !original))
        status = layer_trace(&cache->layers[layer], &picture->layers[layer], picture->waves[layer],
                             original, paths, why);
  return status;
}

bool picture_cache_update(PictureCache *cache, const PictureRequest *request) {
  Picture *picture = &cache->picture;
  const Sound *sound = &request->sound;
  bool fresh[LAYERS], any_fresh = false, any_loaded = false;
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    const bool read =
        layer_reload(&cache->layers[layer], &picture->layers[layer], &cache->sound, sound, layer);
    if (read && layer == 0)
      find_partners(picture, sound);
    any_fresh |= fresh[layer] = read || !picture->loaded;
    any_loaded |= picture->layers[layer].loaded;
  }
  const bool new_form =
      *picture->error.message || !same_form(&picture->form, &sound->controls.shaping);
  cache->sound = *sound;
  if (!any_fresh && !new_form && !request->blend)
    return false;
  picture->controls = sound->controls;
  picture->live = sound->live;
  picture->motion = sound->motion;
  picture->error.message[0] = '\0';
  const bool made =
      any_loaded && !remake(cache, fresh, new_form, request->selection, &picture->error);
  if (made)
    picture->form = sound->controls.shaping;
  // The plugin, too, goes on with what it had. The handles stay, to take the change back with.
  picture->loaded = made || !any_fresh;
  return true;
}

PinfoldStatus picture_cache_align(const PictureCache *cache, PinfoldLive *live, PinfoldError *why) {
  PinfoldFilter *formed[LAYERS];
  for (unsigned layer = 0; layer < LAYERS; layer++)
    formed[layer] = cache->layers[layer].formed;
  const PinfoldShaping shaping = shaping_part(&cache->sound.controls.shaping, true);
  PinfoldStatus status = PINFOLD_OK;
  for (unsigned layer = 0, seen = 0; layer < LAYERS && !status; layer++)
    if (formed[layer] && seen++)
      status = pinfold_align(formed, &shaping, layer, live, why);
  return status;
}

void picture_cache_clear(PictureCache *cache) {
  for (unsigned layer = 0; layer < LAYERS; layer++)
    layer_cache_clear(&cache->layers[layer]);
}
