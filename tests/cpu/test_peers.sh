#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# zita-convolver, as the benchmark drives it, convolves correctly and with no latency.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

[[ -n $PINFOLD_PEERS ]] || skip "zita-convolver or FFTW is not installed"

expect_status 0 "$PINFOLD_PEERS" zita 2 3 1000 64 0.1 free
expect_text "$scratch/stdout" "wrong_samples=0 "
expect_text "$scratch/stdout" "cpu_percent="
grep -Eq 'error_db=-1[2-9][0-9]' "$scratch/stdout" || fail "the error is above -120 dB"

expect_error "for no latency" "$PINFOLD_PEERS" zita 1 1 1000 32 0.1 free
expect_status 2 "$PINFOLD_PEERS" zita 1 1 many 64 0.1 free
