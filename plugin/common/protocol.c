// SPDX-License-Identifier: ISC
#include "common/protocol.h"

#include <lv2/atom/atom.h>

const PropertyInfo property_table[PROPERTY_COUNT] = {
    [PROPERTY_RATE] = {PINFOLD_URN "rate", "Sample rate", LV2_ATOM__Int},
    [PROPERTY_BLOCK] = {PINFOLD_URN "block", "Block size", LV2_ATOM__Int},
    [PROPERTY_PLAN] = {PINFOLD_URN "plan", "Plan", LV2_ATOM__String},
    [PROPERTY_WARNING] = {PINFOLD_URN "warning", "Warning", LV2_ATOM__String},
    [PROPERTY_ERROR] = {PINFOLD_URN "error", "Error", LV2_ATOM__String},
    [PROPERTY_MEMO] = {PINFOLD_URN "memo", "The editor's memo", LV2_ATOM__String},
    [PROPERTY_ORIGIN] = {PINFOLD_URN "origin", "Original file", LV2_ATOM__String},
    [PROPERTY_ORIGIN2] = {PINFOLD_URN "origin2", "Original file of layer 2", LV2_ATOM__String},
    [PROPERTY_ORIGIN3] = {PINFOLD_URN "origin3", "Original file of layer 3", LV2_ATOM__String},
    [PROPERTY_ORIGIN4] = {PINFOLD_URN "origin4", "Original file of layer 4", LV2_ATOM__String},
    [PROPERTY_LINKED] = {PINFOLD_URN "linked", "Linked files", LV2_ATOM__Tuple},
    [PROPERTY_LINKED2] = {PINFOLD_URN "linked2", "Linked files of layer 2", LV2_ATOM__Tuple},
    [PROPERTY_LINKED3] = {PINFOLD_URN "linked3", "Linked files of layer 3", LV2_ATOM__Tuple},
    [PROPERTY_LINKED4] = {PINFOLD_URN "linked4", "Linked files of layer 4", LV2_ATOM__Tuple},
    [PROPERTY_LAYER4] = {PINFOLD_URN "layer4", "Layer 4", LV2_ATOM__Path},
    [PROPERTY_LAYER3] = {PINFOLD_URN "layer3", "Layer 3", LV2_ATOM__Path},
    [PROPERTY_LAYER2] = {PINFOLD_URN "layer2", "Layer 2", LV2_ATOM__Path},
    [PROPERTY_IR4] = {PINFOLD_URN "ir4", "Impulse response, file 4", LV2_ATOM__Path},
    [PROPERTY_IR3] = {PINFOLD_URN "ir3", "Impulse response, file 3", LV2_ATOM__Path},
    [PROPERTY_IR2] = {PINFOLD_URN "ir2", "Impulse response, file 2", LV2_ATOM__Path},
    [PROPERTY_IR] = {PINFOLD_URN "ir", "Impulse response", LV2_ATOM__Path},
};

const PinfoldLayerReport *property_linking(const PinfoldReport *report, PropertyId id) {
  return id >= PROPERTY_LINKED && id <= PROPERTY_LINKED4 ? report->layers[id - PROPERTY_LINKED]
                                                         : NULL;
}

const char *property_text(const PinfoldReport *report, PropertyId id) {
  if (id == PROPERTY_PLAN)
    return report->plan.reason;
  if (id == PROPERTY_ERROR)
    return report->error;
  for (unsigned layer = 0; layer < PINFOLD_LAYERS; layer++) {
    const PinfoldLayerReport *files = report->layers[layer];
    if (id == PROPERTY_OF_ORIGIN(layer))
      return files->origin;
    if (id == property_of_layer(layer))
      return files->file_count ? files->files[0] : "";
  }
  const size_t index = (size_t)(PROPERTY_IR - id);
  return id >= PROPERTY_IR4 && index < report->file_count ? report->files[index] : "";
}
