#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# render against the float64 reference: layouts, blocks, timings and the mix.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

# check IN IR [OPTION...]: the whole result is right, and nothing is said.
check() {
  expect_status 0 pinfold render --ir "$2" "${@:3}" "$1" wet.wav
  [[ ! -s stderr && ! -s stdout ]] || fail "render was not silent: $(cat stderr stdout)"
  test_audio check wet.wav "$1" "$2"
}

for shape in 1:1 2:1 2:2 1:2 1:5 2:4 3:6 8:64; do
  test_audio noise in.wav --channels "${shape%:*}" --frames 12345
  test_audio ir matrix.wav --channels "${shape#*:}" --frames 2500 --seed 3
  check in.wav matrix.wav
done

for block in 1 37 64 1152 4096 100000; do
  check dry.wav ir.wav --block "$block"
done

for timing in direct hybrid pipelined; do
  check dry.wav ir.wav --backend cpu --timing "$timing" --block 64
  check dry.wav ir.wav --backend cpu --timing "$timing"
done

# The output ends before, on and after the edge of a chunk; and the shortest that there are.
test_audio ir short.wav --frames 97
for frames in 1 3999 4000 4001 4096 12192; do
  test_audio noise in.wav --frames "$frames"
  check in.wav short.wav
done
test_audio impulse quarter.wav --frames 1 --gain 0.25
check dry.wav quarter.wav

test_audio ir hall.wav --channels 2 --frames 300000
check dry.wav hall.wav

pinfold render --ir ir.wav --no-tail dry.wav cut.wav
expect_equal "the length with no tail" "$(test_audio info cut.wav | cut -d ' ' -f 2)" 30001
test_audio check cut.wav dry.wav ir.wav --frames 30001

# Dry and wet hold from the first frame, and stay aligned where there is latency.
for timing in direct pipelined; do
  pinfold render --ir quarter.wav --dry 20 --wet -20dB --timing "$timing" dry.wav mix.wav
  test_audio same mix.wav dry.wav --gain 10.025
done
pinfold render --ir quarter.wav --dry 0 --wet off dry.wav mix.wav
test_audio same mix.wav dry.wav

pinfold render --ir ir.wav --gain -20 --predelay 10 dry.wav shaped.wav
test_audio check shaped.wav dry.wav ir.wav --gain 0.1 --delay 480
test_audio impulse early.wav --frames 100 --delay 9
test_audio impulse late.wav --frames 100 --delay 90
pinfold render --ir early.wav --reverse dry.wav shaped.wav
test_audio check shaped.wav dry.wav late.wav

cp dry.wav same.wav
pinfold render --ir ir.wav same.wav same.wav
test_audio check same.wav dry.wav ir.wav

# Many short paths get short blocks: blocks of 4096 would take 3 GB.
for input in {1..256}; do
  printf "/impulse/dirac $input %d 0.00390625 63\n" {1..256}
done >dense.conf
test_audio impulse wide.wav --channels 256 --frames 10
if (ulimit -v 1500000 && pinfold --version) >/dev/null 2>&1; then # A sanitizer's build needs more.
  (ulimit -v 1500000 && pinfold render --ir dense.conf --backend cpu wide.wav wet.wav)
  test_audio same wet.wav wide.wav --delay 63
fi
