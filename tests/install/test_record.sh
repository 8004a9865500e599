#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# Holds this build to record.txt, which lists what programs, sessions and scripts rely on. A line
# there may never change or go. To record what is new:
#   meson test -C BUILD record --test-args=--extend
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/../python/python.sh"
need gcc nm readelf analyseplugin
[[ $(getconf LONG_BIT) == 64 ]] || skip "the record is of 64-bit layouts"
here=$(realpath "$(dirname "$0")")
record=$here/record.txt
export LC_ALL=C

list_library() {
  local compile=(gcc -std=c11 -I "$here/../../engine/include" -x c "$scratch/all.h")
  echo '#include <pinfold/pinfold.h>' >"$scratch/all.h"
  "${compile[@]}" -c -g -fno-eliminate-unused-debug-types -aux-info "$scratch/prototypes" \
    -o "$scratch/all.o"
  sed -n 's/.*extern \(.*\bpinfold_.*\);$/function \1/p' "$scratch/prototypes"
  readelf --debug-dump=info "$scratch/all.o" | awk -f "$here/layouts.awk"
  "${compile[@]}" -E -dM | sed -n '/_COUNT /d; s/^#define \(PINFOLD_[A-Z_]* [(0-9U].*\)/macro \1/p'
  readelf -d "$PINFOLD_LIBRARY" | sed -n 's/.*soname: \[\(.*\)\]/soname \1/p'
  nm -D --defined-only --format=just-symbols "$PINFOLD_LIBRARY" | sed 's/^/symbol /'
}

list_ladspa() {
  analyseplugin "$PINFOLD_LADSPA" | awk '
    /^Plugin Label/ { label = $3; gsub(/"/, "", label); port = 0 }
    /^Plugin Unique ID/ { print "ladspa", label, "id", $NF }
    /" (input|output), / { sub(/^[^"]*/, ""); print "ladspa", label, port++, $0 }'
}

list_flags() {
  local command
  for command in render export jack info devices bench; do
    "$PINFOLD" "$command" --help | grep -oE '^ +(-[A-Za-z], )?--[a-z0-9-]+' |
      grep -oE -- '-[A-Za-z0-9-]+' | sed "s/^/flag $command /"
  done
}

list_python() {
  "$python" "$here/../python/list_api.py"
}

{ list_python && list_library && list_ladspa && list_flags && "$PINFOLD_LIST_LV2" && "$PINFOLD_CLAP_PROBE"; } |
  sort -u >"$scratch/now"

declared=$(sed -n 's/^function .*\b\(pinfold_[a-z0-9_]*\) (.*/\1/p' "$scratch/now" | sort)
diff <(echo "$declared") <(sed -n 's/^symbol //p' "$scratch/now") ||
  fail "the library's exports (>) are not what pinfold.h declares (<)"

broken=$(comm -23 "$record" "$scratch/now")
[[ -z $broken ]] || fail $'these were released, and have changed or gone:\n'"$broken"
added=$(comm -13 "$record" "$scratch/now")
if [[ ${1:-} == --extend ]]; then
  cp "$scratch/now" "$record"
elif [[ -n $added ]]; then
  fail $'these are new; record them with\n  meson test -C BUILD record --test-args=--extend\n'"$added"
fi
