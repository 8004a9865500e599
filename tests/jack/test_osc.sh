#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack under remote control.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/server.sh"
need jackd oscsend ss
cd "$scratch"

# The UDP addresses that the client listens on.
addresses() {
  ss -Hulnp | awk -v owner="pid=$client_pid," 'index($0, owner) { print $4 }'
}

send() {
  oscsend 127.0.0.1 "$port" "$@"
}

# send_bytes FORMAT: one packet.
send_bytes() {
  # shellcheck disable=SC2059 # The format is the data.
  printf "$1" >packet
  cat packet >&3
}

# Leaves the answer in the file `status`, with its padding as blanks.
ask_status() {
  send_bytes '/pinfold/status\0,\0\0\0'
  timeout 30 dd bs=65536 count=1 status=none <&3 | tr -s '\0' ' ' >status
}

test_audio ir 1.wav --channels 2 --frames 2000
test_audio ir left.wav --frames 2000 --seed 2
test_audio impulse unit.wav --frames 1
start_server 48000 256

start_client --ir 1.wav
[[ -z $(addresses) ]] || fail "it listens unasked on $(addresses)"
stop "$client_pid"

start_client --ir 1.wav --late wait --osc 0
port=$(osc_port)
[[ $(addresses) == "127.0.0.1:$port" ]] || fail "it listens on '$(addresses)'"
expect_error "already in use" "$pinfold" jack --ir 1.wav --osc "$port"
expect_error "not a number" "$pinfold" jack --ir 1.wav --osc 127.0.0.1:99999
exec 3<>"/dev/udp/127.0.0.1/$port"

send /pinfold/gain f -20
wait_for sounds_like 2 1.wav --gain 0.1
send /pinfold/bypass T
wait_for sounds_like 2 unit.wav
# A bundle of bypass 0 and gain 0, both as integers.
send_bytes '#bundle\0\0\0\0\0\0\0\0\1\0\0\0\x18/pinfold/bypass\0,i\0\0\0\0\0\0\0\0\0\x18/pinfold/gain\0\0\0,i\0\0\0\0\0\0'
wait_for sounds_like 2 1.wav

send /pinfold/load ss "$scratch/left.wav" left.wav
wait_for sounds_like 2 left.wav
send /pinfold/load s missing.wav
wait_for has_logged "$client_log" "the old filter stays"
ask_status
expect_text status "left.wav error "
expect_text status "missing.wav"
expect_text status "backend cpu"
test_audio ir left.wav --frames 2000 --seed 3
send /pinfold/reload
wait_for sounds_like 2 left.wav

echo "Wrong and malformed messages change nothing"
send /pinfold/gain f nan
send /pinfold/gain d 1e300
send /pinfold/gain s loud
send /pinfold/gain
send /pinfold/bypass f nan
send /pinfold/load i 3
send /pinfold/load s ""
send /pinfold/status i -1
send /pinfold/unknown f 1
for bytes in x '/pinfold/gain' '/pinfold/gain\0\0\0' '/pinfold/gain\0\0\0,fff' \
  '/pinfold/gain\0\0\0,f\0\0' '/pinfold/load\0\0\0,s\0\0abcd' '\0\0\0\0,\0\0\0' \
  '/pinfold/load\0\0\0,b\0\0' '/pinfold/load\0\0\0,bs\0\x7f\xff\xff\xffabc\0' \
  '/pinfold/load\0\0\0,bs\0\xff\xff\xff\xf8abc\0' '/pinfold/gain\0\0\0,?\0\0\0\0\0\0' \
  '#bundle\0' '#bundle\0\0\0\0\0\0\0\0\1\xff\xff\xff\xfc/a\0\0' \
  '#bundle\0\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0'; do
  send_bytes "$bytes"
done
ask_status
expect_text "$client_log" "/pinfold/gain takes a level"
sounds_like 2 left.wav
expect_text "$client_log" "there is no address /pinfold/unknown"
expect_text "$client_log" "a message is malformed"
stop "$client_pid"

echo "A fader out of range, or on a wrong address, is told of once"
start_client --ir 1.wav --late wait --osc 0 --watch
port=$(osc_port)
exec 3<>"/dev/udp/127.0.0.1/$port"
for _ in {1..40}; do
  send_bytes '/pinfold/gain\0\0\0,i\0\0\0\0\0\x64'
  send_bytes '/\xc2\x9b\x9b\0\0\0\0,\0\0\0'
  ask_status
done
(($(grep -c "warning: OSC" "$client_log") == 2)) || fail "not two warnings: $(<"$client_log")"
expect_text "$client_log" "takes a level of at most 24 dB"
! LC_ALL=C grep -qa $'\x9b' "$client_log" || fail "a control character reached the log"
for fader in {10..49}; do
  send_bytes "/$fader\0,\0\0\0"
  ask_status
done
(($(grep -c "warning: OSC" "$client_log") <= 16)) || fail "too many warnings: $(<"$client_log")"

echo "With --watch, a file that was asked for may come later"
send /pinfold/load s "$scratch/coming/later.wav"
wait_for has_logged "$client_log" "the old filter stays"
mkdir new && cp left.wav new/later.wav && mv new coming
wait_for sounds_like 2 left.wav
stop "$client_pid"
