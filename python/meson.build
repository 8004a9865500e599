# SPDX-License-Identifier: ISC
places = run_command(find_program('python3'), '-E', files('tools/places.py'), get_option('prefix'),
  get_option('libdir'), get_option('python_dir'), check: true).stdout().split('\n')
python_dir = places[0]
way_to_library = places[1]
summary('Python package', python_dir)

python_build_path = meson.current_build_dir()
glue_sources = files('keywords.c', 'stream.c')
subdir('pinfold')

alias_target('wheel-contents', python_glue, gpu_module)
