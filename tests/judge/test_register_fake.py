"""`shapecheck` on the `register_fake` of torch's custom ops."""

import pytest
from conftest import check_backend

from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

KERNELS = """
import torch._dynamo  # now, and not again in each fork
import opcheck
from torch.library import custom_op

FRAMEWORK = "torch"


@custom_op("mine::matmul", mutates_args=())
def matmul(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return (x @ y).contiguous()


matmul.register_fake(lambda x, y: x.new_empty(x.shape[0], x.shape[1]))  # as if y were square
matmul = opcheck.kernel(ranks=2)(matmul)


def defined(name, function, fake):
    op = custom_op(f"mine::{name}", function, mutates_args=(), schema="(Tensor x) -> Tensor")
    if fake:
        op.register_fake(fake)
    return op


def dense(x):
    return x.new_empty(x.shape)


_exp = defined("exp", lambda x: x.contiguous().exp(), dense)
_tan = defined("tan", lambda x: x.tan(), lambda x: x.new_empty(x.numel()))
relu = defined("relu", lambda x: x.contiguous().relu(), torch.empty_like)
tanh = opcheck.kernel(contiguous=True)(defined("tanh", lambda x: x.contiguous().tanh(), torch.empty_like))
isnan = defined("isnan", lambda x: x.contiguous().isnan(), dense)
sin = defined("sin", lambda x: x.sin(), None)
sinh = defined("sinh", lambda x: x.contiguous().sinh(), lambda x: x.new_empty(x.shape[0], x.shape[1]))


def exp(x):
    return _exp(x.reshape(-1)).view(x.shape)


def tan(x):
    return _tan(x).reshape(x.shape)


def cos(x):
    return torch.from_numpy(np.asarray(np.cos(x.numpy())))


def log(x):
    return x.log()


@custom_op("mine::add", mutates_args=("out",))
def _add(x: torch.Tensor, y: torch.Tensor, out: torch.Tensor) -> None:
    out.copy_(x + y)


def add(x, y):
    out = x.new_empty(torch.broadcast_shapes(x.shape, y.shape))
    _add(x, y, out)
    return out


def add_shape(x, y):
    return x
"""


@pytest.fixture(scope="module")
def checked(tmp_path_factory, kernel_for):
    path = tmp_path_factory.mktemp("fakes") / "kernels.py"
    path.write_text("import numpy as np" + KERNELS)
    return lambda op, cases=40: run_unit(
        Unit(Catalogue().get(op), "shape", "float32"), kernel_for(str(path)), Settings(cases=cases)
    )


@pytest.mark.parametrize("op", ["exp", "tanh"])
def test_a_right_fake_passes(checked, op):
    result = checked(op)
    assert (result.status, result.cases) == ("pass", 40)


@pytest.mark.parametrize(
    ("op", "kind", "words"),
    [
        ("matmul", "shape", "register_fake gives out the shape"),
        ("relu", "shape", "the register_fake of mine::relu gives the strides"),
        ("tan", "shape", "the register_fake of mine::tan gives the shape"),
        ("isnan", "dtype", "gives torch.float32; the op returns torch.bool"),
        ("sinh", "raises", "register_fake raised IndexError"),
    ],
)
def test_a_wrong_fake_fails(checked, op, kind, words):
    result = checked(op)
    assert result.status == "fail"
    assert [finding for finding in result.findings if finding.kind == kind and words in finding.message]


@pytest.mark.parametrize(
    ("op", "words"), [("sin", "mine::sin has no register_fake"), ("cos", "no custom op"), ("log", "no custom op")]
)
def test_without_a_fake_there_is_nothing_to_check(checked, op, words):
    result = checked(op)
    assert result.status == "unsupported"
    assert words in " ".join(result.notes)


def test_a_shape_function_is_checked_beside_the_fake(checked):
    failures = [finding.message for finding in checked("add", None).findings if finding.grade == "fail"]
    assert failures
    assert all(message.startswith("the shape function") for message in failures)


def test_a_file_without_custom_ops_has_no_shape_rule(write):
    path = write("k.py", "import torch\nFRAMEWORK = 'torch'\ndef exp(x):\n    return x.exp()\n")
    assert check_backend(path, "exp", "shape").notes == ["no shape rule"]
