// SPDX-License-Identifier: ISC
// Reading what the host has written.
#ifndef PINFOLD_KERNELS_WINDOWS_CUH
#define PINFOLD_KERNELS_WINDOWS_CUH

#include "kernels/layout.h"

/// These loads bypass the caches, which do not see the host's writes.
struct FromHost {
  __device__ uint4 operator()(const uint4 *from) const {
    return __ldcv(from);
  }
};

/// These bypass the multiprocessor's own, which may hold an earlier use of the memory.
struct FromDevice {
  __device__ uint4 operator()(const uint4 *from) const {
    return __ldcg(from);
  }
};

template <class Struct, class Load>
__device__ inline Struct load_struct(const Struct *from, Load load) {
  static_assert(alignof(Struct) == sizeof(uint4));
  union {
    uint4 words[sizeof(Struct) / sizeof(uint4)];
    Struct whole;
  } copy;
#pragma unroll
  for (uint32_t i = 0; i < sizeof(Struct) / sizeof(uint4); i++) {
    copy.words[i] = load((const uint4 *)from + i);
  }
  return copy.whole;
}

/// One input's two blocks in a mapped ring.
struct Window {
  const MappedRing &ring;
  uint64_t start;
  uint32_t channel;
  uint32_t silent; ///< The frames at its start that count as silence.

  /// Four frames, from a multiple of four.
  __device__ float4 read(uint32_t frame) const {
    const float4 *from = (const float4 *)mapped_ring_at(&ring, start + frame, channel);
    return frame < silent ? float4{0, 0, 0, 0} : __ldcv(from);
  }
};

__device__ inline Window window_of(const MappedRing &ring, const InputSpectra &line, uint32_t input,
                                   uint64_t block, uint32_t fresh) {
  return {ring, (block - 1) << line.shift, line.channels ? __ldcg(line.channels + input) : input,
          (2U << line.shift) - fresh};
}

#endif
