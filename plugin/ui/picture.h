// SPDX-License-Identifier: ISC
// Everything that the editor draws of the sound, and the work of making it. It is made without gain
// and predelay, and its response without the tone controls: the displays add those as they paint.
#ifndef PINFOLD_UI_PICTURE_H
#define PINFOLD_UI_PICTURE_H

#include "layer_picture.h"

typedef struct {
  bool loaded;        ///< At least one layer.
  PinfoldError error; ///< Why the controls could not be followed.
  uint32_t rate, paths;
  PinfoldControls controls; ///< That it was made with, as are the next three.
  PinfoldLive live;
  PinfoldMotion motion;
  Selection selection;
  PinfoldShaping form;          ///< The last shaping that could be made.
  unsigned formings, blendings; ///< How often that work has been done.
  size_t partner_count;         ///< Of a set that would load and is not loaded; else 0.
  char partners[PINFOLD_PLAYER_FILES][PATH_MAX];
  LayerPicture layers[LAYERS];
  size_t frames; ///< Of the blend, as are the rest.
  float hz[CURVE_POINTS], response_db[CURVE_POINTS], decay_db[CURVE_POINTS];
  PinfoldAnalysis analysis;
  float loudness_db;                                          ///< Against bypass, of all paths.
  float levels_db[PLUGIN_MAX_CHANNELS * PLUGIN_MAX_CHANNELS]; ///< As pinfold_path_levels.
  Wave waves[LAYERS][WAVE_COUNT];                             ///< Last, for picture_copy.
} Picture;

typedef struct {
  Sound sound;
  Selection selection;
  bool blend; ///< Even if only live controls have changed.
} PictureRequest;

/// A picture with what it was made from, so that only what has changed is done again. Start it as
/// zeros.
typedef struct {
  Picture picture;
  Sound sound;
  LayerCache layers[LAYERS];
} PictureCache;

/// What it takes to follow the controls, in rising order.
typedef enum {
  CHANGE_NONE,   ///< Gain, predelay and the mix are added exactly.
  CHANGE_TONE,   ///< The response is added to; the figures need a new blend.
  CHANGE_LAYERS, ///< The response can be estimated until there is a new blend.
  CHANGE_FORM,   ///< The waveform is drawn from the file; the curves need a new filter.
} Change;

/// From the controls that `picture` was made with to those of `sound`. [any thread]
Change picture_change(const Picture *picture, const Sound *sound);

/// The frequency response of the wet signal with the controls of `sound`. [any thread]
void picture_response(const Picture *picture, const Sound *sound, float gains_db[CURVE_POINTS]);

/// Whether the longest layer is long enough to be heard as a room. [any thread]
bool picture_is_room(const Picture *picture);

/// [any thread]
void picture_copy(Picture *to, const Picture *from);

/// Brings the picture up to date. False if it was so already. [not the UI thread: it reads files]
bool picture_cache_update(PictureCache *cache, const PictureRequest *request);

/// Sets the delay and polarity in `live` that align each layer with the first. [not the UI thread]
PinfoldStatus picture_cache_align(const PictureCache *cache, PinfoldLive *live, PinfoldError *why);

void picture_cache_clear(PictureCache *cache);

#endif
