// SPDX-License-Identifier: ISC
#include "engine/crew.h"

#include "support/require.h"

static void *run_member(void *argument) {
  Crew *crew = argument;
  crew->work(crew, crew->started++);
  crew->working--;
  return NULL;
}

void crew_start(Crew *crew, uint32_t size, void (*work)(Crew *crew, uint32_t member),
                void *context) {
  *crew = (Crew){.work = work, .context = context, .working = size, .size = size};
  for (uint32_t i = 0; i < size; ++i) {
    if (pthread_create(&crew->threads[i], NULL, run_member, crew) != 0) {
      test_die("cannot start a thread");
    }
  }
}

void crew_join(Crew *crew) {
  crew->leave = true;
  for (uint32_t i = 0; i < crew->size; ++i) {
    pthread_join(crew->threads[i], NULL);
  }
}
