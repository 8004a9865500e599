# SPDX-License-Identifier: ISC
"""Prints the package's names, parameters and keywords, a line each, for the record."""
import inspect

import pinfold
from pinfold import _keywords


def list_function(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        how = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"argument {place}"
        if parameter.kind != parameter.VAR_KEYWORD and parameter.name != "self":
            print("python", name, how, parameter.replace(annotation=parameter.empty))


for name in pinfold.__all__:
    value = getattr(pinfold, name)
    print("python", name)
    if inspect.isfunction(value):
        list_function(name, value)
        continue
    for member in {*vars(value), *getattr(value, "__annotations__", ())}:
        if member.startswith("_") and member != "__init__":
            continue
        print("python", f"{name}.{member}")
        if inspect.isfunction(vars(value).get(member)):
            list_function(f"{name}.{member}", getattr(value, member))
for name in [*_keywords.OF_FILTER, *_keywords.OF_LAYER]:
    print("python load keyword", name)
for name in _keywords.OF_ENGINE:
    print("python Engine.__init__ keyword", name)
