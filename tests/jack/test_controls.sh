#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack's controls over OSC: layers, tone, each channel, and what --strict keeps from a
# crossover.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/server.sh"
need jackd jack_lsp oscsend
cd "$scratch"

start_controlled() {
  start_client --late wait --osc 0 "$@"
  port=$(osc_port)
  exec 3<>"/dev/udp/127.0.0.1/$port"
}

send() {
  oscsend 127.0.0.1 "$port" "/pinfold/$1" "${@:2}"
}

# plays INPUTS OUTPUTS OPTION...: the client sounds as render does with those options.
plays() {
  record "$1" "$2" -t 0.1 >/dev/null && "$pinfold" render --no-tail "${@:3}" sent.wav rendered.wav &&
    test_audio same received.wav rendered.wav
}

# has_peaks SIDE PATTERN: each peak is 0, or + for the probe's noise or what a filter makes of it.
has_peaks() {
  oscsend - "/pinfold/$1/peaks" >packet
  cat packet >&3
  timeout 30 dd bs=65536 count=1 status=none <&3 >answer
  [[ $(tail -c $((4 * ${#2})) answer | od -An -v -w4 -tf4 --endian=big |
    awk '{ printf $1 == 0 ? "0" : ($1 > 0.2 && $1 < 2) ? "+" : "?" }') == "$2" ]]
}

# has_peaks_in_noise INPUTS OUTPUTS: at some moment of a short recording.
has_peaks_in_noise() {
  local status=1
  start_recording 2 4 -t 0.6
  while ((status)) && ! has_ended "$recorder_pid"; do
    has_peaks input "$1" && has_peaks output "$2" && status=0
    sleep 0.05
  done
  wait "$recorder_pid" && return "$status"
}

test_audio ir a.wav --channels 2 --frames 1000
test_audio ir b.wav --frames 1000 --seed 2
test_audio ir c.wav --frames 1000 --seed 3
start_server 48000 256

echo "Layers and tone, from flags and then over OSC"
tone=(--high-cut 5000 --bell2-gain 4 --bell2-freq 2000 --predelay 2 --gain -3)
layer=(--blend b.wav --blend-gain -6 --blend-pan 40 --blend-delay 0.51)
start_client --late wait --watch --ir a.wav "${tone[@]}" "${layer[@]}"
plays 2 2 --ir a.wav "${tone[@]}" "${layer[@]}"
test_audio ir b.wav --frames 1000 --seed 4
wait_for client_has_logged "pinfold: reloaded"
wait_for plays 2 2 --ir a.wav "${tone[@]}" "${layer[@]}"
stop "$client_pid"
start_controlled --ir a.wav "${tone[@]}" "${layer[@]}"
plays 2 2 --ir a.wav "${tone[@]}" "${layer[@]}"
send high-cut f 3000
send bell2-gain i -5
send layer2-invert T
send mix f 70
tone+=(--high-cut 3000 --bell2-gain -5 --mix 70)
wait_for plays 2 2 --ir a.wav "${tone[@]}" "${layer[@]}" --blend-invert
! has_logged "$client_log" reloaded || fail "a live control has reloaded: $(<"$client_log")"
send layer2-file s ""
send layer4-file s c.wav
send normalise s energy
send mix f 101
wait_for plays 2 2 --ir a.wav "${tone[@]}" --blend c.wav --normalise energy
expect_text "$client_log" "/pinfold/mix takes a number from 0 to 100"
stop "$client_pid"

echo "The filter's own delay is reported, and is given to the bypass"
test_audio impulse late.wav --frames 1000 --delay 700 --gain 0.5
test_audio impulse unit.wav --frames 1
start_controlled --ir late.wav --latency peak
expect_text "$client_log" "latency 700 frames"
has_latency() {
  jack_lsp -l pinfold:out_1 | grep -F "capture latency = [ 700 700 ]" >/dev/null
}
wait_for has_latency
send bypass i 1
wait_for sounds_like 1 unit.wav --delay 700
stop "$client_pid"

# crossover GAIN...: of the four outputs.
crossover() {
  local output=0 gain
  echo "/convolver/new 2 4 64 1000"
  for gain; do
    echo "/impulse/read $((output / 2 + 1)) $((output + 1)) $gain 0 0 0 $((output % 2 + 1)) a.wav"
    output=$((output + 1))
  done
}
crossover 1 1 1 1 >ways.conf

echo "Strict"
start_controlled --ir ways.conf --strict
send bypass i 1
send mix f 0
send start f 5
send load s b.wav
wait_for client_has_logged "b.wav: is 1x1 and the stream is 2x4"
for refused in bypass mix start; do
  expect_text "$client_log" "--strict refuses /pinfold/$refused"
done
plays 2 4 --ir ways.conf

echo "A mute starts in the next cycle, and is whole after 5 ms"
oscsend - /pinfold/output/1/mute i 1 | record 2 4 -t 0.1 -m "2048:$port" >/dev/null
crossover 0 1 1 1 >muted.conf
"$pinfold" render --no-tail --ir ways.conf sent.wav before.wav
"$pinfold" render --no-tail --ir muted.conf sent.wav after.wav
test_audio same received.wav before.wav --frames 2048
test_audio same received.wav after.wav --from $((2048 + 240))

echo "Each channel"
send input/2/gain f -20
send output/4/gain f 6.0206
send output/5/gain f 0
crossover 0 1 0.1 0.2 >moved.conf
wait_for plays 2 4 --ir moved.conf
expect_text "$client_log" "there is no address /pinfold/output/5/gain"
send 'output/*/mute' i 0
send 'input/*/gain' f 0
send input/1/mute T
wait_for has_peaks_in_noise ++ 00++
stop "$client_pid"

echo "A slice is as strict as the whole"
start_controlled --ir ways.conf --outputs 2 --strict
send load s b.wav
wait_for client_has_logged "b.wav: is 1x1 and the stream is 2x4"
send output/2/gain f -20
second_output_plays() {
  probe -t 0.1 -p pinfold:in_1 -p pinfold:in_2 -r pinfold:out_2 sent.wav received.wav >/dev/null &&
    "$pinfold" render --no-tail --outputs 2 "$@" sent.wav rendered.wav &&
    test_audio same received.wav rendered.wav
}
send low-shelf-gain f -4
wait_for second_output_plays --ir ways.conf --gain -20 --low-shelf-gain -4
stop "$client_pid"

echo "Without strict, another shape is warned of"
start_controlled --ir ways.conf
send load s moved.conf
wait_for client_has_logged "pinfold: reloaded"
! has_logged "$client_log" warning || fail "a needless warning: $(<"$client_log")"
send load s b.wav
wait_for client_has_logged "b.wav: has another shape, 1x1, and is fitted to 2x4"
stop "$client_pid"
