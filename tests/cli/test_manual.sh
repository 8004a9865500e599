#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The man page and the completion agree with the command.
data=$(realpath "$(dirname "$0")/../../cli/data")
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

sed 's/\\-/-/g' "$PINFOLD_MANUAL" >manual

# flags_of COMMAND...
flags_of() {
  local command
  for command; do
    pinfold "$command" --help | grep -oE -- '--[a-z][a-z0-9-]+'
  done | sort -u
}
flags_of render jack info export devices >flags
(($(wc -l <flags) > 40)) || fail "the help lists too few flags: $(<flags)"
grep -oE -- '--[a-z][a-z0-9-]+' manual | grep -vxE -- '--help|--version' | sort -u >documented
expect_equal "what the man page lacks" "$(comm -23 flags documented)" ""
expect_equal "what only the man page has" \
  "$(flags_of render jack info export devices bench | comm -13 - documented)" ""
if command -v mandoc >/dev/null; then
  mandoc -T lint -W warning "$PINFOLD_MANUAL"
fi

# shellcheck source=cli/data/pinfold.bash
. "$data/pinfold.bash"
# completes EXPECTED WORD...: the last word is the one being typed.
completes() {
  COMP_WORDS=("$PINFOLD" "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=()
  _pinfold
  expect_equal "the completion of '${*:2}'" "${COMPREPLY[*]}" "$1"
}
touch 'a room.wav'
completes render re
completes "--fade-in --fade-out" render --fa
completes --watch jack --wat
completes --report bench --rep
completes "cpu cufft" info --backend c
completes "cpu cufft" info --backend = c
completes "auto wait drop" jack --late =
completes "a room.wav" info --ir a
completes dry.wav render --ir ir.wav --reverse dr
completes "" render --block ""
completes peak export --latency ""
completes dry.wav export --ir ir.wav dr
completes --json devices --j
