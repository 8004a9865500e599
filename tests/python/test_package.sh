#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The package in the build tree. Arguments, such as `-k stride`, go to unittest.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"
"$python" -m unittest discover --start-directory "$(realpath "$(dirname "$0")")" "$@"
