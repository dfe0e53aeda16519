"""A third party's backend that uses every documented hook."""

from dataclasses import dataclass

import numpy as np

from opcheck.plugin import Backend, BackendInfo, Claim, Form, Support


@dataclass
class Tensor:
    values: np.ndarray
    offsets: tuple = ()

    @property
    def shape(self):
        return self.values.shape


class WholeBackend(Backend):
    def __init__(self, device):
        self.info = BackendInfo("whole", "2.1", device, location="somewhere", commit="abc123")

    def support(self, spec):
        if spec.op != "my_scale":
            return Support()
        form = Form.complete(spec).without("negate")
        return Support(
            forward=form,
            inplace=form,
            gradient=form,
            second_gradient=form,
            dtypes=("float32", "float64"),
            validates=True,
            inference=form,
            inplace_inference=form,
            inferences=("static",),
            partial_gradients=True,
            variants={"float64": "negated"},
            has_lod=True,
        )

    def tensor(self, array):
        return Tensor(array)

    def array(self, tensor):
        return tensor.values

    def view(self, storage, view):
        return Tensor(view.of(storage.values))

    def overlap(self, one, other):
        return np.may_share_memory(one.values, other.values)

    def set_lod(self, tensor, offsets):
        tensor.offsets = offsets

    def lod(self, tensor):
        return tensor.offsets

    def scaled(self, spec, case, tensor):
        values = tensor.values
        factor = (spec.defaults | case.attrs)["factor"] * (-1 if values.dtype == np.float64 else 1)
        return Tensor(np.asarray(values * values.dtype.type(factor)), tensor.offsets)

    def forward(self, spec, case, tensors):
        out = self.scaled(spec, case, tensors["x"])
        if case.inplace:
            tensors["x"].values[...] = out.values
            return {"out": tensors["x"]}
        return {"out": out}

    def gradients(self, spec, case, tensors, upstream):
        gradients = {key: self.scaled(spec, case, upstream["out"]) for key in case.wanted_gradients}
        return self.forward(spec, case, tensors), gradients

    def second_gradients(self, spec, case, tensors, upstream, directions):
        return {"x": Tensor(np.zeros_like(tensors["x"].values)), "out": self.scaled(spec, case, directions["x"])}

    def infer(self, spec, case, source):
        return Claim(source, {"out": case.declared["x"]}, is_symbolic=True)

    def synchronize(self):
        pass

    def is_unsupported(self, error):
        return isinstance(error, LookupError)

    def is_out_of_memory(self, error):
        return isinstance(error, MemoryError)

    def is_device_error(self, error):
        return False

    def conventions(self, spec, case):
        return ("flush-subnormals",)


class ForgetfulBackend(WholeBackend):
    def lod(self, tensor):
        return ()
