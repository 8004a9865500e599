// SPDX-License-Identifier: ISC
// Layers and live controls as flags give them, and the loading of those layers. [not audio]
#ifndef PINFOLD_COMMON_BLEND_H
#define PINFOLD_COMMON_BLEND_H

#include <pinfold/ir.h>
#include <pinfold/live.h>

/// It starts as zeros. The first layer's files are those of the PinfoldIrOptions beside it.
typedef struct {
  const char *files[PINFOLD_LAYERS]; ///< From index 1; NULL where there is none.
  uint32_t last;                     ///< The layer that was named last.
  PinfoldLive live;
  bool aligns[PINFOLD_LAYERS]; ///< Its delay and polarity are to be found.
  bool strict;                 ///< As pinfold_player_set_strict.
} Blend;

typedef struct {
  PinfoldIr *layers[PINFOLD_LAYERS]; ///< All have the same channels and rate.
  PinfoldLive live;                  ///< With the layers aligned.
  bool is_shaped;                    ///< The layers have had the shaping already.
} Blended;

/// Names one more layer. The name is not copied.
bool blend_add(Blend *blend, const char *file, PinfoldError *why);

/// Whether its flags agree with each other and with the options. An error starts with a flag's
/// name.
bool blend_check(const Blend *blend, const PinfoldIrOptions *options, PinfoldError *why);

/// If so, the layers are left unshaped, so that one can see whether they are reverbs.
bool blend_changes_reverb(const PinfoldIrOptions *options);

/// What loads one layer, without its choice of channel.
PinfoldIrOptions blend_layer_options(const Blend *blend, const PinfoldIrOptions *options,
                                     uint32_t layer);

/// Loads the layers, fits them to the widest, and aligns them. `is_live` leaves the shaping to a
/// live player. Clear the result, also after a failure.
PinfoldStatus blend_load(const Blend *blend, const PinfoldIrOptions *options, bool is_live,
                         Blended *blended, PinfoldError *why);

/// The wet signal as one filter. Release it with pinfold_filter_unref.
PinfoldStatus blend_filter(const Blended *blended, const PinfoldIrOptions *options,
                           PinfoldFilter **filter, PinfoldError *why);

void blend_clear(Blended *blended);

#endif
