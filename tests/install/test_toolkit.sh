#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The build finds the CUDA toolkit, suits it to a new glibc, and goes on without one that cannot compile.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
[[ -n $PINFOLD_NVCC ]] || skip 'no CUDA toolkit'
unset LIBRARY_PATH CPATH CUDA_HOME
mkdir "$scratch/bin" "$scratch/include"
cd "$scratch"

# The nvcc on the PATH only leads to the toolkit, as distributions' do. It takes a math.h of our own.
printf '#!/usr/bin/env bash\nexec %q -isystem %q "$@"\n' "$PINFOLD_NVCC" "$scratch/include" >bin/nvcc
chmod +x bin/nvcc
PATH=$scratch/bin:$PATH

# set_up STATUS BUILD OPTION...
set_up() {
  expect_status "$1" meson setup "$2" "$PINFOLD_SOURCE" -Dtests=disabled -Dgpu_archs=[] \
    -Dnvcc_host="$PINFOLD_NVCC_HOST" "${@:3}"
}

echo "With the functions that glibc 2.41 and 2.42 declare under _GNU_SOURCE"
cat >include/math.h <<'END'
#include_next <math.h>
#ifdef _GNU_SOURCE
extern "C" double sinpi(double) noexcept;
extern "C" double cospi(double) noexcept;
extern "C" double rsqrt(double) noexcept;
#endif
END
set_up 0 new-glibc
expect_text stdout "built with $scratch/bin/nvcc"
ninja -C new-glibc -t targets all >all.txt
host_object=$(grep -m 1 -oP '^engine/cuda/.*\.c\.o(?=:)' all.txt)
kernel_object=$(grep -m 1 -oP '^engine/cuda/[^:]*/[a-z_]+\.o(?=:)' all.txt)
ninja -C new-glibc "$host_object" "$kernel_object"

echo "With headers that the toolkit cannot compile"
echo '#error this libc is from the future' >include/math.h
set_up 0 without
expect_text stdout "this libc is from the future"
expect_text stdout "left out, as $scratch/bin/nvcc cannot compile here"
expect_status 0 ninja -C without -n
expect_text stdout cli/pinfold
! grep -F pinfold-cuda stdout || fail "the CUDA module is still built"
set_up 1 required -Dcuda=enabled
expect_text stdout "this libc is from the future"
