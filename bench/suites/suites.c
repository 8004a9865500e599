// SPDX-License-Identifier: ISC
#include "suites/suites.h"

#include "peers.h"

const Suite suite_table[SUITE_COUNT] = {
    {suite_latency, GPU_NEEDED}, {suite_blocks, GPU_NEEDED},    {suite_instances, GPU_NEEDED},
    {suite_large, GPU_NEEDED},   {suite_tail, GPU_NEEDED},      {suite_bandwidth, GPU_NEEDED},
    {suite_shared, GPU_NEEDED},  {suite_stalls, GPU_NEEDED},    {suite_overflow, GPU_NEEDED},
    {suite_cpu, GPU_UNUSED},     {suite_silence, GPU_UNUSED},   {suite_fft, GPU_UNUSED},
    {suite_auto, GPU_OPTIONAL},  {suite_plugins, GPU_OPTIONAL}, {suite_load, GPU_UNUSED},
    {suite_render, GPU_UNUSED},  {suite_soak, GPU_OPTIONAL},
};

RowFigures run_yardstick(Session *session, RowSpec spec, uint32_t choice) {
  const Machine *machine = &session->machine;
  const bool present = choice == CHOICE_ZITA
                           ? peers_present() && peers_zita_fits(&spec)
                           : machine->has_gpu && (choice == CHOICE_FLOOR || machine->gpu.has_cufft);
  if (!present || session->request->alone)
    return figures_unknown();
  return *session_row(session, session_yardstick(spec, choice));
}
