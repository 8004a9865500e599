# SPDX-License-Identifier: ISC
"""For meson: prints the folder for packages, then the way from the package to the library.

    places.py PREFIX LIBDIR FOLDER

Where FOLDER is empty, it is the one in the prefix that this Python searches, or else the usual one.
"""
import os
import sys

prefix, libdir, given = sys.argv[1:]
lib = os.path.join(prefix, "lib")
searched = [path for path in sys.path if path.startswith(lib) and path.endswith("-packages")]
usual = os.path.join(lib, "python{}.{}".format(*sys.version_info), "site-packages")
folder = os.path.join(prefix, given) if given else [*searched, usual][0]
print(folder)
print(os.path.relpath(os.path.join(prefix, libdir), os.path.join(folder, "pinfold")))
