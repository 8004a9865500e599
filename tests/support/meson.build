# SPDX-License-Identifier: ISC
tests_include = include_directories('..')

# The reference's arithmetic. Under a sanitizer it would take longer than the code that it checks.
test_arithmetic = static_library('test-arithmetic', 'difference.c', 'fft.c', 'random.c', 'reference.c',
  include_directories: tests_include,
  c_args: [cc.get_supported_arguments('-fcx-limited-range'), '-fno-sanitize=all'],
  override_options: ['optimization=3'],
)
test_support = static_library('test-support', 'audio.c', 'files.c', 'require.c',
  include_directories: tests_include,
  link_whole: test_arithmetic,
  dependencies: [m_dep, sndfile_dep],
)
# For `#include "support/support.h"`, which brings cmocka. A test takes longer to optimise than to run.
test_support_dep = declare_dependency(
  compile_args: get_option('fuzzers') ? [] : ['-Og'],
  include_directories: tests_include,
  link_with: test_support,
  dependencies: [cmocka_dep, m_dep, sndfile_dep, threads_dep],
)

# For support/scarcity.h.
scarce_functions = ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc',
                    'posix_memalign', 'strdup', 'vasprintf', 'pthread_create']
test_scarcity_dep = declare_dependency(
  sources: files('scarcity.c'),
  include_directories: tests_include,
  link_args: '-Wl,--wrap=' + ',--wrap='.join(scarce_functions),
)

# The main function that runs a fuzz target over its seeds.
test_replay = files('replay.c')

# A script that calls test_audio lists this under `depends`.
test_audio = executable('test-audio', 'audio_tool.c', dependencies: test_support_dep)

# A dictionary, so that a test can add to it: `env: test_env + {'NAME': 'value'}`.
test_env = {
  'PINFOLD_CORPUS': corpus,
  'PINFOLD_TEST_AUDIO': test_audio.full_path(),
}

test('reference', executable('test-reference', 'test_reference.c', dependencies: test_support_dep),
  suite: 'unit', timeout: 120)
test('script-helpers', files('test_scripts.sh'), env: test_env, depends: test_audio, suite: 'host')
