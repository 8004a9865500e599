# SPDX-License-Identifier: ISC
"""pip's build backend. The wheel holds the package, libpinfold and any CUDA module.

It needs what any build of Pinfold needs, and nothing from an index. MESON_OPTIONS are passed on.
"""
from __future__ import annotations

import base64
import hashlib
import json
import os
import shlex
import subprocess
import sysconfig
import zipfile
from pathlib import Path

BUILD = Path("build-wheel/meson")
METADATA = """\
Metadata-Version: 2.1
Name: pinfold
Version: {version}
Summary: Fast convolution of numpy arrays with impulse responses
License: ISC
Requires-Python: >=3.9
Requires-Dist: numpy>=1.21
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: pinfold\nRoot-Is-Purelib: false\nTag: {tag}\n"


def compile_contents() -> dict[str, bytes]:
    # pip's PYTHONPATH hides the system's packages, and meson is one.
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("PYTHONPATH", "PYTHONNOUSERSITE")}
    again = ["--reconfigure"] if (BUILD / "build.ninja").exists() else []
    options = ["-Dtests=disabled", *shlex.split(os.environ.get("MESON_OPTIONS", ""))]
    subprocess.run(["meson", "setup", *again, str(BUILD), *options], env=environment, check=True)
    subprocess.run(["ninja", "-C", str(BUILD), "wheel-contents"], env=environment, check=True)
    paths = [*BUILD.glob("python/pinfold/*"), BUILD / "engine/libpinfold.so.0",
             BUILD / "engine/cuda/pinfold-cuda.so"]
    return {f"pinfold/{path.name}": path.read_bytes() for path in paths if path.is_file()}


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    files = compile_contents()
    version = json.loads((BUILD / "meson-info/intro-projectinfo.json").read_text())["version"]
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    info = f"pinfold-{version}.dist-info"
    files[f"{info}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{info}/WHEEL"] = WHEEL.format(tag=tag).encode()
    files[f"{info}/LICENSE"] = Path("LICENSE").read_bytes()
    record = "".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()
    name = f"pinfold-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, data in files.items():
            wheel.writestr(path, data)
    return name
