// SPDX-License-Identifier: ISC
#include "stream/follower.h"

#include "base/samples.h"

struct Follower {
  const Steering *steering;
  uint32_t writes_seen;
  Fader *faders[PINFOLD_MAX_LEVELS];
  BankChoice choice;
  InputChoice *spare; ///< Where the next choice is made, as it may have to be dropped.
  RowMap *map;
  PinfoldMotion motion;
  InputChoice choices[];
};

/// Returns whether `spare` then differs from the choice.
static bool choose(Follower *follower) {
  const RowMap *map = follower->map;
  steering_read_motion(follower->steering, &follower->motion);
  for (uint32_t input = 0; input < map->inputs; input++) {
    PinfoldWeight weights[PINFOLD_MAX_WEIGHTS];
    const uint32_t count = steering_read_weights(follower->steering, input, weights);
    InputChoice *choice = &follower->spare[input];
    *choice = (InputChoice){0};
    choice->count = row_map_choose(map, &follower->motion, input, weights, count, choice->parts);
  }
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): weights are finite and never zero
  return memcmp(follower->spare, follower->choice.inputs, map->inputs * sizeof(InputChoice)) != 0;
}

static void take_choice(Follower *follower) {
  InputChoice *old = follower->choice.inputs;
  follower->choice = (BankChoice){follower->choice.serial + 1, follower->spare};
  follower->spare = old;
}

Follower *follower_new(RowMap *map, const PreparedFilter *prepared, const PinfoldPlan *plan,
                       const Steering *steering) {
  Follower *follower =
      touched_new(sizeof *follower + 2 * (size_t)map->inputs * sizeof(InputChoice));
  if (!follower)
    return NULL;
  *follower = (Follower){.steering = steering,
                         .writes_seen = steering->done,
                         .choice = {.inputs = follower->choices},
                         .spare = follower->choices + map->inputs,
                         .map = row_map_ref(map),
                         .motion = map->start};
  // Should a write be under way, its end is still to be seen.
  (void)choose(follower);
  take_choice(follower);
  for (uint32_t t = 0; t < prepared->table_count; t++) {
    const SpectraTable *table = &prepared->tables[t];
    follower->faders[t] =
        fader_new(table, level_fade(plan, &table->level, prepared->key.rate), &follower->choice);
    if (!follower->faders[t]) {
      follower_free(follower);
      return NULL;
    }
  }
  return follower;
}

void follower_free(Follower *follower) {
  if (!follower)
    return;
  for (uint32_t t = 0; t < PINFOLD_MAX_LEVELS; t++)
    free(follower->faders[t]);
  row_map_unref(follower->map);
  free(follower);
}

Fader *follower_fader(const Follower *follower, uint32_t table) {
  return follower->faders[table];
}

void follower_steer(Follower *follower) {
  const uint32_t writes = follower->steering->done;
  if (writes == follower->writes_seen || writes != follower->steering->begun)
    return;
  const bool differs = choose(follower);
  if (writes != follower->steering->begun)
    return;
  follower->writes_seen = writes;
  if (differs)
    take_choice(follower);
}

void follower_skip(Follower *follower) {
  for (uint32_t t = 0; t < PINFOLD_MAX_LEVELS && follower->faders[t]; t++)
    fader_skip(follower->faders[t]);
}
