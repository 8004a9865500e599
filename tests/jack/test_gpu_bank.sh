#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# A bank moves on the GPU back end $1: by OSC, after a tracker, and along a trajectory.
# shellcheck disable=SC2016 # Pinfold's own tokens.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/server.sh"
need jackd oscsend
cd "$scratch"

for yaw in 0 90 180 270; do
  test_audio ir "$yaw.wav" --channels 2 --frames 900 --seed $((yaw + 1)) --decay 10
done
bank=(--ir '$yaw$.wav' --follow all --backend "$1")
"$pinfold" info "${bank[@]}" >/dev/null 2>why || skip "$(<why)"

test_audio noise dry.wav --frames 9600
printf '%s\n' time,yaw 0,90 0.1,180 >turn.csv
"$pinfold" render "${bank[@]}" --motion turn.csv dry.wav wet.wav
test_audio check wet.wav dry.wav 90.wav --frames 4800
test_audio check wet.wav dry.wav 180.wav --from $((4800 + 480 + 64))

start_server 48000 128
bank+=(--inputs 1 --timing direct --late wait)
start_client "${bank[@]}" --osc 0
port=$(osc_port)
turns 0 90 /pinfold/pose f 90
turns 90 270 /pinfold/yaw f -90
stop "$client_pid"
expect_text "$client_log" "stopped: back end $1"

start_client "${bank[@]}" --osc "$port" --tracker "iem:$port"
turns 0 180 /SceneRotator/ypr fff 180 0 0
stop "$client_pid"
expect_text "$client_log" "stopped: back end $1"
