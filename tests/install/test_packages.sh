#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# One build of the `meson dist` tarball gives the Debian packages and a plain install. Both run with
# the source gone. $PINFOLD_NVCC is empty where there is no CUDA toolkit.
# shellcheck source=tests/install/prefix.sh
. "$(dirname "$0")/prefix.sh"
need meson dpkg-buildpackage dh

clone_into "$scratch/clone"
cd "$scratch/clone"
dpkg-checkbuilddeps || skip "the packages' build dependencies are missing"
quietly meson setup build -Dtests=disabled -Dcuda=disabled
quietly meson dist -C build --no-tests
tar -C "$scratch" -xf build/meson-dist/pinfold-*.tar.xz
cd "$scratch"/pinfold-*/
rm -rf "$scratch/clone"
tree=$PWD
[[ $(basename "$tree") == pinfold-$(dpkg-parsechangelog -S Version) ]] ||
  fail "debian/changelog and meson.build differ on the version"

profiles=()
[[ -n $PINFOLD_NVCC ]] || profiles=(-Ppkg.pinfold.nocuda)
# With no architecture named, the kernels are compiled once, to PTX. Other tests optimise.
MESON_OPTIONS="-Dnvcc=$PINFOLD_NVCC -Dnvcc_host=$PINFOLD_NVCC_HOST -Dgpu_archs=[]" \
  DEB_CFLAGS_APPEND='-O0 -g0' DEB_BUILD_OPTIONS=noautodbgsym DPKG_DEB_COMPRESSOR_TYPE=none \
  quietly dpkg-buildpackage -b --no-sign "${profiles[@]}"
quietly meson install -C build-debian --no-rebuild --destdir "$scratch/tarball"
cd "$scratch"
rm -rf "$tree"

echo "The tarball's own install"
check_prefix "$scratch/tarball/usr"

echo "The packages, without the CUDA module"
for package in pinfold pinfold-lv2 pinfold-clap pinfold-ladspa libpinfold0 libpinfold-dev \
  python3-pinfold; do
  dpkg-deb -x "$scratch/${package}_"*.deb "$scratch/root"
done
[[ -e $scratch/root/usr/lib/lv2/pinfold.lv2/pinfold-ui.so ]] || fail "the editor is not packaged"
[[ ! -e $scratch/root/usr/lib/pinfold ]] || fail "the CUDA module is in a package with the rest"
check_prefix "$scratch/root/usr"

if [[ -n $PINFOLD_NVCC ]]; then
  echo "And with it"
  dpkg-deb -x "$scratch"/pinfold-cuda_*.deb "$scratch/root"
  [[ -e $scratch/root/usr/lib/pinfold/pinfold-cuda.so ]] || fail "pinfold-cuda has no module"
  check_module "$scratch/root/usr"
else
  echo "SKIP: no CUDA toolkit, so pinfold-cuda was not built"
fi
