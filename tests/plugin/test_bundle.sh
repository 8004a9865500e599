#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The Turtle is valid, and the binaries are good guests.
# shellcheck source=tests/plugin/hosts.sh
. "$(dirname "$0")/hosts.sh"
need lv2_validate sord_validate lv2ls nm readelf

LV2_PATH='' lv2_validate "$PINFOLD_BUNDLE"/*.ttl >validation 2>&1 || fail "$(<validation)"
expect_text validation "Found 0 errors"

printf 'urn:pinfold:%s\n' binaural headphones matrix16 matrix64 matrix8 mono mono-to-stereo stereo >expected
lv2ls | LC_ALL=C sort | diff expected -

# Some hosts tell an editor only of the outputs that it asks for.
if [[ -e $PINFOLD_BUNDLE/pinfold-ui.so ]]; then
  for symbol in notify latency misses backend clipping status level_in level_out call_time load; do
    (($(grep -c "ui:portNotification.*\"$symbol\"" "$PINFOLD_BUNDLE/pinfold.ttl") == 8)) ||
      fail "the editor does not ask each plugin for $symbol"
  done
fi

# check_binary FILE ENTRY [LIBRARIES THAT IT MUST NOT NEED]
check_binary() {
  local exports
  exports=$(nm -D --defined-only --format=just-symbols "$1")
  [[ $exports == "$2" ]] || fail "$1 exports: $exports"
  nm -D --undefined-only --format=just-symbols "$1" >imports
  if grep -E '^(_?exit|abort|(__)?printf(_chk)?|puts|putchar|stdout)(@|$)' imports; then
    fail "$1 can end its host or print to its output"
  fi
  readelf -d "$1" >dynamic
  expect_text dynamic libpinfold.so
  if grep -E "NEEDED.*lib(cuda|cufft|stdc${3:+|$3})" dynamic; then
    fail "$1 needs more than it should"
  fi
}
check_binary "$PINFOLD_BUNDLE/pinfold.so" lv2_descriptor 'X11|cairo'
check_binary "$PINFOLD_LADSPA" ladspa_descriptor 'X11|cairo'
[[ -z $PINFOLD_CLAP ]] || check_binary "$PINFOLD_CLAP" clap_entry
