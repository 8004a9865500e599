#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# usage: test_editor.sh TEST_PROGRAM UI_WHERE
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/ui/display.sh
. "$(dirname "$0")/../ui/display.sh"

export HOME=$scratch XDG_CONFIG_HOME=$scratch XDG_DATA_HOME=$scratch XDG_STATE_HOME=$scratch
test_audio ir "$scratch/any.wav" --frames 1
{ echo && "$2" urn:pinfold:mono "$scratch/any.wav"; } >"$scratch/spots"
start_display 1280 800
"$1" "$scratch/spots"
