# SPDX-License-Identifier: ISC
# Real impulse responses and configurations, which are not part of the project. Tests that need
# them are skipped where the folder is absent. PINFOLD_CORPUS names another when meson is set up.
corpus = run_command('printenv', 'PINFOLD_CORPUS', check: false).stdout().strip()
if corpus == ''
  corpus = meson.project_source_root() / '..' / 'shared' / 'corpus'
endif

subdir('support')
subdir('parts')
subdir('cpu')
subdir('engine')
subdir('ir')
subdir('shaping')
subdir('motion')
subdir('cli')
subdir('bench')
subdir('jack')
subdir('plugin')
subdir('live')
subdir('bank')
subdir('ui')
subdir('clap')
subdir('python')
subdir('install')
