"""Proxies that do what they are asked to a real object, and write it down.

Shapes, dtypes and flags are returned without a proxy. The backend branches on their real values, so the record holds
only the calls that this one case makes.
"""

import inspect
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from types import ModuleType, UnionType
from typing import Any

import numpy as np

from opcheck.tools.reproduce.literals import array_source, dtype_source, number_source
from opcheck.tools.reproduce.program import VARIABLE, Program, Statement

_OF_A_NAMESPACE = ("__array_namespace_info__", "__array_api_version__")  # ordinary members, in the Array API
_NUMBERS = (bool, int, float, complex)
_BINARY = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**"}
_BINARY |= {"matmul": "@", "and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNARY = {"neg": "(-{})", "pos": "(+{})", "invert": "(~{})", "abs": "abs({})"}


class Untraceable(BaseException):
    """A call cannot be written as source. Not an Exception, so that no backend reports it as the kernel's error."""


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(member is not None and _is_plain(member) for member in value)
    if isinstance(value, type):
        return issubclass(value, np.generic | BaseException)
    return value is None or type(value) in _NUMBERS or isinstance(value, str | bytes | np.dtype | UnionType)


class Tape:
    def __init__(self) -> None:
        self.program = Program()
        self.block = self.program.statements
        self.bfloat16_as_bits = False
        self.before_call: Callable[[], None] = lambda: None  # the last chance to save the record from a crash
        self.nones: list[str] = []  # where the latest result that held None held it
        self.failed: list[tuple[list[Statement], Statement]] = []
        self.paused = False  # inside a recorded call, nothing more is recorded
        self._numbers = count()
        self._statements: dict[str, Statement] = {}
        self._members: dict[str, Proxy] = {}

    def variable(self, name: str | None = None) -> str:
        variable = f"\0{next(self._numbers)}\0"
        self.program.names.update({variable: name} if name else {})
        return variable

    def add(self, statement: Statement) -> Statement:
        while self.failed:  # the backend has caught the error and gone on
            block, failed = self.failed.pop()
            block.remove(failed)
        self.block.append(statement)
        return statement

    @contextmanager
    def inside(self, block: list[Statement]) -> Iterator[None]:
        outer, self.block, self.paused = (self.block, self.paused), block, False
        try:
            yield
        finally:
            self.block, self.paused = outer

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        was_paused, self.paused = self.paused, True
        try:
            yield
        finally:
            self.paused = was_paused

    def named(self, name: str, value: Any) -> Any:
        if VARIABLE.fullmatch(source := self.source(value)) and source not in self.program.names:
            self.program.names[source] = name
            return value
        statement = self.add(Statement(source, self.variable(name), may_drop=True))
        return self.proxy(self.real(value), str(statement.target))

    def proxy(self, value: Any, source: str) -> Any:
        return (CallableProxy if callable(value) else Proxy)(self, value, source)

    def wrap(self, value: Any, source: str) -> Any:
        if self.paused or _is_plain(value):
            return value
        if type(value) in (tuple, list, dict):
            items = list(value.items() if type(value) is dict else enumerate(value))
            self.nones = [f"{source}[{key!r}]" for key, member in items if member is None] or self.nones
            members = {key: self.wrap(member, f"{source}[{key!r}]") for key, member in items}
            return members if type(value) is dict else type(value)(members.values())
        if VARIABLE.search(source):
            return self.proxy(value, source)
        # A backend may ask whether two of a module's functions are the same one.
        if source not in self._members or self.real(self._members[source]) is not value:
            self._members[source] = self.proxy(value, source)
        return self._members[source]

    def real(self, value: Any) -> Any:
        if isinstance(value, Proxy):
            self._allow_dropping(value._source, True)
            return value._value
        if type(value) in (tuple, list):
            return type(value)(map(self.real, value))
        return {key: self.real(member) for key, member in value.items()} if type(value) is dict else value

    def keep(self, value: Any) -> None:
        """The call that made this stays in the script, even if nothing reads its result."""
        if isinstance(value, Proxy):
            self._allow_dropping(value._source, False)

    def _allow_dropping(self, source: str, allowed: bool) -> None:
        """A call whose result the backend has read was made for that result, so a script that does not can omit it."""
        for variable in VARIABLE.findall(source):
            if variable in self._statements:
                self._statements[variable].may_drop = allowed

    def source(self, value: Any) -> str:
        if isinstance(value, Proxy):
            return str(value._source)
        if isinstance(value, tuple | list):
            members = ", ".join(map(self.source, value))
            return f"[{members}]" if isinstance(value, list) else f"({members}{',' * (len(value) == 1)})"
        if isinstance(value, dict):
            return f"{{{', '.join(f'{self.source(k)}: {self.source(v)}' for k, v in value.items())}}}"
        if isinstance(value, np.ndarray | np.generic):
            with self.unrecorded():
                return array_source(np.asarray(value), self.bfloat16_as_bits) + "[()]" * isinstance(value, np.generic)
        if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
            return dtype_source(np.dtype(value).name, self.bfloat16_as_bits)
        if type(value) in _NUMBERS:
            with self.unrecorded():
                return number_source(value)
        if value is None or value is ... or isinstance(value, str | bytes | slice | range):
            return "..." if value is ... else repr(value)
        if any(value is kind for kind in _NUMBERS):
            return str(value.__name__)
        raise Untraceable(f"the backend hands the framework a {type(value).__name__}, which has no literal")

    def record(self, function: Callable[..., Any], pattern: str, *operands: Any, is_effect: bool = False) -> Any:
        """Calls `function`. `pattern` is the same call as source, with `{}` for each operand."""
        if self.paused:
            return function(*self.real(operands))
        operands = tuple(self.function(each) if _is_callback(each) else each for each in operands)
        texts = [self.source(each) for each in operands]
        texts = [f"({text})" if text[0] == "-" and "**" in pattern else text for text in texts]
        target, block = self.variable(), self.block
        statement = self.add(Statement(pattern.format(*texts), target))
        self.before_call()
        try:
            with self.unrecorded():
                result = function(*self.real(operands))
        except Exception:
            self.failed.append((block, statement))
            raise
        if is_effect:
            return self.proxy(result, target) if type(result) in _NUMBERS else self.wrap(result, target)
        self._statements[target], statement.may_drop = statement, result is not None and _is_plain(result)
        # A serialised model is better shown as the calls that built it.
        return self.proxy(result, target) if type(result) is bytes else self.wrap(result, target)

    def function(self, function: Callable[..., Any], name: str | None = None) -> Any:
        """A function of the backend's own that the framework will call. Its body is recorded at the first call."""
        name = name or getattr(function, "__name__", "")
        body: list[Statement] = []
        definition = self.add(Statement("*_", self.variable(name if name.isidentifier() else "f"), body, True))

        def traced(*arguments: Any) -> Any:
            names = [*inspect.signature(function).parameters, *[None] * len(arguments)]
            parameters = [self.variable(name) for name in names[: len(arguments)]]
            definition.text = definition.text if body else ", ".join(parameters)
            with self.inside([] if body else body):
                result = function(*map(self.wrap, arguments, parameters))
                self.add(Statement(f"return {self.source(result)}"))
                self.before_call()
                return self.real(result)

        return self.proxy(traced, str(definition.target))


def _is_callback(value: Any) -> bool:
    return callable(value) and not isinstance(value, Proxy | type)


class Proxy:
    _tape: Tape
    _value: Any
    _source: str

    def __init__(self, tape: Tape, value: Any, source: str) -> None:
        vars(self).update(_tape=tape, _value=value, _source=source)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._value)

    def __getattr__(self, name: str) -> Any:
        is_conversion = name.startswith("__array") and name not in _OF_A_NAMESPACE
        if is_conversion and hasattr(self._value, name) and not self._tape.paused:
            raise Untraceable("the backend passes a tensor to code that is not recorded")
        value = getattr(self._tape.real(self), name)
        is_special = name.startswith("__") and name not in _OF_A_NAMESPACE
        return value if is_special else self._tape.wrap(value, f"{self._source}.{name}")

    def __array__(self, *arguments: Any, **named: Any) -> Any:
        return self.__getattr__("__array__")(*arguments, **named)

    def __setattr__(self, name: str, value: Any) -> None:
        self._tape.record(lambda target, new: setattr(target, name, new), f"{{}}.{name} = {{}}", self, value)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(self._value, type) or hasattr(self._value, "__parameters__"):
            return self._value[self._tape.real(key)]  # an annotation
        return self._tape.record(operator.getitem, "{}[{}]", self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._tape.record(operator.setitem, "{}[{}] = {}", self, key, value)

    def __iter__(self) -> Iterator[Any]:
        yield from self._tape.record(list, "list({})", self)

    def __enter__(self) -> Any:
        return self._tape.record(lambda manager: manager.__enter__(), "{}.__enter__()", self, is_effect=True)

    def __exit__(self, *error: Any) -> Any:
        if error[0]:
            return self._value.__exit__(*error)
        return self._tape.record(lambda m: m.__exit__(*error), "{}.__exit__(None, None, None)", self, is_effect=True)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(self._tape.real(instance), self._value)

    def __contains__(self, member: Any) -> bool:
        return self._tape.real(member) in self._tape.real(self)

    def __mro_entries__(self, bases: Any) -> tuple[Any]:
        return (self._value,)


class CallableProxy(Proxy):
    def __call__(self, *arguments: Any, **named: Any) -> Any:
        def call(function: Any, *given: Any) -> Any:
            return function(*given[: len(arguments)], **dict(zip(named, given[len(arguments) :], strict=True)))

        slots = ", ".join(["{}"] * len(arguments) + [f"{name}={{}}" for name in named])
        is_kernel = isinstance(self, KernelProxy)
        return self._tape.record(call, f"{{}}({slots})", self, *arguments, *named.values(), is_effect=is_kernel)


class KernelProxy(CallableProxy):
    """A function under test. Whatever it returns, its call stays in the record."""


def module_proxy(tape: Tape, module: ModuleType) -> Any:
    root, dot, rest = module.__name__.partition(".")
    return tape.wrap(module, ("np" if root == "numpy" else root) + dot + rest)


def _operator(name: str, pattern: str, reflected: bool = False, is_effect: bool = False) -> Callable[..., Any]:
    function = getattr(operator, f"__{name}__")

    def method(self: Proxy, *other: Any) -> Any:
        operands = (*other, self) if reflected else (self, *other)
        return self._tape.record(function, pattern, *operands, is_effect=is_effect)

    return method


def _conversion(convert: Callable[[Any], Any]) -> Callable[[Proxy], Any]:
    return lambda self: convert(self._tape.real(self))


for _name, _symbol in (_BINARY | _COMPARISONS).items():
    setattr(Proxy, f"__{_name}__", _operator(_name, f"({{}} {_symbol} {{}})"))
for _name, _symbol in _BINARY.items():
    setattr(Proxy, f"__r{_name}__", _operator(_name, f"({{}} {_symbol} {{}})", reflected=True))
    setattr(Proxy, f"__i{_name}__", _operator(f"i{_name}", f"operator.i{_name}({{}}, {{}})", is_effect=True))
for _name, _pattern in _UNARY.items():
    setattr(Proxy, f"__{_name}__", _operator(_name, _pattern))
_CONVERSIONS: tuple[Any, ...] = (bool, int, float, complex, str, repr, len, hash, operator.index)
for _convert in _CONVERSIONS:
    setattr(Proxy, f"__{_convert.__name__}__", _conversion(_convert))
