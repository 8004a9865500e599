// SPDX-License-Identifier: ISC
// Layers that are ready to be summed. [not audio]
#ifndef PINFOLD_IR_BLEND_LAYERS_H
#define PINFOLD_IR_BLEND_LAYERS_H

#include <pinfold/live.h>

/// A bit for each layer that is not NULL.
uint32_t layers_present(PinfoldFilter *const layers[PINFOLD_LAYERS]);

/// Refuses layers that do not agree in channels and rate, or no layer at all.
PinfoldStatus layers_check(PinfoldFilter *const layers[PINFOLD_LAYERS], PinfoldError *why);

/// Makes one filter of the layers' outputs, side by side. Each layer gets the lag that resampling
/// gave the others, so that files at different rates do not comb. A lone layer is used as it is.
PinfoldStatus layers_stack(PinfoldFilter *const layers[PINFOLD_LAYERS], PinfoldFilter **stack,
                           PinfoldError *why);

/// Applies the shaping but for its live fields to each layer, and stacks them. `levels` gets the
/// gains that complete their normalising, and may be NULL.
PinfoldStatus layers_shape(PinfoldFilter *const layers[PINFOLD_LAYERS],
                           const PinfoldShaping *shaping, PinfoldFilter **stack,
                           float levels[PINFOLD_LAYERS], PinfoldError *why);

/// The first of a layer's outputs in a stack, where each has `outputs`.
static inline uint32_t stack_output(uint32_t present, uint32_t layer, uint32_t outputs) {
  return (uint32_t)__builtin_popcount(present & ((1U << layer) - 1)) * outputs;
}

#endif
