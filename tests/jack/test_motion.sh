#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack moves through a bank, by OSC and after a tracker.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/server.sh"
need jackd oscsend sox
cd "$scratch"

for azimuth in 0 90 180 270; do
  test_audio ir "$azimuth.wav" --channels 2 --frames 900 --seed $((azimuth + 1)) --decay 10
done
sox -V1 -M {0,90,180,270}.wav ring.wav
bank=(--ir ring.wav --layout hrir-ring --directions 0 --late wait)
start_server 48000 128

# sounds_from AZIMUTH
sounds_from() {
  record 1 2 -t 0.03 >/dev/null && check_recording "$1.wav"
}

tracker_port() {
  sed -n 's/.*tracker on 127.0.0.1, UDP port //p' "$client_log"
}

echo "OSC is heard in full 10 ms after the start of the next cycle"
start_client "${bank[@]}" --osc 0
port=$(osc_port)
turns 0 270 /pinfold/pose f 90
turns 270 90 /pinfold/quaternion ffff 0.7 0 0 -0.7
turns 90 180 /pinfold/input/1/direction ii 90 0
turns 180 90 /pinfold/recentre
turns 90 0 /pinfold/yaw d 0
turns 0 180 /pinfold/set i 3
turns 180 0 /pinfold/set i 0
for wrong in "pose fff 90 nan 0" "pose s 90" "quaternion ffff 0 0 0 0" "position ff 1 2" \
  "input/1/direction ff 90 inf" "input/2/direction f 90" "set i -1"; do
  read -ra words <<<"$wrong"
  oscsend 127.0.0.1 "$port" "/pinfold/${words[0]}" "${words[@]:1}"
done
wait_for client_has_logged "/pinfold/set takes"
sounds_from 0
kill -HUP "$client_pid"
wait_for client_has_logged "pinfold: reloaded"
wait_for sounds_from 0
stop "$client_pid"

echo "A tracker, on the port of OSC"
start_client "${bank[@]}" --osc "$port" --tracker "iem:$port" --tracker-invert yaw --pose 180
turns 180 90 /SceneRotator/ypr fff 90 0 0
turns 90 180 /pinfold/recentre f 1
expect_error "cannot listen to a tracker on 127.0.0.1:$port: Address already in use" \
  "$pinfold" jack "${bank[@]}" --tracker "sparta:$port"
stop "$client_pid"

echo "Two processes share a tracker, and one outlives the other"
start_client --ir 0.wav --name first --tracker opentrack:0
expect_text "$client_log" "0.wav: is no bank"
first_pid=$client_pid port=$(tracker_port)
start_client "${bank[@]}" --tracker "opentrack:$port"
# follows HIGH_BYTES AZIMUTH: those of the yaw, a little-endian double.
follows() {
  { head -c 29 /dev/zero && printf '%b' "$1" && head -c 16 /dev/zero; } >packet
  cat packet >"/dev/udp/127.0.0.1/$port" && sounds_from "$2"
}
wait_for follows '\x80\x56\x40' 90
stop "$first_pid"
wait_for follows '\x80\x56\xC0' 270
follows '\x00\xF8\x7F' 270
wait_for client_has_logged "tracker: a message is malformed"
sounds_from 270
stop "$client_pid"
