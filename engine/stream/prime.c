// SPDX-License-Identifier: ISC
#include "stream/prime.h"

#include "base/error.h"
#include "stream/render.h"

// The low 32 bits of every lane's block number wrap at frame 2^48. Streams start just before it, so
// that a fault in the wrap would show within a second instead of after months.
#define FIRST_FRAME ((UINT64_C(1) << 48) - (UINT64_C(1) << 16))
enum { CATCH_UP_ROUNDS = 4, NEAR_ENOUGH_FRAMES = 256 };

/// A phase for the long partitions that lies as far as possible from those of earlier states,
/// so that their jobs do not fall due together.
static uint32_t next_stagger(uint32_t grain, uint32_t largest) {
  static atomic_uint count;
  const uint32_t turn = atomic_fetch_add(&count, 1);
  // An odd step near the golden section visits every phase, evenly at each partition size.
  const uint32_t phases = MAX(largest / grain, 1);
  const uint32_t step = (uint32_t)(phases * 0.618) | 1;
  return turn * step % phases * grain;
}

static uint64_t first_frame(const State *state, const State *predecessor, uint64_t played) {
  const uint64_t frame = FIRST_FRAME / state->grain * state->grain +
                         next_stagger(state->grain, state->layout.largest_partition);
  // Hosts split some periods, so the predecessor's grid says better than the latest call where
  // periods begin, unless their length has changed.
  if (predecessor && predecessor->layout.block == state->layout.block)
    return frame + (played & (MIN(state->grain, predecessor->grain) - 1));
  return frame;
}

/// Returns where the predecessor is, and keeps it from running so far past that frame that it would
/// overwrite what has not been copied.
static uint64_t hold(State *predecessor, uint64_t copied) {
  atomic_store(&predecessor->write_limit, copied + plan_history_margin(predecessor->rate) / 4);
  return atomic_load_explicit(&predecessor->played, memory_order_acquire);
}

/// A live host is not held, and may overwrite the history under a loader that gets no time.
static PinfoldStatus fail_as_lapped(PinfoldError *why) {
  return FAIL(why, PINFOLD_BUSY, "the machine is too busy to change the filter");
}

static PinfoldStatus catch_up(Convolver *convolver, State *predecessor, PinfoldError *why) {
  const State *state = convolver->state;
  for (int round = 0;; round++) {
    if (!convolver_drain(convolver)) {
      const char *failure = state->failure;
      return FAIL(why, PINFOLD_DEVICE_FAILED, "%s",
                  failure ? failure : "the CPU's workers do not run");
    }
    if (convolver->cpu_head)
      cpu_head_prime(convolver->cpu_head, state_end(state));
    if (!predecessor)
      return PINFOLD_OK;
    const uint64_t played = hold(predecessor, state->followed);
    const uint64_t gap = played - state->followed;
    if (gap > plan_history_margin(state->rate))
      return fail_as_lapped(why);
    if (gap <= NEAR_ENOUGH_FRAMES)
      return PINFOLD_OK;
    convolver_follow(convolver, predecessor, played);
    hold(predecessor, played);
    if (round == CATCH_UP_ROUNDS)
      return PINFOLD_OK;
  }
}

/// The frames before `played` that follow one another as they did in time.
static uint64_t unbroken_past(const State *state, uint64_t played) {
  const uint64_t slept_at = state->slept_at;
  const uint64_t begin = state->history.begin;
  const uint64_t first = MAX(begin, slept_at ? slept_at - state->reach : 0);
  return played - MIN(first, played);
}

/// Takes more than either filter reaches, so that one whose peak comes later, now or after the next
/// swap, sounds at once. Where the past has to be cut it fades in, or that peak would click.
static PinfoldStatus inherit_history(Convolver *convolver, State *predecessor, PinfoldError *why) {
  State *state = convolver->state;
  const uint32_t spare = plan_history_margin(state->rate) / 2;
  const uint64_t played = hold(predecessor, atomic_load(&predecessor->played));
  const uint64_t past = unbroken_past(predecessor, played);
  const uint64_t kept = MIN(past, MIN(predecessor->reach, state->reach) + spare);
  History *history = &state->history;
  history_begin_at(history, first_frame(state, predecessor, played) - kept);
  history_copy(history, &predecessor->history, played - kept, kept);
  if (kept < past)
    history_fade_in(history, convolver->fade_frames);
  state->followed = played;
  return hold(predecessor, played) - played > spare ? fail_as_lapped(why) : PINFOLD_OK;
}

PinfoldStatus convolver_prime(Convolver *convolver, State *predecessor, PinfoldError *why) {
  State *state = convolver->state;
  if (!predecessor)
    history_begin_at(&state->history, first_frame(state, NULL, 0));
  const PinfoldStatus status =
      predecessor ? inherit_history(convolver, predecessor, why) : PINFOLD_OK;
  if (status)
    return status;
  state_publish_position(state);
  state_skip_to_end(state);
  convolver_attach(convolver, NULL);
  return catch_up(convolver, predecessor, why);
}
