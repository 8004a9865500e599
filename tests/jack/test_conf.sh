#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack in jconvolver's place: names and connections from a .conf, and -N, -s and -L.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/server.sh"
need jackd jack_lsp jack_disconnect
cd "$scratch"

# connected PORT OTHER
connected() {
  jack_lsp -c "$1" | grep -qxF "   $2"
}

test_audio ir ir.wav --channels 2 --frames 1500
cat >room.conf <<END
/jack/client room
/jack/server $JACK_DEFAULT_SERVER
/convolver/new 2 2 256 2000
/input/name 1 "Left <in>" system:capture_1
/output/name 1 Out.L system:playback_2
/output/name 2 Out.R amp:in_1
/impulse/read 1 1 1 100 0 0 1 ir.wav
/impulse/read 2 2 1 100 0 0 2 ir.wav
END
# through CLIENT DELAY
through() {
  probe -t 0.2 -p "$1:Left <in>" -p "$1:in_2" -r "$1:Out.L" -r "$1:Out.R" sent.wav received.wav
  check_recording ir.wav --delay "$2"
}
start_server 48000 256
server=$JACK_DEFAULT_SERVER

JACK_DEFAULT_SERVER=$server-absent start_client --ir room.conf --late wait
room=$client_pid
connected "room:Left <in>" system:capture_1 || fail "the input is not connected"
connected room:Out.L system:playback_2 || fail "the output is not connected"
expect_text "$client_log" "Out.R waits for the port amp:in_1"
through room 100

echo "A port that comes, and comes back, is connected; one that the user removed is left"
jack_disconnect room:Out.L system:playback_2
for _ in 1 2; do
  start_client --ir ir.wav --name amp --from "" --from system:capture_2 --to system:playback_1
  wait_for connected room:Out.R amp:in_1
  connected amp:in_2 system:capture_2 || fail "--from did not connect"
  connected amp:out_1 system:playback_1 || fail "--to did not connect"
  stop "$client_pid"
done
! connected room:Out.L system:playback_2 || fail "a removed connection came back"
stop "$room"

echo "The flags win"
sed -i "s/^\/jack\/server .*/&-absent/" room.conf
expect_error "'$server-absent' is not running" "$pinfold" jack --ir room.conf
JACK_DEFAULT_SERVER=$server-absent start_client --ir room.conf -N other -s "$server" -L 64 --late wait
through other 36
stop "$client_pid"

sed -i 's/Out.R/Out.L/' room.conf
expect_error "two ports are named 'Out.L'" "$pinfold" jack --ir room.conf -s "$server"
expect_error "has 2 outputs" "$pinfold" jack --ir ir.wav --to a:1 --to a:2 --to a:3

echo "The server's rate picks the file"
test_audio ir at-44100.wav --frames 1000 --rate 44100
stop "$server_pid"
start_server 44100 256
# shellcheck disable=SC2016 # Pinfold fills it in.
start_client --ir 'at-$samplerate$.wav' --late wait
sounds_like 1 at-44100.wav
