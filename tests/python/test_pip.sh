#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# pip installs what is committed, from a git URL and with no index, and it runs with the source gone.
# shellcheck source=tests/install/prefix.sh
. "$(dirname "$0")/../install/prefix.sh"
"$python" -m pip --version >/dev/null || skip "pip is not installed"

clone_into "$scratch/clone"
# With the flags of this test's own build, ccache has the objects already.
MESON_OPTIONS='-Dwerror=true -Dcuda=disabled' quietly "$python" -m pip --isolated install \
  --no-index --no-deps --no-cache-dir --target "$scratch/site" "git+file://$scratch/clone"
rm -rf "$scratch/clone"
check_python "$scratch/site" "$scratch/site/pinfold/libpinfold.so.0"
