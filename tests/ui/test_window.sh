#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# usage: test_window.sh TEST_PROGRAM EDITOR_BINARY
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/ui/display.sh
. "$(dirname "$0")/display.sh"

exported=$(nm -D --defined-only --format=just-symbols "$2")
[[ $exported == lv2ui_descriptor ]] || fail "the editor exports: $exported"

start_display 2260 1400
"$1" "$2"
