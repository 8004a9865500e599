#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack on PipeWire, which changes period and sample rate under its clients. $1 is "osc"
# if the build has that.
# shellcheck source=tests/jack/pipewire.sh
. "$(dirname "$0")/pipewire.sh"
need jack_bufsize oscsend
cd "$scratch"

# The probe's silence before it plays outlasts these filters.
is_exact() {
  despite_lost_cycles record 2 2 -w
  check_recording "$1"
}

has_period() {
  [[ $(jack_bufsize) == "$1" ]]
}

for rate in 48000 44100; do
  test_audio ir "ir-$rate.wav" --channels 4 --frames 20000 --rate "$rate" --seed "$rate"
done
start_pipewire
# shellcheck disable=SC2016 # Pinfold fills it in.
start_client --ir 'ir-$samplerate$.wav' --inputs 2 --late wait
is_exact ir-48000.wav

pw-metadata -n settings 0 clock.force-quantum 1500 >/dev/null
wait_for has_period 1500
is_exact ir-48000.wav

pw-metadata -n settings 0 clock.force-rate 44100 >/dev/null
wait_for has_logged "$client_log" "reloaded $scratch/ir-44100.wav"
expect_text "$client_log" "the sample rate is now 44100 Hz"
is_exact ir-44100.wav

if [[ ${1:-} == osc ]]; then
  echo "A file that was fitted to the ports is fitted again at another rate"
  stop "$client_pid"
  test_audio ir mono.wav --frames 20000
  test_audio ir pair.wav --channels 2 --frames 100
  start_client --ir pair.wav --inputs 1 --late wait --osc 0
  oscsend 127.0.0.1 "$(osc_port)" /pinfold/load s mono.wav
  wait_for has_logged "$client_log" "pinfold: reloaded"
  pw-metadata -n settings 0 clock.force-rate 48000 >/dev/null
  wait_for client_has_logged "pinfold: reloaded" 2
  despite_lost_cycles record 1 1 -w
  check_recording mono.wav
fi

stop "$server_pid"
wait_for has_ended "$client_pid"
expect_status 1 wait "$client_pid"
expect_text "$client_log" "the JACK server has gone"
