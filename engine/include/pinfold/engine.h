// SPDX-License-Identifier: ISC
// One stream of audio through one filter at a time.
#ifndef PINFOLD_ENGINE_H
#define PINFOLD_ENGINE_H

#include <pinfold/settings.h>

typedef struct PinfoldEngine PinfoldEngine;

/// What the caller knows of the clock that drives it.
typedef enum {
  PINFOLD_PACE_UNKNOWN = 0,   ///< Live if the calling thread has real-time priority.
  PINFOLD_PACE_LIVE = 1,      ///< A sound card waits for each call.
  PINFOLD_PACE_FREEWHEEL = 2, ///< An export: late results are waited for, whatever `late` says.
} PinfoldPace;

typedef enum {
  PINFOLD_HEALTH_OK = 0,
  PINFOLD_HEALTH_FALLBACK = 1,  ///< On the CPU, as the GPU is missing or has failed.
  PINFOLD_HEALTH_SHORTENED = 2, ///< The same, and the CPU carries only the start of each path.
  PINFOLD_HEALTH_MUTED = 3,     ///< The same, and the CPU cannot carry the matrix at all.
} PinfoldHealth;

typedef struct {
  PinfoldBackend backend; ///< Of the newest filter that was loaded, as are the next three.
  PinfoldTiming timing;
  PinfoldHealth health;
  uint32_t latency;     ///< In frames: the plan's, and the filter's own.
  uint32_t plans;       ///< Grows with each new plan, also one that the engine makes by itself.
  bool settling;        ///< A filter waits to be faded in, or is fading in.
  uint64_t misses;      ///< Calls whose output lacked a late part.
  uint64_t bad_samples; ///< Input samples that were NaN or at least 2^40, and counted as silence.
  uint64_t stand_ins;   ///< Calls in which the CPU stood in for a late result, and none was lost.
  uint64_t reserved[3];
} PinfoldStats;

/// Makes an engine. Its wet signal is silent until a filter is loaded. [not audio]
PINFOLD_API PinfoldStatus pinfold_engine_new(uint32_t inputs, uint32_t outputs, uint32_t rate,
                                             PinfoldEngine **engine, PinfoldError *why);

/// Frees the engine; the last one in a process joins every thread. NULL is ignored. [owner]
PINFOLD_API void pinfold_engine_free(PinfoldEngine *engine);

/// Prepares `filter` and offers it to the audio thread, which fades over to it with the input
/// history kept. If nothing was processed since the engine was made or reset, it sounds from the
/// first frame. On failure the old filter stays.
///
/// The filter must have the engine's channels and rate; the engine takes its own reference. NULL
/// fades to silence. `settings` may be NULL. [not audio]
PINFOLD_API PinfoldStatus pinfold_load(PinfoldEngine *engine, PinfoldFilter *filter,
                                       const PinfoldSettings *settings, PinfoldError *why);

/// Convolves `frames` frames, any number. Any of the buffers may be the same. A NULL input is
/// silence and a NULL output is skipped. Where late results are waited for, so is a rescue from a
/// failed GPU, up to half a minute. [audio thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_process(PinfoldEngine *engine, const float *const *in,
                                                  float *const *out, size_t frames);

/// Forgets all input and keeps the filter. A fade that is under way ends at once.
/// [any thread, but not during pinfold_process]
PINFOLD_API PINFOLD_REALTIME void pinfold_reset(PinfoldEngine *engine);

/// Sets the linear gains of the dry signal, which is delayed by the latency, and the wet one. They
/// start as 0 and 1, and glide over 20 ms once audio has run. Bypass is 1 and 0. Unless `wet` is 0,
/// the dry signal also has the delay that resampling gave the filter. [audio thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_set_mix(PinfoldEngine *engine, float dry, float wet);

/// [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_set_pace(PinfoldEngine *engine, PinfoldPace pace);

/// Says that calls now have `block` frames. Where another plan suits that better, the engine makes
/// it in the background and fades over, at the same latency. [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_set_block(PinfoldEngine *engine, uint32_t block);

/// [any thread]
PINFOLD_API PINFOLD_REALTIME void pinfold_stats(const PinfoldEngine *engine, PinfoldStats *stats);

/// The newest plan. After trouble with the GPU, its reason says what happened. [not audio]
PINFOLD_API void pinfold_current_plan(PinfoldEngine *engine, PinfoldPlan *plan);

#endif
