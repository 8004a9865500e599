#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The PipeWire configurations that are installed, set up as their own comments say.
# shellcheck source=tests/jack/pipewire.sh
. "$(dirname "$0")/pipewire.sh"
need pw-link pw-loopback
no_upmix=$(realpath "$(dirname "$0")/../../cli/data/pinfold-no-upmix.conf")
cd "$scratch"

plugin=$PINFOLD_BUILD/plugin/ladspa/pinfold.so
mkdir "$XDG_CONFIG_HOME/pinfold" filters
for use in room-correction headphones; do
  conf=$PINFOLD_BUILD/cli/data/pinfold-$use.conf
  sed "s|plugin = .*|plugin = \"$plugin\"|" "$conf" >"$XDG_CONFIG_HOME/pipewire/pipewire.conf.d/$use.conf"
  sed -n 's/\.sofa$/.wav/; /gain =\|backend =/d; s/^#      //p' "$conf" >>"$XDG_CONFIG_HOME/pinfold/slots.ini"
done
for program in client client-rt; do
  install -D -t "$XDG_CONFIG_HOME/pipewire/$program.conf.d" "$no_upmix"
done
test_audio ir filters/room.wav --channels 2 --frames 16000
test_audio ir filters/head.wav --channels 14 --frames 8000 --seed 2
HOME=$scratch PINFOLD_LATE="wait" LD_DEBUG=files LD_DEBUG_OUTPUT=$scratch/loads start_pipewire
surround=(FL FR FC LFE RL RR SL SR)

# check SINK DEVICE IR CHANNEL...: what is played to SINK leaves DEVICE as `render` has it.
check() {
  local ports=() channel
  for channel in "${@:4}"; do ports+=(-p "$1:playback_$channel"); done
  despite_lost_cycles probe -w "${ports[@]}" -r "$2:output_FL" -r "$2:output_FR" \
    sent.wav received.wav
  "$pinfold" render --ir "$3" --no-tail sent.wav rendered.wav
  test_audio same received.wav rendered.wav
}

echo "Room correction"
give_ports pinfold-room-correction Input FL FR
give_ports pinfold-room-correction-output Output FL FR
check "Pinfold room correction" "Pinfold room correction" filters/room.wav FL FR
check_recording filters/room.wav

echo "Headphones, from 7.1"
give_ports pinfold-headphones Input "${surround[@]}"
give_ports pinfold-headphones-output Output FL FR
check "Pinfold headphones" "Pinfold headphones" filters/head.wav "${surround[@]}"

echo "From a stereo program, whose stream gets the device's eight ports"
start pw-loopback 2>loopback.log \
  --capture-props '{ node.name = program, node.description = program, media.class = Audio/Sink }' \
  --playback-props '{ node.name = program-output, node.description = program }'
program_pid=$!
has_node() {
  pw-cli list-objects Node | grep -F "node.name = \"$1\"" >/dev/null
}
wait_for has_node program
wait_for has_node program-output
give_ports program Input FL FR
give_ports program-output Output "${surround[@]}"
for channel in "${surround[@]}"; do
  wait_for pw-link "program-output:output_$channel" "pinfold-headphones:playback_$channel"
done
check program "Pinfold headphones" filters/head.wav FL FR
stop "$program_pid" || true

echo "Even on auto, a filter that is light at PipeWire's block keeps CUDA out of the server"
expect_text "loads.$server_pid" "$plugin"
! grep -F pinfold-cuda "loads.$server_pid" || fail "PipeWire has looked for the CUDA module"
