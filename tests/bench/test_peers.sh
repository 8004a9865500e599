#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# zita-convolver, as the benchmark drives it.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
[[ -n $PINFOLD_PEERS ]] || skip "zita-convolver or FFTW is not installed"

measure --free --block 1024 --ir-seconds 0.05
holds '[.rows[].backend] == ["zita", "cpu"] and .rows[1].cpu_to_zita > 0'
all_rows_are_right

# A short filter is measured in two ways, each from a fresh start. Spectra take 8 bytes a tap.
measure --free --block 64 --ir-seconds 0.05 --matrix 1x1,2x3 --backend zita --check-all
all_rows_are_right
holds '.rows | all(.bytes_per_tap >= 8 and (.check_all | not))'

expect_error "for no latency" "$PINFOLD_PEERS" zita 1 1 1000 32 0.1 free
expect_status 2 "$PINFOLD_PEERS" zita 1 1 many 64 0.1 free
