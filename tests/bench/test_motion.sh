#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The suite of filters that move, at a small size.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
need jackd
need_corpus headphones/MIT_KEMAR_normal_pinna.sofa

# The suite's server has one name.
exec {turn}>>"/tmp/pinfold-check-$UID-bench.lock"
flock -w 300 "$turn"
measure --suite motion --alone --ir-seconds 0.06 \
  --head "$PINFOLD_CORPUS/headphones/MIT_KEMAR_normal_pinna.sofa"
all_rows_are_right
holds '.rows[0] | .sets == 72 and .inputs == 8'
holds '[.motion[].unit] == ["% of a core", "ms", "ms", "dB", "dB"]'
holds '[.motion[].value] | .[0] > 0 and .[1] <= .[2] and .[4] < -60 and .[4] < .[3]'
[[ -z $(ls -A "$TMPDIR") ]] || fail "scratch files were left"

test_audio ir "$scratch/still.wav" --channels 2 --frames 100
expect_error 'still.wav: is no bank' env PATH= "${bench[@]}" --suite motion --ir-seconds 0.001 \
  --head "$scratch/still.wav"
expect_text "$scratch/stdout" 'jackd: it is not installed'
