// SPDX-License-Identifier: ISC
// The filters and processors of CamillaDSP, with the arithmetic of its version 4.
#ifndef PINFOLD_IR_CONFIGS_CAMILLA_FILTERS_H
#define PINFOLD_IR_CONFIGS_CAMILLA_FILTERS_H

#include "ir/configs/yaml_tree.h"

/// Fills in $samplerate$ and $channels$.
void camilla_expand(const Circuit *circuit, const char *text, Path *expanded);

/// The factor that `gain`, `scale`, `inverted` and `mute` give.
double camilla_gain(Tree *tree, Node *map);

void camilla_filter(Tree *tree, const char *name, Node *filter, Selected selected);

/// `selected` is every channel.
void camilla_processor(Tree *tree, const char *name, Node *processor, Selected selected);

#endif
