"""A third party's backend, for a "framework" whose tensors are flat Python lists."""

import operator
from dataclasses import dataclass

import numpy as np

from opcheck.plugin import Backend, BackendInfo, Form, Support, UsageError

KERNELS = {"minus": operator.sub}


@dataclass
class ListTensor:
    values: list[float]
    shape: tuple[int, ...]


class ListBackend(Backend):
    def __init__(self, device):
        if device != "cpu":
            raise UsageError(f"--device {device}: lists live on the cpu")
        self.info = BackendInfo("lists", "1.0", device)

    def support(self, spec):
        if spec.op not in KERNELS:
            return Support()
        return Support(forward=Form.complete(spec), dtypes=("float64",), layouts=())

    def tensor(self, array):
        return ListTensor(array.ravel().tolist(), array.shape)

    def array(self, tensor):
        return np.array(tensor.values, np.float64).reshape(tensor.shape)

    def overlap(self, one, other):
        return one.values is other.values

    def forward(self, spec, case, tensors):
        x, y = tensors["x"], tensors["y"]
        return {"out": ListTensor(list(map(KERNELS[spec.op], x.values, y.values)), x.shape)}
