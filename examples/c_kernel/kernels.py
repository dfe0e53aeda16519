import ctypes
from pathlib import Path

import opcheck

library = ctypes.CDLL(str(Path(__file__).with_name("add.so")))


@opcheck.kernel(dtypes="float32", contiguous=True, broadcast=False)
def add(x, y, out):
    library.add(x.ctypes, y.ctypes, out.ctypes, ctypes.c_size_t(out.size))
