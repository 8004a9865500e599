// SPDX-License-Identifier: ISC
#include "ir/layouts/fit.h"

#include "base/numbers.h"
#include "lane/filter.h"

/// Adds sum `number`, times `gain`, to a path that does not share its own.
static PinfoldStatus add_scaled(Recipe *recipe, uint32_t input, uint32_t output, uint32_t number,
                                double gain, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (size_t t = 0; !status && number && gain != 0 && t < recipe->sums[number - 1].count; t++) {
    Term term = recipe->sums[number - 1].terms[t];
    term.gain *= gain;
    status = recipe_add(recipe, input, output, &term, why);
  }
  return status;
}

/// A single path filters whatever the dry signal would carry.
static PinfoldStatus repeat_path(Recipe *recipe, uint32_t inputs, uint32_t outputs,
                                 PinfoldError *why) {
  const uint32_t number = recipe->paths[0][0];
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t i = 0; i < inputs; i++) {
    for (uint32_t o = 0; !status && o < outputs; o++) {
      const float gain = filter_dry_gain(inputs, outputs, i, o);
      if (gain == 1)
        recipe->paths[i][o] = number;
      else
        status = add_scaled(recipe, i, o, number, gain, why);
    }
  }
  return status;
}

/// Feeds a matrix of one or two inputs from the stream as mixed to stereo, or from there to mono.
static PinfoldStatus mix_inputs(Recipe *recipe, uint32_t inputs, PinfoldError *why) {
  const bool mono = recipe->inputs == 1;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t o = 0; o < MIN(recipe->outputs, 2); o++) {
    const uint32_t sides[2] = {recipe->paths[0][o], recipe->paths[mono ? 0 : 1][o]};
    recipe->paths[0][o] = recipe->paths[1][o] = 0;
    for (uint32_t i = 0; i < inputs; i++)
      for (uint32_t side = 0; !status && side < 2; side++)
        status = add_scaled(recipe, i, o, sides[side],
                            filter_dry_gain(inputs, 2, i, side) * (mono ? 0.5 : 1), why);
  }
  return status;
}

static bool drops_paths(const Recipe *recipe, uint32_t inputs, uint32_t outputs) {
  for (uint32_t i = 0; i < recipe->inputs; i++)
    for (uint32_t o = 0; o < recipe->outputs; o++)
      if (recipe->paths[i][o] && (i >= inputs || o >= outputs))
        return true;
  return false;
}

static bool mixes_inputs(uint32_t own_inputs, uint32_t inputs, uint32_t outputs) {
  return outputs == 2 && own_inputs <= 2 && own_inputs != inputs &&
         (inputs <= 2 || inputs == 6 || inputs == 8);
}

bool fit_mixes(uint32_t own_inputs, uint32_t own_outputs, uint32_t inputs, uint32_t outputs) {
  return (own_inputs * own_outputs == 1 && inputs * outputs > 1) ||
         mixes_inputs(own_inputs, inputs, outputs);
}

PinfoldStatus recipe_fit(Recipe *recipe, uint32_t inputs, uint32_t outputs, const char *name,
                         Report *report, PinfoldError *why) {
  const uint32_t own = report_inputs(report, recipe->inputs);
  const bool mixes = !report->bank_inputs && mixes_inputs(own, inputs, outputs);
  const uint32_t used = MIN(mixes ? 2 : inputs, own);
  if (report->bank_inputs)
    inputs = recipe->inputs;
  if ((report->bank_inputs && used < own) || drops_paths(recipe, mixes ? 2 : inputs, outputs))
    report_warn(report, "%s: has %u inputs and %u outputs, of which only %u and %u are used here",
                name, own, recipe->outputs, used, MIN(outputs, recipe->outputs));
  PinfoldStatus status = PINFOLD_OK;
  if (recipe->inputs == 1 && recipe->outputs == 1)
    status = repeat_path(recipe, inputs, outputs, why);
  else if (mixes)
    status = mix_inputs(recipe, inputs, why);
  recipe->inputs = inputs;
  recipe->outputs = outputs;
  return status;
}
