# SPDX-License-Identifier: ISC
module_sources += files('echo.c', 'ferry.c', 'link.c', 'probes.c')
kernel_sources += files('../../../kernels/probes.cu')
