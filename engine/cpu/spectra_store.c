// SPDX-License-Identifier: ISC
#include "cpu/spectra_store.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

void spectra_store_free(const SpectraStore *store) {
  free(store->tiles);
  free(store->scales);
  free(store->terms);
  free(store->digests);
}

static bool has_digest(const SpectraStore *store, size_t index, Digest digest) {
  return store->digests[index].low == digest.low && store->digests[index].high == digest.high;
}

/// The entry that has the digest, or else the empty one where it belongs.
static uint32_t *place_of(const StoreCopier *copier, Digest digest) {
  size_t at = digest.low & copier->mask;
  while (copier->places[at] && !has_digest(copier->from, copier->places[at] - 1, digest))
    at = (at + 1) & copier->mask;
  return &copier->places[at];
}

bool store_copier_begin(StoreCopier *copier, const Fft *fft, const SpectraStore *from,
                        SpectraStore *to) {
  *copier = (StoreCopier){.fft = fft, .from = from, .to = to};
  if (!from || !from->stored)
    return true;
  copier->mask = 2 * (size_t)power_of_two_from((uint32_t)from->stored) - 1;
  copier->places = calloc(copier->mask + 1, sizeof *copier->places);
  for (uint32_t index = 0; copier->places && index < from->stored; index++)
    *place_of(copier, from->digests[index]) = index + 1;
  return copier->places != NULL;
}

static void copy_run(StoreCopier *copier) {
  const SpectraStore *from = copier->from, *to = copier->to;
  const size_t count = copier->run_count;
  const size_t bytes =
      kernels_tile_floats(copier->fft->kernels) * (to->scales ? sizeof(int16_t) : sizeof(float));
  for (size_t tile = 0; count && tile < copier->fft->twiddles.tiles; tile++) {
    const size_t source = tile * from->stored + copier->run_from;
    const size_t target = tile * to->stored + copier->run_to;
    memcpy((char *)to->tiles + target * bytes, (const char *)from->tiles + source * bytes,
           count * bytes);
    if (to->scales)
      memcpy(to->scales + target, from->scales + source, count * sizeof(float));
  }
  copier->run_count = 0;
}

bool store_copier_takes(StoreCopier *copier, size_t index) {
  const uint32_t place = copier->places ? *place_of(copier, copier->to->digests[index]) : 0;
  if (!place)
    return false;
  if (place - 1 != copier->run_from + copier->run_count ||
      index != copier->run_to + copier->run_count) {
    copy_run(copier);
    copier->run_from = place - 1;
    copier->run_to = index;
  }
  copier->run_count++;
  return true;
}

void store_copier_end(StoreCopier *copier) {
  copy_run(copier);
  free(copier->places);
}
