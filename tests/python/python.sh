# SPDX-License-Identifier: ISC
# shellcheck shell=bash
# Sets $python to one that has numpy, or skips. The first on the PATH need not be the system's.
for python in python3 /usr/bin/python3 ''; do
  [[ -n $python ]] || skip "numpy is not installed"
  ! "$python" -c 'import numpy' 2>/dev/null || break
done
export PYTHONDONTWRITEBYTECODE=1

# check_python FOLDER FILE: the package in FOLDER works from anywhere, on a libpinfold that is FILE.
check_python() {
  [[ -e $1/pinfold/py.typed ]] || fail "the Python package is not in $1"
  (cd / && PYTHONPATH=$1 "$python" - "$2") <<'END' || fail "the Python package in $1 does not work"
import os, sys, pinfold
assert abs(pinfold.convolve([1, 2], [1, 3]) - [1, 5, 6]).max() < 1e-5
assert os.path.realpath(sys.argv[1]) in open("/proc/self/maps").read()
END
}
