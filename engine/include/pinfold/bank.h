// SPDX-License-Identifier: ISC
// Filters that change while they play.
//
// A bank is a filter with several sets, all prepared when it is loaded. Each input takes one set or
// a mix of some. Choosing rebuilds nothing, and may be done before every call. The old and the new
// choice act on the same past input, and their outputs are faded linearly:
//   - until a change, the output is exactly the old choice's;
//   - the taps that follow at once are exactly the new one's at most 10 ms and one block later;
//   - any later tap is, within twice its own time plus that.
// A choice made before the first call, or after a reset, sounds from the first frame.
//
// To all other functions a bank is the filter of its first choice.
#ifndef PINFOLD_BANK_H
#define PINFOLD_BANK_H

#include <pinfold/analysis.h>
#include <pinfold/engine.h>
#include <pinfold/motion.h>

/// In one input's mix.
#define PINFOLD_MAX_WEIGHTS 4u

typedef struct {
  uint32_t set; ///< From 1.
  float weight;
} PinfoldWeight;

/// Makes a bank for `inputs` inputs, which start with the first set. Each set has that many inputs,
/// or else all have one, which any input may take. It keeps a reference to each. The taps within
/// `follow_ms` follow at once: 0 means 50 ms, and INFINITY all, up to a minute. Release the bank
/// with pinfold_filter_unref. [not audio]
PINFOLD_API PinfoldStatus pinfold_bank_new(PinfoldFilter *const *sets, uint32_t count,
                                           uint32_t inputs, float follow_ms, PinfoldFilter **bank,
                                           PinfoldError *why);

/// 0 for a filter that is no bank. [any thread]
PINFOLD_API PINFOLD_REALTIME uint32_t pinfold_filter_sets(const PinfoldFilter *filter);

// The engine keeps what follows from one filter to the next. Each function returns false, and
// changes nothing, for a number that is not finite or a channel that is not there.

/// Has an input, or PINFOLD_ALL, take the weighted sum of those sets. A set beyond the bank's
/// stands for its last. With a count of 0 the input goes by the listener again. [any thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_choose_sets(PinfoldEngine *engine, uint32_t input,
                                                      const PinfoldWeight *weights, uint32_t count);

/// These three take the place of the same fields of the PinfoldMotion that a bank was loaded with,
/// and end its `set`. A bank from pinfold_bank_new has no geometry, and ignores them. [any thread]
PINFOLD_API PINFOLD_REALTIME bool pinfold_set_pose(PinfoldEngine *engine, PinfoldPose pose);
PINFOLD_API PINFOLD_REALTIME bool pinfold_set_position(PinfoldEngine *engine,
                                                       PinfoldPosition position);
PINFOLD_API PINFOLD_REALTIME bool pinfold_set_direction(PinfoldEngine *engine, uint32_t input,
                                                        PinfoldDirection direction);

#endif
