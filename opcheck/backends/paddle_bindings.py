"""How each op is called in Paddle. An op that is not listed is looked up by name, with the spec's attributes."""

import inspect
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from opcheck import dtypes
from opcheck.cases.case import Case
from opcheck.cases.support import Form, common_dtype
from opcheck.spec.model import Spec

Function = Callable[..., Any]


@dataclass(frozen=True)
class PaddleBinding:
    """Functions take the required tensors by position, and by name the other arguments that the case gives."""

    function: Function | None = None
    inplace: Function | None = None
    lacks: tuple[str, ...] = ()  # arguments of the spec
    legacy: Function | None = None  # the only way to a legacy `axis`
    with_scalar: Function | None = None
    scalar_operands: tuple[str, ...] = ()
    promotions: Mapping[tuple[str, str], str] = field(default_factory=dict)
    output_dtypes: Mapping[str, str] = field(default_factory=dict)

    def forms(self, spec: Spec) -> tuple[Form | None, Form | None]:
        form = Form.complete(spec).without(*self.lacks)
        plain = form.without(spec.axis_attr)
        forward = (form if self.legacy else plain) if self.function else None
        return forward, plain if self.inplace and spec.inplace else None

    def takes_legacy_path(self, spec: Spec, case: Case) -> bool:
        return bool(case.attrs.get(spec.axis_attr or "", -1) != -1)

    def call(self, spec: Spec, tensors: Mapping[str, Any], case: Case, inplace: bool) -> Any:
        required = [tensors[tensor.name] for tensor in spec.inputs if not tensor.optional]
        if self.legacy and self.takes_legacy_path(spec, case):
            return self.legacy(*required, "axis", case.attrs[spec.axis_attr or ""])
        named = {t.name: tensors[t.name] for t in spec.inputs if t.optional and tensors[t.name] is not None}
        for name, value in case.attrs.items():
            if name != spec.axis_attr and name not in self.lacks:
                named[name] = list(value) if isinstance(value, tuple) else value
        function = self.inplace if inplace else self.with_scalar if case.scalars else self.function
        assert function is not None
        return function(*required, **named)


def _promotions(with_floats: bool) -> dict[tuple[str, str], str]:
    """Paddle 3 promotes between floats, and a real operand beside a complex one."""
    names = (*dtypes.FLOATS, *dtypes.COMPLEX)
    pairs = [(one, other) for one in names for other in names if one != other]
    return {
        (one, other): common_dtype(one, other)
        for one, other in pairs
        if (with_floats and {one, other} <= set(dtypes.FLOATS))
        or ({one, other} & set(dtypes.COMPLEX) and not {one, other} & set(dtypes.HALVES))
    }


class PaddleBindings:
    def __init__(self, paddle: Any) -> None:
        self._paddle = paddle
        self._is_3 = not paddle.__version__.startswith("2.")  # a development build is 0.0.0
        self._bindings: dict[str, PaddleBinding] = {}

    def of(self, spec: Spec) -> PaddleBinding:
        if spec.op not in self._bindings:
            self._bindings[spec.op] = replace(self._by_name(spec), **self._differences(spec))
        return self._bindings[spec.op]

    def _by_name(self, spec: Spec) -> PaddleBinding:
        paddle = self._paddle
        homes = (paddle.nn.functional, paddle, paddle.linalg, paddle.Tensor)
        function = next(filter(callable, (getattr(home, spec.op, None) for home in homes)), None)
        inplace = getattr(paddle.Tensor, f"{spec.op}_", None)
        try:
            parameters = inspect.signature(function or inplace).parameters  # type: ignore[arg-type]
        except (TypeError, ValueError):
            return PaddleBinding(function, inplace)
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            return PaddleBinding(function, inplace)
        return PaddleBinding(function, inplace, tuple(name for name in spec.named_arguments if name not in parameters))

    def _differences(self, spec: Spec) -> dict[str, Any]:
        paddle, legacy_ops = self._paddle, self._paddle._legacy_C_ops
        operators = {
            "add": operator.add,
            "subtract": operator.sub,
            "multiply": operator.mul,
            "divide": operator.truediv,
            "floor_divide": operator.floordiv,
            "remainder": operator.mod,
            "pow": operator.pow,
        }
        differences: dict[str, Any] = {}
        if spec.axis_attr:
            legacy = next(filter(None, (getattr(legacy_ops, alias, None) for alias in spec.aliases)), None)
            differences |= {"legacy": legacy, "lacks": ()}
        if spec.op in operators:
            sides = ("x", "y") if self._is_3 or spec.op not in ("floor_divide", "remainder") else ("y",)
            differences |= {"with_scalar": operators[spec.op], "scalar_operands": sides}
        if spec.op in ("add", "subtract", "multiply", "divide") and self._is_3:
            differences["promotions"] = _promotions(with_floats=True)
        listed: dict[str, dict[str, Any]] = {
            "minus": {"function": getattr(legacy_ops, "minus", None)},
            "pow": {"inplace": None},  # pow_ takes only a Python exponent
            "lerp": {
                "with_scalar": lambda x, y, weight: paddle.lerp(x, y, float(weight)),
                "scalar_operands": ("weight",),
            },
            "fill": {"inplace": lambda x, value=0: x.fill_(value)},
            "fill_diagonal": {"inplace": lambda x, value=0, **attrs: x.fill_diagonal_(value, **attrs)},
            # Documented: only bool and int32 are widened.
            "sum": {"output_dtypes": {name: name for name in ("int8", "int16", "uint8")}},
            "topk": {"function": lambda x, k=1, **attrs: paddle.topk(x, k, **attrs)},
            "fft_c2c": {"function": partial(_fft_c2c, paddle.fft)},
            "fft_r2c": {"function": partial(_fft_r2c, paddle.fft)},
            "fft_c2r": {"function": partial(_fft_c2r, paddle.fft)},
        }
        return differences | listed.get(spec.op, {})


def _fft_c2c(fft: Any, x: Any, axes: list[int], normalization: str, forward: bool) -> Any:
    return (fft.fftn if forward else fft.ifftn)(x, axes=axes, norm=normalization)


def _fft_r2c(fft: Any, x: Any, axes: list[int], normalization: str, forward: bool, onesided: bool) -> Any:
    if not onesided:
        return _fft_c2c(fft, x, axes, normalization, forward)
    return (fft.rfftn if forward else fft.ihfftn)(x, axes=axes, norm=normalization)


def _fft_c2r(fft: Any, x: Any, axes: list[int], normalization: str, forward: bool, last_dim_size: int = 0) -> Any:
    lengths = [*(x.shape[axis] for axis in axes[:-1]), last_dim_size] if last_dim_size else None
    return (fft.hfftn if forward else fft.irfftn)(x, s=lengths, axes=axes, norm=normalization)
