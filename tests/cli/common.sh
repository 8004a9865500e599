# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# shellcheck source=tests/support/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/lib.sh"
cd "$scratch" || exit

pinfold() {
  "$PINFOLD" "$@"
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
  [[ $2 == "$3" ]] || fail "$1 is '$2', not '$3'"
}

# expect_usage TEXT ARGUMENT...: exit status 2, and the text on stderr.
expect_usage() {
  expect_status 2 pinfold "${@:2}"
  expect_text stderr "$1"
}

test_audio noise dry.wav --channels 2 --frames 30001
test_audio ir ir.wav --channels 4 --frames 9001 --gain 0.25 --seed 2
