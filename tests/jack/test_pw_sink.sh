#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The installed PipeWire device in front of pinfold jack: a 2x4 crossover, and 5.1 correction.
# shellcheck source=tests/jack/pipewire.sh
. "$(dirname "$0")/pipewire.sh"
need jack_lsp
conf=$(realpath "$(dirname "$0")/../../cli/data/pinfold-speakers.conf")
cd "$scratch"

surround=(FL FR FC LFE RL RR)
cp "$conf" "$XDG_CONFIG_HOME/pipewire/pipewire.conf.d/"
sed "s/pinfold-speakers/cinema/; s/Pinfold speakers/Cinema/; s/= \[ FL FR \]/= [ ${surround[*]} ]/" \
  "$conf" >"$XDG_CONFIG_HOME/pipewire/pipewire.conf.d/cinema.conf"
start_pipewire

# is_exact DEVICE OUTPUTS IR CHANNEL...: what is played to the device leaves the client convolved.
is_exact() {
  local ports=() channel output
  for channel in "${@:4}"; do ports+=(-p "$1:playback_$channel"); done
  for ((output = 1; output <= $2; output++)); do ports+=(-r "pinfold:out_$output"); done
  despite_lost_cycles probe -w -t 0.3 "${ports[@]}" sent.wav received.wav
  check_recording "$3"
}

has_latency() {
  jack_lsp -l "$1" | grep -F "playback latency = [ $2 $2 ]" >/dev/null
}

echo "A crossover, which starts before the device has ports"
test_audio ir crossover.wav --channels 8 --frames 4000
start_client --ir crossover.wav --inputs 2 --latency 1234 --late wait --watch --sink "Pinfold speakers"
give_ports pinfold-speakers Input FL FR
give_ports pinfold-speakers-output Output FL FR
is_exact "Pinfold speakers" 4 crossover.wav FL FR
wait_for has_latency "Pinfold speakers:playback_FR" 1234

echo "It follows its file"
test_audio ir crossover.wav --channels 8 --frames 4000 --seed 2
wait_for client_has_logged "pinfold: reloaded"
is_exact "Pinfold speakers" 4 crossover.wav FL FR
stop "$client_pid"

echo "5.1"
give_ports cinema Input "${surround[@]}"
give_ports cinema-output Output "${surround[@]}"
test_audio ir room.wav --channels 6 --frames 4000
start_client --ir room.wav --inputs 6 --late wait --sink Cinema
is_exact Cinema 6 room.wav "${surround[@]}"
stop "$client_pid"

echo "Neither a device of another shape, nor a loop, is connected"
start_client --ir crossover.wav --inputs 2 --sink Cinema --to Cinema:playback_FL
wait_for client_has_logged "'Cinema' has 6 channels, and the filter takes 2"
expect_text "$client_log" "Cinema:playback_FL leads back to the inputs"
! jack_lsp -c pinfold: | grep Cinema || fail "it has connected"
expect_status 2 "$pinfold" jack --ir room.wav --sink Cinema --from Cinema:output_FL
