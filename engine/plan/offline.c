// SPDX-License-Identifier: ISC
#include "plan/offline.h"

#include "base/numbers.h"

enum {
  SHORTEST_CALL = 64,
  SHORTEST_BLOCK = 256,
  USUAL_BLOCK = 1024,
  LONGEST_BLOCK = 262144,
  MOST_SAMPLES = 1 << 21,
  MOST_TAPS = 1 << 22,
  /// About as many blocks cost what a new plan does.
  CALLS_TO_JUDGE = 8,
  MOST_DOUBLINGS = 16,
};

/// Long blocks mean few partitions, up to where their transforms outgrow the cache. But every path
/// takes the memory of a block, so many short paths get short blocks.
uint32_t offline_block(const Dimensions *dimensions, uint32_t usual_call) {
  const uint32_t channels = MAX(dimensions->inputs, dimensions->outputs);
  uint64_t mean = 0;
  for (uint32_t i = 0; i < LENGTH_CLASSES; i++)
    mean += dimensions->lengths[i];
  mean /= LENGTH_CLASSES;
  // With few paths the transforms are most of the work, and shorter ones pay for more products.
  const uint32_t partitions = dimensions->paths <= dimensions->inputs + dimensions->outputs ? 4 : 1;
  uint32_t block = USUAL_BLOCK;
  while (block < LONGEST_BLOCK && block * partitions < dimensions->length &&
         2 * block * channels <= MOST_SAMPLES)
    block *= 2;
  while (block > SHORTEST_BLOCK && block / 2 >= mean &&
         (uint64_t)dimensions->paths * block > MOST_TAPS)
    block /= 2;
  return usual_call ? MIN(block, usual_call) : block;
}

uint32_t offline_count_call(CallTally *tally, size_t frames, uint32_t planned, uint32_t longest) {
  frames = MIN(frames, LONGEST_BLOCK);
  // Before the first call a new plan has no history to take over. A very long call pays for one.
  const bool is_telling = (!tally->has_begun && frames <= planned / CALLS_TO_JUDGE) ||
                          (frames >= longest && 4 * planned <= longest);
  tally->has_begun = true;
  tally->frames += frames;
  // Each verdict takes twice as long as the last, so that uneven calls do not keep it planning.
  if (++tally->calls < (uint64_t)CALLS_TO_JUDGE << MIN(tally->verdicts, MOST_DOUBLINGS) &&
      !is_telling)
    return 0;
  const uint32_t usual = (uint32_t)(is_telling ? frames : tally->frames / tally->calls);
  tally->frames = tally->calls = 0;
  const bool suits = 2 * MAX(usual, SHORTEST_CALL) > planned && MIN(usual, longest) < 2 * planned;
  tally->verdicts += !suits;
  return suits ? 0 : MAX(power_of_two_from(usual * 2 / 3 + 1), SHORTEST_CALL); // The nearest.
}
