# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# A JACK server of the script's own, and `pinfold jack` on it.
# shellcheck source=tests/support/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/lib.sh"

pinfold=${PINFOLD:-pinfold}
export JACK_NO_AUDIO_RESERVATION=1 JACK_NO_START_SERVER=1

# A machine has room for eight JACK servers. One that crashed keeps its place until its name is used
# again, so take the first of a few names that no other script holds.
claim_server_name() {
  local number lock
  for number in {1..32}; do
    exec {lock}>>"/tmp/pinfold-check-$UID-$number.lock"
    if flock -n "$lock"; then
      export JACK_DEFAULT_SERVER=pinfold-check-$number
      return
    fi
    exec {lock}>&-
  done
  fail "no free name for a JACK server"
}
claim_server_name

# Plays noise into ports and records others. Run it with no arguments for its usage.
probe() {
  "${PINFOLD_JACK_PROBE:-jack-probe}" "$@"
}

server_answers() {
  has_ended "$server_pid" && fail "the server did not start: $(<"$scratch/server.log")"
  probe -q 2>/dev/null
}

# start_server RATE PERIOD [OPTION...]: sets $server_pid. The server is synchronous and patient, so
# that on a busy machine a cycle comes late but whole.
start_server() {
  start jackd -n "$JACK_DEFAULT_SERVER" -r -S -t 4000 "${@:3}" -d dummy -r "$1" -p "$2" \
    >"$scratch/server.log" 2>&1
  server_pid=$!
  wait_for server_answers
}

# has_logged LOG TEXT [COUNT]: that many lines hold the text, or more.
has_logged() {
  (($(grep -cF -- "$2" "$1") >= ${3:-1}))
}

# client_has_logged TEXT [COUNT]: the same for the client, which must still be running.
client_has_logged() {
  has_ended "$client_pid" && fail "pinfold jack has ended: $(<"$client_log")"
  has_logged "$client_log" "$@"
}

osc_port() {
  sed -n 's/.*OSC on 127.0.0.1, UDP port //p' "$client_log"
}

# start_client OPTION...: sets $client_pid and $client_log.
start_client() {
  client_log=$(mktemp -p "$scratch" client-XXXX.log)
  # While it joins, a client has a socket that is named after it alone, whichever the server.
  local turn
  exec {turn}>>"/tmp/pinfold-check-$UID-join.lock"
  flock -w 60 "$turn"
  start "$pinfold" jack "$@" 2>"$client_log"
  client_pid=$!
  poll 10 client_has_logged "running as" || true
  flock -u "$turn"
  exec {turn}>&-
  wait_for client_has_logged "running as"
}

# record INPUTS OUTPUTS [OPTION...]: plays $scratch/sent.wav through the client named pinfold into
# $scratch/received.wav. The client must have heard only silence for as long as its filter lasts.
record() {
  local ports=() i
  for ((i = 1; i <= $1; i++)); do ports+=(-p "pinfold:in_$i"); done
  for ((i = 1; i <= $2; i++)); do ports+=(-r "pinfold:out_$i"); done
  probe "${ports[@]}" "${@:3}" "$scratch/sent.wav" "$scratch/received.wav"
}

# start_recording INPUTS OUTPUTS [OPTION...]: the same in the background, returning once the noise
# plays. Sets $recorder_pid.
start_recording() {
  start record "$@" >"$scratch/probe.log"
  recorder_pid=$!
  wait_for has_logged "$scratch/probe.log" playing
}

# Reloads the client again and again, each time once the last is done, until the recording ends.
reload_while_recording() {
  local count=0
  until has_ended "$recorder_pid"; do
    kill -HUP "$client_pid"
    wait_for has_logged "$client_log" "pinfold: reloaded" $((++count))
    sleep 0.1
  done
  wait "$recorder_pid"
  ((count > 0)) || fail "the recording was over before the first reload"
}

# check_recording IR [OPTION...]: what was received is the float64 convolution of what was sent.
check_recording() {
  local frames
  read -r _ frames _ < <(test_audio info "$scratch/sent.wav")
  test_audio check "$scratch/received.wav" "$scratch/sent.wav" "$@" --frames "$frames"
}

# turns FROM TO MESSAGE...: the OSC message takes a bank from FROM.wav to TO.wav, within 10 ms of the
# cycle in which it is sent.
turns() {
  oscsend - "${@:3}" | record 1 2 -t 0.06 -m "1280:${port:?}" >/dev/null
  test_audio check "$scratch/received.wav" "$scratch/sent.wav" "$1.wav" --frames 1280
  check_recording "$2.wav" --from $((1280 + 480))
}

# sounds_like CHANNELS IR [OPTION...]: a short recording, for filters of up to 2000 taps on a period
# of 256. The probe's own silence before it plays is enough for those to die away.
sounds_like() {
  record "$1" "$1" -t 0.2 >/dev/null && check_recording "${@:2}"
}
