// SPDX-License-Identifier: ISC
// The kernels, as C functions that queue them. The first launch of each is made under a lock.
#ifndef PINFOLD_KERNELS_LAUNCH_H
#define PINFOLD_KERNELS_LAUNCH_H

#include "kernels/cufft_layout.h"
#include "kernels/resident_layout.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Thread blocks of BLOCK_THREADS threads, each with shared memory for `bins` bins.
typedef struct {
  uint32_t blocks;
  uint32_t bins;
} GridSize;

/// Allows the resident kernel that much shared memory, and says how many blocks fit a
/// multiprocessor.
cudaError_t resident_configure(uint32_t bins, int *blocks_per_multiprocessor);

/// Serves every lane for `lease_ns` and ends. Leases count up from 1. It needs three blocks or
/// more.
cudaError_t launch_resident(ResidentState *state, ResidentMailbox *mailbox, uint32_t lease,
                            uint64_t lease_ns, GridSize grid, cudaStream_t stream);

/// The same for the two kernels below, which run in the room that the resident kernel leaves.
cudaError_t setup_configure(uint32_t bins);

/// Transforms partitions that lie one after another in mapped memory, for the resident kernel.
cudaError_t launch_transform_filter(const float *taps, SpectraRun run, GridSize grid,
                                    cudaStream_t stream);

/// Clears `count` quads.
cudaError_t launch_zero(void *memory, size_t count, GridSize grid, cudaStream_t stream);

// The rest goes around cuFFT, whose spectra have one more bin than the partition has taps.

/// Scales and stores spectra that lie `stride` quads apart.
cudaError_t launch_store_filter(const void *spectra, uint32_t stride, SpectraRun run,
                                cudaStream_t stream);

/// Makes a head's sums.
cudaError_t launch_head_multiply(HeadJob head, cudaStream_t stream);

/// Ends the job and tells the host, unless its run was cancelled.
cudaError_t launch_head_commit(HeadJob head, cudaStream_t stream);

/// The steps of a batch, in order. cuFFT's transforms come before the third and the fifth.
typedef enum {
  BATCH_FETCH,  ///< Copies the list to the device, or makes a solo lane's.
  BATCH_GATHER, ///< Reads each window into a row, and copies transitions. Other rows become zeros.
  BATCH_STORE,  ///< Moves each row's spectrum into its delay line.
  BATCH_MULTIPLY, ///< Makes each sum, in a row.
  BATCH_SCATTER,  ///< Sends each output's result.
  BATCH_COMMIT,   ///< Tells the host.
} BatchStep;

cudaError_t launch_batch_step(BatchStep step, BatchSpace batch, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
