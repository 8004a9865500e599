#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# The build finds the CUDA toolkit when the nvcc on the PATH only leads to it, as distributions' do.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
[[ -n $PINFOLD_NVCC ]] || skip 'no CUDA toolkit'

mkdir -p "$scratch/bin"
printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$PINFOLD_NVCC" >"$scratch/bin/nvcc"
chmod +x "$scratch/bin/nvcc"

expect_status 0 env -u LIBRARY_PATH -u CPATH -u CUDA_HOME PATH="$scratch/bin:$PATH" \
  meson setup "$scratch/build" "$PINFOLD_SOURCE" -Dtests=disabled
expect_text "$scratch/stdout" "$scratch/bin/nvcc"
ninja -C "$scratch/build" engine/cuda/pinfold-cuda.so.p/gpu.c.o ||
  fail 'the CUDA module is left out, or lacks its headers'
