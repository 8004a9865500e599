#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The PipeWire configurations that are installed, set up as their own comments say.
# shellcheck source=tests/jack/pipewire.sh
. "$(dirname "$0")/pipewire.sh"
cd "$scratch"

plugin=$PINFOLD_BUILD/plugin/ladspa/pinfold.so
for use in room-correction headphones; do
  sed "s|plugin = .*|plugin = \"$plugin\"|" "$PINFOLD_BUILD/cli/data/pinfold-$use.conf" \
    >"$XDG_CONFIG_HOME/pipewire/pipewire.conf.d/$use.conf"
done
test_audio ir room.wav --channels 2 --frames 16000
test_audio ir head.wav --channels 16 --frames 1000 --seed 2
mkdir "$XDG_CONFIG_HOME/pinfold"
printf '%s\n' "[1]" "ir = $scratch/room.wav" "[2]" "ir = $scratch/head.wav" \
  >"$XDG_CONFIG_HOME/pinfold/slots.ini"
PINFOLD_LATE="wait" start_pipewire

# check NODE DEVICE IR CHANNEL...
check() {
  give_ports "$1" Input "${@:4}"
  give_ports "$1-output" Output FL FR
  local ports=() channel
  for channel in "${@:4}"; do ports+=(-p "$2:playback_$channel"); done
  despite_lost_cycles probe -w "${ports[@]}" -r "$2:output_FL" -r "$2:output_FR" \
    sent.wav received.wav
  check_recording "$3"
}

check pinfold-room-correction "Pinfold room correction" room.wav FL FR
check pinfold-headphones "Pinfold headphones" head.wav FL FR FC LFE RL RR SL SR
