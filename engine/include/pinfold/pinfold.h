// SPDX-License-Identifier: ISC
// The whole public API of libpinfold.
//
// Build a PinfoldFilter from taps or load one from files. Make a PinfoldEngine for the stream, give
// it the filter with pinfold_load, and call pinfold_process from the audio callback. Load again at
// any time: the engine fades over.
//
// Each function names who may call it:
//   [audio thread]  the one thread at a time that runs the stream
//   [any thread]    anyone; with PINFOLD_REALTIME, the audio thread too
//   [not audio]     anyone but the audio thread: it may allocate, lock or wait
//   [owner]         a thread that has the object to itself
//
// A forked child may use its parent's filters, and make engines and players of its own, which take
// the CPU if the parent had looked for a GPU. An engine or a player that it has inherited may be
// freed or ignored. Such an engine takes no new filter, and plays on only if it was idle and on the
// CPU; any other is silent, and counts misses.
//
// In a struct that the caller fills, zero means the default, and `reserved` stays zero.
#ifndef PINFOLD_PINFOLD_H
#define PINFOLD_PINFOLD_H

#include <pinfold/analysis.h>
#include <pinfold/bank.h>
#include <pinfold/devices.h>
#include <pinfold/engine.h>
#include <pinfold/filter.h>
#include <pinfold/ir.h>
#include <pinfold/live.h>
#include <pinfold/motion.h>
#include <pinfold/player.h>
#include <pinfold/setting_table.h>
#include <pinfold/settings.h>
#include <pinfold/shaping.h>
#include <pinfold/status.h>

#endif
