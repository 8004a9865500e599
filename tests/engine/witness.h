// SPDX-License-Identifier: ISC
// Another CUDA library in the test's process, with a runtime of its own. Through CUPTI it sees the
// driver calls of every thread. It is a module, so that the tests start where there is no CUDA.
#ifndef PINFOLD_TESTS_WITNESS_H
#define PINFOLD_TESTS_WITNESS_H

#include <stdbool.h>
#include <stdint.h>

/// Counted from `watch`.
typedef struct {
  uint64_t calls;
  uint64_t copies;       ///< Calls that copy memory.
  uint64_t graph_copies; ///< Those of them that went into a graph, and so may be repeated unseen.
  uint64_t own_calls;    ///< Calls made by the thread that asks.
  int64_t pinned_blocks; ///< Allocated or registered, less those that were given back.
  int64_t device_blocks; ///< The same for device memory and graphs.
  const char *last_copy;
} WitnessCounts;

/// Each function that can fail returns NULL, or what went wrong.
typedef struct {
  const char *(*watch)(void);
  void (*stop_watching)(void);
  WitnessCounts (*counts)(void);
  const char *(*free_device_bytes)(uint64_t *bytes);
  /// Allocates device memory, and times cudaFree.
  const char *(*time_free)(double *seconds);
  /// Takes the device's memory, until so much is free beyond Pinfold's reserve.
  const char *(*fill_device)(uint64_t left_bytes);
  void (*empty_device)(void);
  /// Runs kernels of 20 ms, one after another.
  const char *(*keep_busy)(double seconds);
} Witness;

extern const Witness pinfold_test_witness;

/// Loads the module; NULL where it cannot.
const Witness *witness_try_open(void);

/// The same, and then it skips the case.
const Witness *witness_open(void);

#endif
