#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# systemd accepts the user unit.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
need systemd-analyze

cp "$PINFOLD_BUILD/cli/data/pinfold@.service" "$scratch"
XDG_RUNTIME_DIR=$scratch expect_status 0 systemd-analyze --user --man=no verify \
  "$scratch/pinfold@room.service"
! grep pinfold "$scratch/stderr" || fail "systemd has complaints"
