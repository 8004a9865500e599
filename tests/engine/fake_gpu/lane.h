// SPDX-License-Identifier: ISC
// One level on a thread of its own. It does the least that executor.h allows, and spoils all output
// that the core has no right to read.
#ifndef PINFOLD_TESTS_FAKE_LANE_H
#define PINFOLD_TESTS_FAKE_LANE_H

#include "lane/executor.h"

typedef struct FakeLane FakeLane;

/// Fills `lane`. It reads `shared` where that is given and it is no head, else an inlet of its own.
/// It stops working once `fault` is set. Free it whatever the result.
PinfoldStatus fake_lane_new(Lane *lane, const SpectraTable *table, const Inlet *shared,
                            const char *_Atomic const *fault, PinfoldError *why);

void fake_lane_start(FakeLane *fake, uint64_t first_job);
void fake_lane_clear(FakeLane *fake);
void fake_lane_free(FakeLane *fake);

/// A silent ring. With `windowed`, each channel of a slot has room for the block before it.
Ring fake_ring_new(uint32_t channels, uint32_t slot_frames, uint32_t slots, bool windowed);
void fake_ring_clear(const Ring *ring);
void fake_ring_free(const Ring *ring);

#endif
