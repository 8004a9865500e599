#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack on PipeWire, which changes period and sample rate under its clients.
# shellcheck source=tests/jack/pipewire.sh
. "$(dirname "$0")/pipewire.sh"
cd "$scratch"

# The probe's silence before it plays outlasts these filters.
is_exact() {
  record 2 2 -t 1 >/dev/null && check_recording "$1"
}

for rate in 48000 44100; do
  test_audio ir "ir-$rate.wav" --channels 4 --frames 20000 --rate "$rate" --seed "$rate"
done
start_pipewire
# shellcheck disable=SC2016 # Pinfold fills it in.
start_client --ir 'ir-$samplerate$.wav' --inputs 2 --late wait
eventually is_exact ir-48000.wav

pw-metadata -n settings 0 clock.force-quantum 1500 >/dev/null
eventually is_exact ir-48000.wav

pw-metadata -n settings 0 clock.force-rate 44100 >/dev/null
wait_for has_logged "$client_log" "the sample rate is now 44100 Hz"
eventually is_exact ir-44100.wav

stop "$server_pid"
wait_for has_ended "$client_pid"
expect_status 1 wait "$client_pid"
expect_text "$client_log" "the JACK server has gone"
