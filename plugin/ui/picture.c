// SPDX-License-Identifier: ISC
#include "picture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// The plugin holds a copy too, so a large matrix is left in its files.
#define MEMORY_LIMIT (256U << 20)

// Past this many paths a picture of them all says little and takes long.
enum { MOST_PATHS_TOGETHER = 16 };

static PinfoldStatus load(const PictureRequest *request, const char *const *files, size_t count,
                          PinfoldIr **ir, PinfoldError *why) {
  const Sources *sources = &request->sources;
  PinfoldIrFile *moved = calloc(sources->linked_count + 1, sizeof *moved);
  const size_t moved_count = moved ? sources->linked_count : 0;
  const char *text = sources->linked;
  for (size_t i = 0; i < moved_count; i++) {
    moved[i] = (PinfoldIrFile){text, strchr(text, '\0') + 1};
    text = strchr(moved[i].path, '\0') + 1;
  }
  const PinfoldIrOptions options = {.files = files,
                                    .file_count = count,
                                    .layout = request->controls.layout,
                                    .inputs = request->plugin->inputs,
                                    .outputs = request->plugin->outputs,
                                    .rate = sources->rate,
                                    .moved = moved,
                                    .moved_count = moved_count,
                                    .memory_limit = MEMORY_LIMIT};
  const PinfoldStatus status = pinfold_ir_load(&options, ir, why);
  free(moved);
  return status;
}

static void find_place(Picture *picture, const Sources *sources) {
  PinfoldFileList *list = NULL;
  picture->place = picture->siblings = 0;
  if (pinfold_ir_neighbours(sources_home(sources), &list, NULL))
    return;
  picture->place = list->found ? list->position + 1 : 0;
  picture->siblings = list->count;
  pinfold_file_list_free(list);
}

static void find_partners(Picture *picture, const PictureRequest *request, size_t file_count) {
  PinfoldFileList *set = NULL;
  PinfoldIr *trial = NULL;
  picture->partner_count = 0;
  if (request->plugin->outputs > 1 &&
      !pinfold_ir_partners(sources_home(&request->sources), &set, NULL) &&
      set->count > file_count && set->count <= PINFOLD_PLAYER_FILES &&
      !load(request, set->paths, set->count, &trial, NULL)) {
    picture->partner_count = set->count;
    for (size_t i = 0; i < set->count; i++)
      snprintf(picture->partners[i], PATH_MAX, "%s", set->paths[i]);
  }
  pinfold_ir_free(trial);
  pinfold_file_list_free(set);
}

static void describe(Picture *picture, const PinfoldIr *ir) {
  picture->rate = pinfold_filter_rate(ir->filter);
  picture->paths = pinfold_filter_paths(ir->filter);
  picture->file_rate = ir->file_rate;
  picture->channels = ir->channels;
  picture->layout = ir->layout;
  picture->response_high_hz = fminf(RESPONSE_HIGH_HZ, 0.49F * (float)picture->rate);
  snprintf(picture->format, sizeof picture->format, "%s", ir->format);
}

static bool same_files(const Sources *a, const Sources *b) {
  bool same = a->rate == b->rate && a->linked_count == b->linked_count &&
              !memcmp(a->linked, b->linked, sizeof a->linked) && !strcmp(a->origin, b->origin);
  for (size_t i = 0; i < PINFOLD_PLAYER_FILES; i++)
    same &= !strcmp(a->files[i], b->files[i]);
  return same;
}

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

/// Reads the files again if need be, and says whether it did.
static bool reload(PictureCache *cache, const PictureRequest *request) {
  const bool same = same_files(&cache->request.sources, &request->sources);
  const uint64_t stamp = stamp_of(cache->ir);
  if (cache->picture.loaded && same && stamp == cache->stamp &&
      cache->request.controls.layout == request->controls.layout)
    return false;
  cache->stamp = stamp;
  Picture *picture = &cache->picture;
  const char *files[PINFOLD_PLAYER_FILES];
  const size_t count = sources_list(&request->sources, files);
  PinfoldIr *ir = NULL;
  picture->error.message[0] = '\0';
  if (count && load(request, files, count, &ir, &picture->error) && same && cache->ir)
    return false; // The plugin, too, goes on with what it had.
  pinfold_ir_free(cache->ir);
  cache->ir = ir;
  cache->stamp = stamp_of(ir);
  picture->place = picture->siblings = picture->partner_count = 0;
  if (count) {
    find_place(picture, &request->sources);
    find_partners(picture, request, count);
  }
  if (ir)
    describe(picture, ir);
  return true;
}

static PinfoldStatus find_onset(PinfoldFilter *filter, size_t *frames, PinfoldError *why) {
  PinfoldFilter *cut = NULL;
  const PinfoldStatus status = pinfold_shape(filter, &(PinfoldShaping){.onset = true}, &cut, why);
  if (!status)
    *frames = pinfold_filter_length(filter) - pinfold_filter_length(cut);
  pinfold_filter_unref(cut);
  return status;
}

static PinfoldStatus apply_shaping(PictureCache *cache, const PinfoldShaping *shaping,
                                   PinfoldError *why) {
  pinfold_filter_unref(cache->unlevelled);
  pinfold_filter_unref(cache->shaped);
  cache->unlevelled = cache->shaped = NULL;
  cache->picture.shaping = *shaping;
  const PinfoldShaping level = {.normalise = shaping->normalise, .gain_db = shaping->gain_db};
  PinfoldShaping form = *shaping;
  form.normalise = PINFOLD_NORMALISE_OFF;
  form.gain_db = 0;
  PinfoldStatus status = pinfold_shape(cache->ir->filter, &form, &cache->unlevelled, why);
  if (!status)
    status = pinfold_shape(cache->unlevelled, &level, &cache->shaped, why);
  return status ? status : pinfold_path_levels(cache->shaped, cache->picture.levels_db, why);
}

/// What was asked for if it is there, else all paths, else the loudest.
static Selection select_paths(const PictureCache *cache, Selection wanted) {
  const PinfoldFilter *filter = cache->shaped;
  const uint32_t outputs = pinfold_filter_outputs(filter);
  if (wanted.input != PINFOLD_ALL &&
      pinfold_filter_path_length(filter, wanted.input, wanted.output))
    return wanted;
  if (pinfold_filter_paths(filter) <= MOST_PATHS_TOGETHER)
    return (Selection){PINFOLD_ALL, PINFOLD_ALL};
  const float *levels = cache->picture.levels_db;
  uint32_t loudest = 0;
  for (uint32_t cell = 1; cell < pinfold_filter_inputs(filter) * outputs; cell++)
    if (levels[cell] > levels[loudest])
      loudest = cell;
  return (Selection){loudest / outputs, loudest % outputs};
}

/// The waveform comes from `form`, and the rest from `filter`.
static PinfoldStatus trace(Curves *curves, const PinfoldFilter *form, const PinfoldFilter *filter,
                           Picture *picture) {
  const uint32_t input = picture->selection.input, output = picture->selection.output;
  PinfoldError *why = &picture->error;
  const size_t frames = pinfold_filter_length(filter);
  curves->frames = frames ? frames : 1;
  curves->points = curves->frames < WAVE_POINTS ? curves->frames : WAVE_POINTS;
  PinfoldStatus status = pinfold_waveform_curve(form, input, output, curves->frames, curves->points,
                                                curves->lowest, curves->highest, why);
  if (!status)
    status = pinfold_decay_curve(filter, input, output, curves->frames, CURVE_POINTS,
                                 curves->decay_db, why);
  if (!status)
    status =
        pinfold_response_curve(filter, input, output, RESPONSE_LOW_HZ, picture->response_high_hz,
                               1.0F / 6, CURVE_POINTS, curves->response_db, why);
  return status;
}

static bool same_shaping(const PinfoldShaping *a, const PinfoldShaping *b) {
  bool same = true;
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    same &= pinfold_shaping_get(a, id) == pinfold_shaping_get(b, id);
  return same;
}

bool picture_cache_update(PictureCache *cache, const PictureRequest *request) {
  Picture *picture = &cache->picture;
  PinfoldError *why = &picture->error;
  const bool fresh = reload(cache, request) || !picture->loaded;
  cache->request = *request;
  picture->loaded = false;
  if (!cache->ir)
    return true;
  const PinfoldFilter *original = cache->ir->filter;
  const bool new_shaping = fresh || !same_shaping(&picture->shaping, &request->controls.shaping);
  const bool new_onset = request->controls.shaping.onset && (fresh || !picture->shaping.onset);
  if ((fresh && pinfold_leading_silence(original, &picture->silence, why)) ||
      (new_onset && find_onset(cache->ir->filter, &picture->onset, why)) ||
      (new_shaping && apply_shaping(cache, &request->controls.shaping, why)))
    return true;
  const Selection before = picture->selection, now = select_paths(cache, request->selection);
  const bool moved = now.input != before.input || now.output != before.output;
  picture->selection = now;
  if ((fresh || moved) && trace(&picture->original, original, original, picture))
    return true;
  if ((new_shaping || moved) &&
      (trace(&picture->shaped, cache->unlevelled, cache->shaped, picture) ||
       pinfold_analyse(cache->shaped, now.input, now.output, &picture->analysis, why)))
    return true;
  picture->loaded = true;
  return new_shaping || moved;
}

void picture_cache_clear(PictureCache *cache) {
  pinfold_filter_unref(cache->unlevelled);
  pinfold_filter_unref(cache->shaped);
  pinfold_ir_free(cache->ir);
  memset(cache, 0, sizeof *cache);
}
