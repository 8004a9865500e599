#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pinfold jack on a terminal that is stopped, or closed.
# shellcheck source=tests/jack/server.sh
. "$(dirname "$0")/server.sh"
need jackd
cd "$scratch"

name=on-terminal

# on_terminal [WRAPPER]: sets $terminal_pid and $client_pid.
on_terminal() {
  client_log=$(mktemp -p "$scratch" client-XXXX.log)
  cp 1.wav ir.wav
  start "$PINFOLD_JACK_TERMINAL" "$@" "$pinfold" jack --ir ir.wav --late wait -N "$name" >said 2>"$client_log"
  terminal_pid=$!
  wait_for test -s said
  read -r client_pid <said
  started_pids+=("$client_pid")
  wait_for has_logged "$client_log" "running as"
  actions=0
}

# act SIGNAL: see terminal.c.
act() {
  kill "-$1" "$terminal_pid"
  wait_for has_logged said "done" $((++actions))
}

sounds_as() {
  probe -p "$name:in_1" -p "$name:in_2" -r "$name:out_1" -r "$name:out_2" -t 0.2 sent.wav \
    received.wav >/dev/null && check_recording "$1"
}

# reloads_as IR
reloads_as() {
  cp "$1" ir.wav
  kill -HUP "$client_pid"
  wait_for sounds_as "$1"
}

ends_well() {
  wait_for has_ended "$terminal_pid"
  wait "$terminal_pid" || fail "status $?: $(<"$client_log")"
  rm said
}

for seed in 1 2; do
  test_audio ir "$seed.wav" --channels 2 --frames 2000 --seed "$seed"
done
start_server 48000 256

echo "After Ctrl-S it still reloads, and ends on SIGTERM"
on_terminal
act USR1
sleep 0.5 # A status line is due.
reloads_as 2.wav
reloads_as 1.wav
act USR1
wait_for has_logged "$client_log" "lines lost while output was held up"
act USR1
sleep 0.5
kill -TERM "$client_pid"
ends_well

echo "It ends with its terminal"
on_terminal
reloads_as 2.wav
act USR2
kill -HUP "$client_pid" # As a shell does.
ends_well

echo "Not if it ignores SIGHUP, as under nohup"
on_terminal env --ignore-signal=HUP
act USR2
reloads_as 2.wav
kill -TERM "$client_pid"
ends_well

echo "Nor if it was disowned, and SIGHUP comes later"
on_terminal
act USR2
sleep 4
reloads_as 2.wav
kill -TERM "$client_pid"
ends_well
