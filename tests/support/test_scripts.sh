#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The scripts' helpers accept what is right and refuse what is wrong.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

test_audio impulse click.wav --frames 1
test_audio impulse late.wav --frames 6 --delay 5 --gain 0.5
test_audio ir ir.wav --channels 2 --frames 1000
test_audio noise noise.wav --channels 2 --frames 1000
[[ $(test_audio info late.wav) == '1 6 48000 0.5' ]] || fail 'info is wrong'

test_audio check ir.wav click.wav ir.wav
test_audio same late.wav click.wav --delay 5 --gain 0.5
expect_status 1 test_audio same late.wav click.wav --delay 4 --gain 0.5 --frames 6
expect_status 1 test_audio check noise.wav click.wav ir.wav
expect_error 'has 1000 frames, not 1005' test_audio check ir.wav late.wav ir.wav

start sleep 100
# Until then it is still a shell, which may lose the signal.
wait_for grep -qx sleep "/proc/$!/comm"
expect_status 143 stop $!
