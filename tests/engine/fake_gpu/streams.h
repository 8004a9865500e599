// SPDX-License-Identifier: ISC
// Streams, and the events and graphs that go on them.
#ifndef PINFOLD_TESTS_FAKE_STREAMS_H
#define PINFOLD_TESTS_FAKE_STREAMS_H

#include "engine/fake_gpu/calls.h"

typedef void FakeWork(const void *arguments);

/// Has the stream's thread call `work` with a copy of the arguments, or adds that to its capture.
void fake_queue(cudaStream_t stream, FakeWork *work, const void *arguments, size_t bytes);

/// The same, as a call that may fail.
cudaError_t fake_launch(cudaStream_t stream, FakeWork *work, const void *arguments, size_t bytes);

#endif
