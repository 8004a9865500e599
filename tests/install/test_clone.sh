#!/usr/bin/env bash
# SPDX-License-Identifier: ISC
# A clone, built and installed as the manual says, runs with its source and build gone. It has no
# CUDA toolkit and no warning. The examples build against it with pkg-config alone.
# shellcheck source=tests/install/prefix.sh
. "$(dirname "$0")/prefix.sh"
need meson pkg-config cc c++
prefix=$scratch/prefix

clone_into "$scratch/clone"
cd "$scratch/clone"
# In a folder of the same depth as this test's own build, ccache has most of the objects already.
build=$(realpath --relative-base="$source_dir" "$PINFOLD_BUILD")
[[ $build != /* ]] || build=build
quietly meson setup "$build" --prefix "$prefix" --libdir lib -Dwerror=true -Dtests=disabled \
  -Dcuda=disabled
quietly meson install -C "$build"
cp -r docs/examples "$scratch"
cd "$scratch"
rm -rf clone
check_prefix "$prefix"

echo "Each header stands alone, in C and in C++"
read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs pinfold)
strict=(-Wall -Wextra -Wpedantic -Werror)
for header in "$prefix"/include/pinfold/*.h; do
  cc -std=c11 "${strict[@]}" "${flags[@]}" -fsyntax-only -x c "$header"
  c++ -std=c++11 "${strict[@]}" "${flags[@]}" -fsyntax-only -x c++ "$header"
done

echo "The examples"
for example in "$scratch"/examples/*.c; do
  cc "${strict[@]}" "$example" "${flags[@]}" -o "$(basename "$example" .c)"
done
[[ $(./echo) == $'frame 0: 1.000\nframe 12000: 0.500' ]] || fail "echo printed: $(./echo)"
test_audio ir ir.wav --channels 2 --frames 9000
expect_status 0 ./describe ir.wav
expect_text "$scratch/stdout" "2 in, 2 out, parallel"
expect_text "$scratch/stdout" "9000 taps"
expect_error missing.wav ./describe missing.wav
ffmpeg -v error -nostdin -i in.wav -f f32le - | ./stream ir.wav |
  ffmpeg -v error -f f32le -ar 48000 -ac 2 -i - -c:a pcm_f32le streamed.wav
test_audio check streamed.wav in.wav ir.wav --frames 24000
expect_error missing.wav ./stream missing.wav

echo "The prefix can be moved"
mv "$prefix" "$scratch/moved elsewhere"
quietly "$scratch/moved elsewhere/bin/pinfold" render --ir ir.wav in.wav moved.wav
test_audio check moved.wav in.wav ir.wav
