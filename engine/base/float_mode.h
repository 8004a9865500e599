// SPDX-License-Identifier: ISC
// Flushing denormals, which would make a fading tail many times dearer than signal.
#ifndef PINFOLD_BASE_FLOAT_MODE_H
#define PINFOLD_BASE_FLOAT_MODE_H

#include <stdint.h>

typedef uint64_t FloatMode;

#if defined(__SSE__)
#include <xmmintrin.h>
#define FLOAT_MODE_FLUSH 0x8040u // Flush to zero, and denormals are zero.
static inline FloatMode float_mode_get(void) {
  return _mm_getcsr();
}
static inline void float_mode_set(FloatMode mode) {
  _mm_setcsr((unsigned)mode);
}
#elif defined(__aarch64__)
#define FLOAT_MODE_FLUSH (1u << 24)
static inline FloatMode float_mode_get(void) {
  FloatMode mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
static inline void float_mode_set(FloatMode mode) {
  __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#else
#define FLOAT_MODE_FLUSH 0u
static inline FloatMode float_mode_get(void) {
  return 0;
}
static inline void float_mode_set(FloatMode mode) {
  (void)mode;
}
#endif

/// Makes this thread flush denormals, and returns the mode to restore. [any thread]
static inline FloatMode float_mode_flush(void) {
  const FloatMode before = float_mode_get();
  if ((before & FLOAT_MODE_FLUSH) != FLOAT_MODE_FLUSH)
    float_mode_set(before | FLOAT_MODE_FLUSH);
  return before;
}

static inline void float_mode_restore(FloatMode before) {
  if ((before & FLOAT_MODE_FLUSH) != FLOAT_MODE_FLUSH)
    float_mode_set(before);
}

#endif
