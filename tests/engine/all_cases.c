// SPDX-License-Identifier: ISC
// The cases of test-engine.
#include "engine/suite.h"

const Case *const case_tables[] = {exact_cases,    stream_cases,  swap_cases,    thread_cases,
                                   realtime_cases, life_cases,    process_cases, rescue_cases,
                                   deadline_cases, choice_cases,  mixed_cases,   long_cases,
                                   driver_cases,   memory_cases,  sharing_cases, stall_cases,
                                   auto_cases,     compact_cases, bank_cases,    NULL};
