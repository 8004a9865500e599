# SPDX-License-Identifier: ISC
test('bank', executable('test-bank', 'test_bank.c',
    dependencies: [test_support_dep, engine_internal_dep, test_scarcity_dep, guard_dep]),
  env: test_env, suite: ['unit', 'threads'], timeout: 300)
