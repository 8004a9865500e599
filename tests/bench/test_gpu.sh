#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The probes and the yardsticks on a real GPU.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
"${bench[@]}" --backend floor --block 64 >/dev/null 2>"$scratch/why" ||
  ! grep -q 'no GPU' "$scratch/why" || skip "$(<"$scratch/why")"

# One thread block and many, each past the end of a lease.
measure --backend floor --block 37,4096 --matrix 2x3,64x8 --seconds 0.3
all_rows_are_right

measure --backend memcpy --block 64 --ir-seconds 0.5
all_rows_are_right

measure --link
holds '(.transfers + .scattered_reads) | length == 87 and all(.bytes_per_second > 0)'
holds '.machine.gpu.read_bytes_per_second > 0'

measure --backend floor --block 64 --hog
all_rows_are_right

# Every fade of many moving sources, against float64.
for timing in direct hybrid pipelined; do
  measure --suite motion --backend resident,cufft --timing $timing --ir-seconds 0.05
  holds '.rows | length == 2 and all(.failure == null and .error_db <= -105 and .checked_samples > 0)'
done
