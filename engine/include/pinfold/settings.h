// SPDX-License-Identifier: ISC
// How a filter is to be run, and the plan that results.
#ifndef PINFOLD_SETTINGS_H
#define PINFOLD_SETTINGS_H

#include <pinfold/filter.h>

#include <stdbool.h>

typedef enum {
  PINFOLD_BACKEND_AUTO = 0,
  PINFOLD_BACKEND_CPU = 1,
  PINFOLD_BACKEND_RESIDENT = 2, ///< A persistent kernel, for a GPU that is free for audio.
  PINFOLD_BACKEND_CUFFT = 3,    ///< cuFFT graphs, for a GPU that has other work too.
  /// The cufft back end in direct timing, with cudaMemcpy in and out from the audio thread. It is
  /// the benchmark's yardstick and is not real-time safe.
  PINFOLD_BACKEND_BASELINE = 4,
} PinfoldBackend;

typedef enum {
  PINFOLD_TIMING_AUTO = 0,
  PINFOLD_TIMING_DIRECT = 1,    ///< The call waits for the GPU. No latency.
  PINFOLD_TIMING_HYBRID = 2,    ///< The call computes the first taps itself. No latency.
  PINFOLD_TIMING_PIPELINED = 3, ///< The call only copies. The slack becomes latency.
} PinfoldTiming;

/// What a call does about a result that is not there in time.
typedef enum {
  PINFOLD_LATE_AUTO = 0, ///< As PINFOLD_LATE says; else drop if the host is live, else wait.
  PINFOLD_LATE_WAIT = 1,
  PINFOLD_LATE_DROP = 2, ///< Leave that part out of the block and count a miss.
} PinfoldLate;

/// How a filter's spectra are stored.
typedef enum {
  PINFOLD_PRECISION_AUTO = 0, ///< As PINFOLD_PRECISION says; else full.
  PINFOLD_PRECISION_FULL = 1,
  PINFOLD_PRECISION_COMPACT = 2, ///< In two bytes a value, after the first third of a second.
} PinfoldPrecision;

typedef struct {
  PinfoldBackend backend;
  PinfoldTiming timing;
  PinfoldLate late;
  uint32_t block;  ///< The usual frames in a call. Only a hint; 0 plans for 64, unless `offline`.
  uint32_t device; ///< Which GPU, as pinfold_devices counts them.
  float slack_ms;  ///< How long the GPU may take. 0: 4 ms in hybrid, one block in pipelined.
  float fade_ms;   ///< The fade to this filter. 0: 20 ms; at most 250.
  /// How long a result is waited for before its executor counts as failed.
  /// 0: 250 ms where late results are dropped, else 2000 ms.
  uint32_t timeout_ms;
  /// The most device memory for this filter's spectra, in bytes; the rest is read from mapped host
  /// memory. 0: all but a reserve. 1 maps everything, as on an integrated GPU.
  uint64_t gpu_memory;
  bool fallback; ///< Use the CPU, and do not fail, where the named back end is not there.
  /// Calls come as fast as they return, so plan for throughput. With no `block` the engine takes
  /// the fastest, which its plan names, and a shorter one if the calls turn out to be short.
  bool offline;
  uint8_t padding[6];
  PinfoldPrecision precision;
  uint32_t reserved[11];
} PinfoldSettings;

#define PINFOLD_MAX_LEVELS 12u

/// One run of equal partitions.
typedef struct {
  PinfoldBackend executor;
  bool in_call;        ///< Computed during the call whose output needs it.
  uint32_t partition;  ///< Taps in each partition.
  uint32_t partitions; ///< How many.
  uint32_t offset;     ///< The first tap, plus the plan's latency.
  uint32_t slack; ///< Frames between the last input of a block and the first use of its result.
} PinfoldLevel;

typedef struct {
  PinfoldBackend backend; ///< Never auto.
  PinfoldTiming timing;   ///< Never auto.
  uint32_t block;
  uint32_t latency; ///< In frames.
  uint32_t level_count;
  PinfoldLevel levels[PINFOLD_MAX_LEVELS];
  uint64_t host_bytes;   ///< Spectra, history and rings in host memory.
  uint64_t device_bytes; ///< The same on the GPU.
  float cpu_load;        ///< Estimated share of one core.
  char reason[512];      ///< Why this back end and timing, as one line for the user.
  uint8_t padding[4];
  uint32_t
      compact_from; ///< As a level's offset: partitions from here on are compact. 0 if none is.
  float gpu_load;   ///< Estimated share of the card.
  uint64_t reserved[3];
} PinfoldPlan;

/// Works out the plan that pinfold_load would use now. `settings` may be NULL. [not audio]
PINFOLD_API PinfoldStatus pinfold_plan(const PinfoldFilter *filter, const PinfoldSettings *settings,
                                       PinfoldPlan *plan, PinfoldError *why);

/// The names that flags and environment variables use, in static storage. [any thread]
PINFOLD_API PINFOLD_REALTIME const char *pinfold_backend_name(PinfoldBackend backend);
PINFOLD_API PINFOLD_REALTIME const char *pinfold_timing_name(PinfoldTiming timing);
PINFOLD_API PINFOLD_REALTIME const char *pinfold_late_name(PinfoldLate late);

/// The reverse, in any letter case. An error lists the names that there are. [not audio]
PINFOLD_API PinfoldStatus pinfold_backend_parse(const char *name, PinfoldBackend *backend,
                                                PinfoldError *why);
PINFOLD_API PinfoldStatus pinfold_timing_parse(const char *name, PinfoldTiming *timing,
                                               PinfoldError *why);
PINFOLD_API PinfoldStatus pinfold_late_parse(const char *name, PinfoldLate *late,
                                             PinfoldError *why);

#endif
