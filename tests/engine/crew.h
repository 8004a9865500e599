// SPDX-License-Identifier: ISC
// Threads for a case.
#ifndef PINFOLD_TESTS_CREW_H
#define PINFOLD_TESTS_CREW_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { CREW_MOST = 8 };

typedef struct Crew Crew;
struct Crew {
  void (*work)(Crew *crew, uint32_t member);
  void *context;
  atomic_uint started;
  atomic_uint working; ///< Members that have not returned.
  atomic_bool leave;   ///< Set by crew_join, for members that work until they are told.
  uint32_t size;
  pthread_t threads[CREW_MOST];
};

/// Calls `work` on `size` threads, with `member` from 0.
void crew_start(Crew *crew, uint32_t size, void (*work)(Crew *crew, uint32_t member),
                void *context);

void crew_join(Crew *crew);

#endif
