"""A CUDA C kernel on torch's tensors. Run it with `--device cuda`."""

import ctypes
from pathlib import Path

import opcheck

FRAMEWORK = "torch"
library = ctypes.CDLL(str(Path(__file__).with_name("add.so")))


@opcheck.kernel(dtypes="float32", contiguous=True, broadcast=False)
def add(x, y, out):
    pointers = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (x, y, out))
    if status := library.add(*pointers, ctypes.c_size_t(out.numel())):
        raise RuntimeError(f"the launch failed with status {status}")
