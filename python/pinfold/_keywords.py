# SPDX-License-Identifier: ISC
"""Keywords: the command's flags with _ for -, as the library's own tables describe them."""
from __future__ import annotations

import difflib
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Union

import numpy as np
import numpy.typing as npt

from . import _library

Value = Union[str, float, "np.number[Any]", Sequence["Value"], npt.NDArray[Any], None]

_INFINITIES = {"-inf": "off", "inf": "all"}  # Of a level, and of a time.


class Keyword(NamedTuple):
    flag: str
    form: str  #: How its value is written; empty for a switch.
    help: str


def _read_table(group: int) -> dict[str, Keyword]:
    table: dict[str, Keyword] = {}
    entry = _library.Keyword()
    while _library.lib.glue_keyword(group, len(table), entry):
        flag = entry.name.decode()
        table[flag.replace("-", "_")] = Keyword(flag, entry.value.decode(), entry.help.decode())
    return table


OF_FILTER, OF_LAYER, OF_ENGINE = map(_read_table, range(3))


def is_many(value: object) -> bool:
    return isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0


def _text(value: Any, separators: str) -> str:
    if is_many(value):
        return separators[0].join(_text(part, ",") for part in value)
    if isinstance(value, (bool, np.bool_)):
        return "on" if value else "off"
    return _INFINITIES.get(str(value), str(value))


def words_of(given: Mapping[str, Value], table: Mapping[str, Keyword]) -> Iterator[str]:
    """Each flag's name, then its value as text. None stands for the default."""
    for name, value in given.items():
        if name not in table:
            near = difflib.get_close_matches(name, list(table), n=1)
            hint = ("; give it to load()" if name in OF_FILTER or name in OF_LAYER
                    else "; give it to convolve() or Engine()" if name in OF_ENGINE
                    else f"; did you mean {near[0]!r}?" if near else "")
            raise TypeError(f"unexpected keyword argument {name!r}{hint}")
        if value is not None:
            yield table[name].flag
            yield _text(value, ":" if ":" in table[name].form else ",")


def document(function: object, *tables: Mapping[str, Keyword]) -> None:
    """Lists the keywords at the end of a docstring."""
    lines = [f"{name}={keyword.form or 'True'}: {keyword.help}"
             for table in tables for name, keyword in table.items()]
    function.__doc__ = "\n".join([(function.__doc__ or "").rstrip(), "",
                                  textwrap.indent("\n".join(lines), "    ")])
