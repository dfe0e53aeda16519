"""Records which routines of NumPy and SciPy a function applies to its tensors, operators and methods included."""

import numpy as np

# Methods that reach no ufunc, and so would not be seen.
_METHODS = ("argmax", "argmin", "argpartition", "argsort", "choose", "diagonal", "dot", "put", "repeat", "round")
_METHODS += ("searchsorted", "sort", "squeeze", "take")
_seen: set[str] = set()


class _Traced(np.ndarray):
    """An array whose results are traced too."""

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        if not any(getattr(one, "dtype", None) == np.dtype(object) for one in inputs):  # Python computes those
            _seen.update({ufunc.__name__, ufunc.__name__ + ("" if method == "__call__" else f".{method}")})
        return _traced(getattr(ufunc, method)(*_plain(inputs), **_plain(options)))

    def __array_function__(self, function, types, inputs, options):
        _seen.add("fft" if function.__module__.startswith("numpy.fft") else function.__name__)
        return _traced(super().__array_function__(function, types, inputs, options))


def _recording(name):
    def method(self, *arguments, **options):
        _seen.add(name)
        return _traced(getattr(_plain(self), name)(*arguments, **options))

    return method


for _name in _METHODS:
    setattr(_Traced, _name, _recording(_name))


def _viewed(value, kind):
    if type(value) in (tuple, list):
        return type(value)(_viewed(member, kind) for member in value)
    if isinstance(value, dict):
        return {key: _viewed(member, kind) for key, member in value.items()}
    if isinstance(value, np.inexact) and kind is _Traced:
        value = np.asarray(value)
    return value.view(kind) if isinstance(value, np.ndarray) else value


def _plain(value):
    return _viewed(value, np.ndarray)


def _traced(value):
    return _viewed(value, _Traced)


def routines_of(function, arguments):
    """`function` takes the arguments as one dict."""
    _seen.clear()
    function(_traced(arguments))
    return set(_seen)
