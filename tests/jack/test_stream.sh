#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack follows the server: period, freewheel, latency, size, and its end.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/server.sh"
need jackd jack_bufsize jack_lsp jack_connect script
cd "$scratch"

test_audio ir hall.wav --channels 4 --frames 60000
expect_error "'$JACK_DEFAULT_SERVER' is not running" "$pinfold" jack --ir hall.wav
start_server 48000 256
expect_error missing.wav "$pinfold" jack --ir missing.wav
CUDA_VISIBLE_DEVICES='' expect_error resident "$pinfold" jack --ir hall.wav --backend resident

echo "The period changes in mid-stream"
start_client --ir hall.wav --inputs 2 --late wait
expect_error "'pinfold'" "$pinfold" jack --ir hall.wav --name pinfold
start_recording 2 2 -t 5
for period in 64 1024 96 256; do
  jack_bufsize "$period" >/dev/null
  sleep 0.3
done
wait "$recorder_pid"
check_recording hall.wav
stop "$client_pid" INT

echo "In freewheel nothing is dropped, even where that is allowed"
start_client --ir hall.wav --inputs 2 --late drop
record 2 2 -t 20 -f
check_recording hall.wav
stop "$client_pid"

echo "Latency is added to that of the neighbours, in both directions"
start_client --ir hall.wav --inputs 2 --late wait --backend cpu --timing pipelined
latency=$(sed -n 's/.*latency \([0-9]*\) frames$/\1/p' "$client_log")
((latency > 0)) || fail "no latency in pipelined timing: $(<"$client_log")"
record 2 2 -t 0.5
check_recording hall.wav --delay "$latency"
has_latency() {
  jack_lsp -l "$1" | grep -F "$2 latency = [ $3 $3 ]" >/dev/null
}
latency_of() {
  jack_lsp -l "$1" | sed -n "s/.*$2 latency = \[ \([0-9]*\) .*/\1/p"
}
jack_connect system:capture_1 pinfold:in_1
jack_connect pinfold:out_2 system:playback_1
wait_for has_latency pinfold:out_2 capture $(($(latency_of system:capture_1 capture) + latency))
wait_for has_latency pinfold:in_1 playback $(($(latency_of system:playback_1 playback) + latency))
stop "$client_pid"

echo "Slices side by side equal the whole"
test_audio ir matrix.wav --channels 15 --frames 20000
start_client --ir matrix.wav --inputs 3 --late wait --name low --outputs 1-2
low_pid=$client_pid
start_client --ir matrix.wav --inputs 3 --late wait --name high --outputs 3-5
probe -p low:in_1,high:in_1 -p low:in_2,high:in_2 -p low:in_3,high:in_3 \
  -r low:out_1 -r low:out_2 -r high:out_3 -r high:out_4 -r high:out_5 sent.wav received.wav
check_recording matrix.wav
stop "$low_pid"
stop "$client_pid"

echo "256 by 256"
test_audio ir wide.wav --channels 256 --frames 300
start_client --ir wide.wav --inputs 256 --late wait
record 256 256 -t 0.1
check_recording wide.wav
stop "$client_pid"

echo "A terminal gets a status line"
printf -v command '%q ' exec "$pinfold" jack --ir hall.wav --inputs 2 --name shown
start script -qfc "echo \$\$ >shown.pid; $command" terminal.log >/dev/null
wait_for grep -qsE 'in +-inf +out +-inf dB \| call +[0-9]+ us .* misses [0-9]+  stand-ins 0' terminal.log
kill "$(<shown.pid)"
wait_for has_logged terminal.log stopped

echo "The server goes"
start_client --ir hall.wav
stop "$server_pid"
wait_for has_ended "$client_pid"
expect_status 1 wait "$client_pid"
expect_text "$client_log" "the JACK server has gone"
