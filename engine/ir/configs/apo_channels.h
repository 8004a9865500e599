// SPDX-License-Identifier: ISC
// The channels of Equalizer APO: the device's, which have names and numbers, and those that Copy
// invents. A configuration does not say how wide its device is, so that is found in the survey.
#ifndef PINFOLD_IR_CONFIGS_APO_CHANNELS_H
#define PINFOLD_IR_CONFIGS_APO_CHANNELS_H

#include "ir/configs/circuit.h"

#define MAX_APO_CHANNELS 512u

typedef struct {
  Circuit *circuit;
  size_t count; ///< The device's come first.
  Signal signals[MAX_APO_CHANNELS];
  char names[MAX_APO_CHANNELS][64];
  bool unread[MAX_APO_CHANNELS]; ///< Copy has filled it, and not taken it anywhere since.
  uint32_t wanted_inputs;        ///< For the channels that were asked for and are not there.
  unsigned missed_pairs;
} ApoChannels;

typedef struct {
  Signal *signals[MAX_APO_CHANNELS];
  size_t count;
} ApoSelection;

/// `channels` starts as zeros.
void apo_channels_open(ApoChannels *channels, Circuit *circuit, ApoSelection *selection);

/// The commands Channel and Copy. They overwrite `text`.
void apo_channels_select(ApoChannels *channels, char *text, ApoSelection *selection);
void apo_channels_copy(ApoChannels *channels, char *text);

void apo_channels_finish(ApoChannels *channels);

#endif
