// SPDX-License-Identifier: ISC
// One suite for every executor and timing. A failed check is printed and the case goes on; a case
// that crashes or hangs is reported and the others go on. So one run on a GPU tells all it can.
#ifndef PINFOLD_TESTS_SUITE_H
#define PINFOLD_TESTS_SUITE_H

#include <pinfold/pinfold.h>

#include <sys/types.h>

/// What a case needs, and where it belongs.
enum {
  CASE_SMALL = 1 << 0,      ///< Light enough for compute-sanitizer and ThreadSanitizer.
  CASE_GPU = 1 << 1,        ///< For the GPU executors, real or fake.
  CASE_REAL_GPU = 1 << 2,   ///< For a real GPU alone.
  CASE_FAKE_GPU = 1 << 3,   ///< For the fake GPU alone.
  CASE_ALONE = 1 << 4,      ///< Needs a process in which nothing has run.
  CASE_ONCE = 1 << 5,       ///< The timing makes no difference, so one is enough.
  CASE_BY_NAME = 1 << 6,    ///< Too long to run unless it is asked for by its whole name.
  CASE_CPU = 1 << 7,        ///< For the CPU executor alone.
  CASE_EVERYWHERE = 1 << 8, ///< Even a brief run has it on each back end.
};

/// Each table of cases ends with an empty one.
typedef struct {
  const char *name;
  void (*run)(void);
  unsigned flags;
} Case;

extern const Case exact_cases[], stream_cases[], swap_cases[], realtime_cases[], thread_cases[],
    life_cases[], process_cases[], rescue_cases[], deadline_cases[], choice_cases[], mixed_cases[],
    long_cases[], driver_cases[], memory_cases[], sharing_cases[], stall_cases[], auto_cases[],
    compact_cases[], bank_cases[];

/// Those of this program, and NULL.
extern const Case *const case_tables[];

/// The same for every case of a run, but for the back end and timing.
typedef struct {
  PinfoldSettings settings; ///< What each stream starts from.
  uint64_t seed;
  uint32_t rounds;       ///< For the cases that repeat; 0 leaves it to each.
  bool small;            ///< Cases shrink where they can.
  bool quiet;            ///< Only failures are listed.
  const char *fake_path; ///< The fake GPU module; NULL where it is not used.
} Suite;

extern Suite suite;

static inline bool on_gpu(void) {
  return suite.settings.backend != PINFOLD_BACKEND_CPU;
}

static inline bool on_real_gpu(void) {
  return on_gpu() && !suite.fake_path;
}

/// How often a case repeats.
static inline uint32_t rounds(uint32_t usual, uint32_t small) {
  return suite.rounds ? suite.rounds : suite.small ? small : usual;
}

/// Fails the case, with a message, unless the condition holds. Gives the condition. [any thread]
#define check(condition, ...) ((condition) || (case_fail(__FILE__, __LINE__, __VA_ARGS__), false))

void case_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/// Marks the case as skipped. It should then return.
void case_skip(const char *reason);

/// False, with the case skipped, where it needs a real GPU and there is none. The runner asks this
/// for all cases but those that are alone.
bool case_can_run(void);

/// Tells the runner that the case is alive, and what to print if it crashes or hangs from here on.
/// [any thread]
void case_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// As fork, for a child that never outlives this process.
pid_t case_fork(void);

/// Ends a case that cannot go on, as a failure. [any thread]
_Noreturn void case_abandon(void);

#endif
