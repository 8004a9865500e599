# SPDX-License-Identifier: ISC
foreach name : ['render', 'render_corpus', 'formats', 'inputs', 'tags', 'errors', 'info', 'export',
                'blend', 'chain', 'batch', 'motion', 'manual']
  test('cli-' + name.replace('_', '-'), files('test_@0@.sh'.format(name)),
    env: test_env + {'PINFOLD': pinfold_exe.full_path(), 'PINFOLD_MANUAL': manual.full_path()} +
      (name == 'motion' ? fake_gpu_env : {}),
    depends: [pinfold_exe, manual, test_audio, fake_gpus],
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

test('cli-seeds-table',
  executable('replay-table', test_replay, 'fuzz_table.c',
    objects: pinfold_exe.extract_objects(table_sources), dependencies: [common_dep, test_support_dep]),
  args: meson.current_source_dir() / 'seeds' / 'table', suite: 'unit')
if get_option('fuzzers')
  executable('fuzz-table', 'fuzz_table.c', table_sources,
    '../../plugin/common/osc_packet.c', '../../plugin/common/tracker.c',
    c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer', dependencies: [common_dep, test_support_dep])
endif
