// SPDX-License-Identifier: ISC
// One level of a seeded filter, a seeded input, and what the level should make of it.
#ifndef PINFOLD_TESTS_CPU_RIG_H
#define PINFOLD_TESTS_CPU_RIG_H

#include "cpu/executor.h"
#include "cpu/head.h"
#include "support/support.h"

#define RIG_RATE 48000u
#define RIG_ERROR_DB (-127)

typedef struct {
  uint32_t inputs, outputs, partition, partitions, offset, blocks;
  uint64_t first_block; ///< The stream's block at which the input begins.
  /// Some paths are absent, shared or short, and paths and inputs have stretches of silence.
  bool ragged;
  uint64_t seed;
} RigShape;

typedef struct {
  RigShape shape;
  size_t frames;
  PinfoldFilter *filter;
  SpectraTable table;
  HeadSpectra *head_spectra; ///< NULL until a test makes them.
  History history;           ///< Long enough for the whole input, and NaN until it is fed.
  TestAudio input, output;
  TestReference expected; ///< Not delayed by the level's offset.
} Rig;

/// A small shape with offset 0.
RigShape rig_random_shape(TestRandom *random);

void rig_init(Rig *rig, RigShape shape);

void rig_free(Rig *rig);

/// The stream's count for a frame of the input.
uint64_t rig_stream_frame(const Rig *rig, size_t frame);

/// Puts the input's frames from `from` up to `to` into the history.
void rig_feed(Rig *rig, size_t from, size_t to);

/// Makes the history silence before `frame`, as a reset would.
void rig_silence_before(Rig *rig, size_t frame);

/// The error of the output from `frame` on.
double rig_error_db(const Rig *rig, size_t frame);

#endif
