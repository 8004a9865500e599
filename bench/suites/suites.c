// SPDX-License-Identifier: ISC
#include "suites/suites.h"

#include "peers.h"

#define LIST_SUITE(name, gpu) {suite_##name, gpu},
const Suite suite_table[] = {SUITES(LIST_SUITE){0}};

const uint32_t every_block[] = {64, 128, 256, 512, 1024, 2048, 4096, 0};

RowFigures run_yardstick(Session *session, RowSpec spec, uint32_t choice) {
  const Machine *machine = &session->machine;
  const bool present = choice == CHOICE_ZITA
                           ? peers_present() && peers_zita_fits(&spec)
                           : machine->has_gpu && (choice == CHOICE_FLOOR || machine->gpu.has_cufft);
  if (!present || session->request->alone)
    return figures_unknown();
  return *session_row(session, session_yardstick(spec, choice));
}
