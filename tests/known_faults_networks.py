"""Known faults and look-alikes of reductions, normalisations and network layers, in the form of known_faults.py."""

from known_faults import Known, tensor

ZERO_FACTOR = {"x": tensor("float64", [2, 0, 3])}
NO_ROWS = {"x": tensor("float32", [], [0, 1])}
TIED = {"x": tensor("float64", [3, 1, 3])}

FAULTS = [
    *(
        Known("NaN gradient at a zero factor", "paddle", "prod", ZERO_FACTOR, "grad", release=release)
        for release in (None, "2.6.2", "3.0.0")
    ),
    Known("infinity less infinity", "paddle", "logsumexp", {"x": tensor("float32", ["inf", 1])}),
    Known("NaN dropped by max", "onnxruntime", "max", {"x": tensor("float32", [1, "nan"])}),
]

NOT_FAULTS = [
    *(Known("a tie of max", "paddle", "max", TIED, "grad", release=release) for release in (None, "2.6.2", "3.0.0")),
    Known("the mean of nothing", "onnxruntime", "mean", NO_ROWS, more={"attrs": {"axis": [0]}}),
]
