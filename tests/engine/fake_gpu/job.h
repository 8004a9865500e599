// SPDX-License-Identifier: ISC
// The parts of a job, for both executors' fake kernels. They do the least that the host may expect.
#ifndef PINFOLD_TESTS_FAKE_JOB_H
#define PINFOLD_TESTS_FAKE_JOB_H

#include "engine/fake_gpu/arithmetic.h"
#include "engine/fake_gpu/blocks.h"
#include "engine/fake_gpu/streams.h"
#include "kernels/launch.h"

#define REACH(pointer) ((__typeof__(pointer))fake_reach((pointer), sizeof *(pointer)))

/// Reads an input's window from a ring.
void fake_read_window(const MappedRing *ring, const InputSpectra *line, uint32_t input,
                      const Control *job, float *window);

/// One of the spectra that lie `stride` quads apart.
float *fake_spectrum(const void *spectra, uint32_t stride, size_t index);

/// A bank's job begins with this.
void fake_copy_transition(const InputSpectra *line, const Transition *from);

/// Fills the line's sums.
void fake_multiply(const InputSpectra *line, const Target *target, const Control *job);

/// Fades a bank's block as its transition says.
void fake_fade(const InputSpectra *line, const float *before, float *after);

/// Spoils an output's block first, for as long as the GPU stalls.
void fake_write_block(const MappedRing *ring, uint64_t block, uint32_t shift, uint32_t output,
                      const float *samples);

void fake_complete(uint32_t *counter, uint32_t next_job);

#endif
