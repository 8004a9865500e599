#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# render through real rooms and cabinets.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
need_corpus rooms

for ir in "$PINFOLD_CORPUS"/{rooms,cabs}/*.{wav,flac}; do
  [[ -f $ir ]] || continue
  read -r _ _ rate _ < <(test_audio info "$ir")
  test_audio noise in.wav --channels 2 --frames 20000 --rate "$rate"
  pinfold render --ir "$ir" in.wav wet.wav
  test_audio check wet.wav in.wav "$ir" || fail "$ir"
done
