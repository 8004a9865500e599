#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# jalv restores a session, and the period changes in mid-stream.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/../jack/server.sh"
# shellcheck source=tests/plugin/hosts.sh
. "$(dirname "$0")/hosts.sh"
need jackd jack_bufsize jalv

test_audio ir hall.wav --channels 4 --frames 60000
mkdir session
cat >session/state.ttl <<'END'
<> a <http://lv2plug.in/ns/ext/presets#Preset> ;
  <http://lv2plug.in/ns/lv2core#appliesTo> <urn:pinfold:stereo> ;
  <http://lv2plug.in/ns/ext/state#state> [ <urn:pinfold:ir> <../hall.wav> ] .
END

# jalv ends with its input.
run_jalv() {
  PINFOLD_LATE="wait" exec jalv -n pinfold -l session <commands >jalv.log 2>&1
}

start_server 48000 64
mkfifo commands
start run_jalv
jalv_pid=$!
exec 3>commands

start probe -t 4 -p pinfold:in_l -p pinfold:in_r -r pinfold:out_l -r pinfold:out_r \
  sent.wav received.wav >probe.log 3>&-
probe_pid=$!
wait_for has_logged probe.log playing
for period in 256 96 1024 128; do
  jack_bufsize $period >/dev/null
  sleep 0.3
done
has_ended $probe_pid && echo "the recording ended before the last change of period"
wait $probe_pid
check_recording hall.wav

exec 3>&-
wait $jalv_pid || fail "jalv did not end well: $(<jalv.log)"
