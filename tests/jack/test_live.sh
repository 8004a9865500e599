#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# A short run of scripts/check-live on the back end $1, through the plugin and through the client.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
need jackd jalv
check=("$(dirname "$0")/../../scripts/check-live" --build "$PINFOLD_BUILD")

ir="$PINFOLD_CORPUS/rooms/Hall Quad.flac"
if [[ ! -f $ir ]]; then
  ir=$scratch/hall.wav
  test_audio ir "$ir" --channels 4 --frames 100000
fi
if [[ $1 != cpu ]] && ! "$PINFOLD" info --ir "$ir" --backend "$1" >/dev/null 2>"$scratch/why"; then
  skip "$(<"$scratch/why")"
fi

"${check[@]}" --seconds 4 "$ir" "$1" direct
"${check[@]}" --seconds 4 --jack "$ir" "$1" hybrid

if [[ $1 == cpu ]]; then
  "${check[@]}" --seconds 1 "$ir" cpu pipelined
  # A plugin that has fallen back sounds right, and must not pass for that.
  CUDA_VISIBLE_DEVICES='' expect_status 1 "${check[@]}" --seconds 0.2 "$ir" resident direct
  expect_text "$scratch/stderr" "the back end in use was cpu, not resident"
fi
