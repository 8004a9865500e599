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
start_pipewire

# is_exact DEVICE IR CHANNEL...
is_exact() {
  local ports=() channel
  for channel in "${@:3}"; do ports+=(-p "$1:playback_$channel"); done
  probe "${ports[@]}" -r "$1:output_FL" -r "$1:output_FR" sent.wav received.wav >/dev/null &&
    check_recording "$2"
}

# check NODE DEVICE IR CHANNEL...
check() {
  give_ports "$1" Input "${@:4}"
  give_ports "$1-output" Output FL FR
  eventually is_exact "${@:2}"
}

check pinfold-room-correction "Pinfold room correction" room.wav FL FR
check pinfold-headphones "Pinfold headphones" head.wav FL FR FC LFE RL RR SL SR
