#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# PipeWire's filter-chain runs the LV2 plugin with PINFOLD_IR. The installed configurations, which
# use the LADSPA plugins, have their own test beside the JACK client's.
# shellcheck source=tests/jack/pipewire.sh
. "$(dirname "$0")/../jack/pipewire.sh"
# shellcheck source=tests/plugin/hosts.sh
. "$(dirname "$0")/hosts.sh"

test_audio ir room.wav --channels 4 --frames 16000
cat >"$XDG_CONFIG_HOME/pipewire/pipewire.conf.d/chain.conf" <<'END'
context.modules = [
  { name = libpipewire-module-filter-chain
    args = {
      node.description = chain
      audio.channels = 2
      audio.position = [ FL FR ]
      filter.graph = {
        nodes = [ { type = lv2, name = pinfold, plugin = "urn:pinfold:stereo" } ]
        inputs = [ "pinfold:in_l" "pinfold:in_r" ]
        outputs = [ "pinfold:out_l" "pinfold:out_r" ]
      }
      capture.props = { node.name = chain-input, media.class = Audio/Sink }
      playback.props = { node.name = chain-output }
    }
  }
]
END
PINFOLD_IR=$scratch/room.wav PINFOLD_LATE="wait" start_pipewire
give_ports chain-input Input FL FR
give_ports chain-output Output FL FR

despite_lost_cycles probe -w -p chain:playback_FL -p chain:playback_FR \
  -r chain:output_FL -r chain:output_FR sent.wav received.wav
check_recording room.wav
