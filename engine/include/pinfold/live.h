// SPDX-License-Identifier: ISC
// Controls that act on the wet signal after the convolution: layers, an equaliser and the mix.
//
// A live player applies them to the stream, where they glide. pinfold_blend makes the same sound as
// one filter. The order is: each layer's delay, gain and pan; their sum; the shaping's width and
// cuts; the equaliser; the shaping's predelay and gain.
#ifndef PINFOLD_LIVE_H
#define PINFOLD_LIVE_H

#include <pinfold/shaping.h>

#define PINFOLD_LAYERS 4u
/// A low shelf, three bells and a high shelf, in that order.
#define PINFOLD_BANDS 5u

typedef enum {
  PINFOLD_BAND_HZ = 0,
  PINFOLD_BAND_GAIN = 1,
  PINFOLD_BAND_Q = 2,
} PinfoldBandControl;

typedef enum {
  PINFOLD_LAYER_GAIN = 0,
  PINFOLD_LAYER_PAN = 1,   ///< Of two outputs: turns the far one down.
  PINFOLD_LAYER_DELAY = 2, ///< Any fraction of a frame. Below zero, the other layers wait.
  PINFOLD_LAYER_INVERT = 3,
  PINFOLD_LAYER_MUTE = 4,
  PINFOLD_LAYER_SOLO = 5,
  PINFOLD_LAYER_CHANNEL = 6, ///< The loader's `channel`, so a change reads the file again.
} PinfoldLayerControl;

/// A control's number. The list only grows.
typedef uint32_t PinfoldLiveId;

#define PINFOLD_LIVE_MIX 0u
#define PINFOLD_LIVE_BAND(band, control) (1u + 3u * (band) + (uint32_t)(control))
#define PINFOLD_LIVE_LAYER(layer, control) (16u + 7u * (layer) + (uint32_t)(control))
#define PINFOLD_LIVE_COUNT 44u

/// The value of each control. All zeros is the defaults, which change nothing.
typedef struct {
  uint32_t opaque[96];
} PinfoldLive;

typedef struct {
  PinfoldParameter parameter; ///< Here a logarithmic scale runs from the minimum, with no stop.
  float initial;
} PinfoldLiveInfo;

/// In static storage; NULL past the last one. [any thread]
PINFOLD_API PINFOLD_REALTIME const PinfoldLiveInfo *pinfold_live_info(PinfoldLiveId id);

/// [any thread]
PINFOLD_API PINFOLD_REALTIME float pinfold_live_get(const PinfoldLive *live, PinfoldLiveId id);

/// The value is held to its range, and a NaN is the default. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_live_set(PinfoldLive *live, PinfoldLiveId id,
                                                   float value);

/// As pinfold_shaping_parse. [not audio]
PINFOLD_API PinfoldStatus pinfold_live_parse(PinfoldLive *live, PinfoldLiveId id, const char *text,
                                             PinfoldError *why);

/// Whether a live player applies that field of the shaping to the stream: gain, predelay, the cuts
/// and width. The others remake the filter. [any thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_shaping_is_live(PinfoldShapeId id);

/// Applies the mix control to linear gains: what it takes from `wet` as a share, it adds to `dry`.
/// A player does this itself. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_live_mix(const PinfoldLive *live, float *dry, float *wet);

/// The gain of the cuts and the equaliser at each of `points` frequencies. Either of `shaping` and
/// `live` may be NULL. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_tone_curve(const PinfoldShaping *shaping,
                                                     const PinfoldLive *live, uint32_t rate,
                                                     const float *hz, size_t points,
                                                     float *gains_db);

/// Makes the wet signal as one filter. The layers are as they were loaded, without shaping, and
/// have the same channels and rate; any but one may be NULL. Each is shaped and normalised by
/// itself. Release the result with pinfold_filter_unref. [not audio]
PINFOLD_API PinfoldStatus pinfold_blend(PinfoldFilter *const layers[PINFOLD_LAYERS],
                                        const PinfoldShaping *shaping, const PinfoldLive *live,
                                        PinfoldFilter **blended, PinfoldError *why);

/// Sets the delay and polarity of `layer` in `live` so that it agrees best with the first other
/// layer. The other arguments are as for pinfold_blend. [not audio]
PINFOLD_API PinfoldStatus pinfold_align(PinfoldFilter *const layers[PINFOLD_LAYERS],
                                        const PinfoldShaping *shaping, uint32_t layer,
                                        PinfoldLive *live, PinfoldError *why);

/// Makes a filter of what an engine gives with `filter` and these linear gains: the dry signal is
/// part of it. Release it with pinfold_filter_unref. [not audio]
PINFOLD_API PinfoldStatus pinfold_mix_down(PinfoldFilter *filter, float dry, float wet,
                                           PinfoldFilter **mixed, PinfoldError *why);

#endif
