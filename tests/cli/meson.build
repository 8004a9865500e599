# SPDX-License-Identifier: ISC
foreach name : ['render', 'render_corpus', 'formats', 'inputs', 'tags', 'errors', 'info', 'export',
                'blend', 'chain', 'batch', 'manual']
  test('cli-' + name.replace('_', '-'), files('test_@0@.sh'.format(name)),
    env: test_env + {'PINFOLD': pinfold_exe.full_path(), 'PINFOLD_MANUAL': manual.full_path()},
    depends: [pinfold_exe, manual, test_audio],
    suite: 'host',
    timeout: 300,
  )
endforeach

test('cli-text',
  executable('test-cli-text', 'test_text.c', dependencies: [program_dep, test_support_dep]),
  suite: 'unit')
test('cli-tracker',
  executable('test-cli-tracker', 'test_tracker.c', dependencies: [common_dep, test_support_dep]),
  suite: ['unit', 'threads'])
