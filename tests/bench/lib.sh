# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# What the benchmark's test scripts share. No test here depends on how long anything takes.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
need jq

json=$scratch/run.json
mkdir "$scratch/tmp"
export TMPDIR=$scratch/tmp
bench=("$PINFOLD" bench --late wait --seconds 0.05 --timeout 120 --json "$json")

# measure FLAG...: a short run that must succeed.
measure() {
  expect_status 0 "${bench[@]}" "$@"
}

# holds FILTER: it is true of the last run's JSON.
holds() {
  jq -e "$1" "$json" >/dev/null || fail "not so: $1, after: $(<"$scratch/stdout")"
}

all_rows_are_right() {
  holds '.rows | length > 0 and all(.failure == null and .error_db <= -120 and .wrong_samples == 0
    and .checked_samples > 0 and .p50_us <= .p99_us and .p99_us <= .worst_us and .cpu_percent >= 0)'
}
