# SPDX-License-Identifier: ISC
lv2_dep = dependency('lv2', version: '>=1.18.0')

# The table of ports and the protocol, for the plugins, the editor and their tests.
port_table = static_library('pinfold-ports', 'ports.c', 'protocol.c',
  include_directories: public_include,
  dependencies: lv2_dep,
  gnu_symbol_visibility: 'hidden',
)
ports_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: port_table,
  dependencies: [pinfold_dep, lv2_dep, m_dep],
)

lv2_install_dir = get_option('libdir') / 'lv2' / 'pinfold.lv2'
lv2_install_rpath = '$ORIGIN/../..'
