// SPDX-License-Identifier: ISC
// Follows the pages of an Ogg file, to see that it is whole. [one thread at a time]
#ifndef PINFOLD_SOUND_OGG_H
#define PINFOLD_SOUND_OGG_H

#include "sound/bytes.h"

typedef struct {
  uint64_t next; ///< The offset of the next page; UNKNOWN_SIZE if there is none.
  uint32_t serial;
  bool known_codec;  ///< Vorbis or Opus.
  bool vorbis_order; ///< Its channels are loudspeakers in Vorbis's order.
  bool ended;        ///< The stream's last page was seen.
  bool chained;      ///< Another stream follows it.
} OggPages;

OggPages ogg_pages_start(Bytes *bytes, uint64_t start);

/// Goes through the pages that start before `offset`.
void ogg_pages_follow(OggPages *pages, Bytes *bytes, uint64_t offset);

#endif
