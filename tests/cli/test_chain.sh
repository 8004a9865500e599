#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# Stages in series, and a filter's own delay.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need jq sox

holds() {
  jq -e "$1" stdout >/dev/null || fail "not true: $1, of $(<stdout)"
}

echo "render takes the delay off the start, and the dry signal keeps step"
test_audio impulse late.wav --frames 1001 --delay 500 --gain 0.5
test_audio impulse unit.wav --frames 501
for latency in 500 peak; do
  pinfold render --ir late.wav --latency "$latency" dry.wav wet.wav
  test_audio check wet.wav dry.wav unit.wav --gain 0.5
done
pinfold render --ir late.wav --latency peak --dry 0 --timing pipelined --no-tail dry.wav wet.wav
test_audio same wet.wav dry.wav --gain 1.5
pinfold render --ir late.wav --latency peak --blend late.wav --mix 50 --no-tail dry.wav wet.wav
test_audio same wet.wav dry.wav
expect_status 0 pinfold render --ir unit.wav --latency 4000 --wet off --dry 0 dry.wav wet.wav
expect_text stderr "has only 501 taps"
test_audio same wet.wav dry.wav
pinfold export --ir late.wav --latency peak --dry 0 exported.wav
test_audio same exported.wav late.wav --gain 3
expect_usage "neither peak nor" info --ir late.wav --latency 1.5

echo "info suggests it for a linear-phase filter"
sox -V1 late.wav linear.wav sinc -n 801 -3000
expect_status 0 pinfold info --ir linear.wav
expect_text stdout "give --latency 500"
expect_status 0 pinfold info --ir linear.wav --latency 500
expect_text stdout "latency    500 frames"
! grep -F give stdout || fail "it suggests what was given"
expect_status 0 pinfold info --ir linear.wav --latency 20 --json
holds '[.filter_latency, .suggested_latency] == [20, 500]'
expect_status 0 pinfold info --ir ir.wav --json
holds '[.filter_latency, .suggested_latency] == [0, null]'

echo "Stages"
test_audio ir ways.wav --channels 6 --frames 700 --seed 3
test_audio ir other.wav --channels 4 --frames 900 --seed 4
pinfold render --ir ir.wav dry.wav first.wav
pinfold render --ir ir.wav --then ways.wav dry.wav wet.wav
test_audio check wet.wav first.wav ways.wav
pinfold export --ir ir.wav --inputs 2 --then ways.wav folded.wav
test_audio check wet.wav dry.wav folded.wav
pinfold render --ir ir.wav --blend other.wav dry.wav first.wav
pinfold render --ir ir.wav --blend other.wav --then ways.wav dry.wav wet.wav
test_audio check wet.wav first.wav ways.wav
expect_status 0 pinfold info --ir ir.wav --inputs 2 --then ways.wav --then late.wav --json
holds '[.stages[] | [.name, .inputs, .outputs]] == [["ir.wav", 2, 2], ["ways.wav", 2, 3], ["late.wav", 3, 3]]'
expect_status 0 pinfold info --ir ir.wav --inputs 2 --then ways.wav
expect_text stdout "2 in, 3 out, 700 taps"
expect_error other.wav pinfold render --ir ir.wav --then ways.wav --then other.wav dry.wav wet.wav
expect_error "would replace" pinfold render --ir ir.wav --then ways.wav dry.wav ways.wav
