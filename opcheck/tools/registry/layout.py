"""The files of a folder of Paddle's op YAML, and which of them each view of the framework reads."""

from dataclasses import dataclass
from pathlib import Path

EAGER, STATIC, PIR, ONEDNN, SPARSE, STRINGS = "eager", "static", "pir", "onednn", "sparse", "strings"
DENSE_VIEWS = (EAGER, PIR, STATIC, ONEDNN)  # in the order in which a name is looked up
_SHARED = (EAGER, STATIC, PIR)


@dataclass(frozen=True)
class Role:
    holds: str  # ops, backward, compat, versions, names or extras
    views: tuple[str, ...] = ()  # for a list of names, the views from which they are excluded
    fused: bool = False  # an entry is eager only with `support_dygraph_mode`
    overrides: bool = False  # its entries replace those of the same name


# No file name means different things in the two layouts, so one table serves both.
FILES = {
    "ops.yaml": Role("ops", _SHARED),
    "backward.yaml": Role("backward", _SHARED),
    "fused_ops.yaml": Role("ops", _SHARED, fused=True),
    "fused_backward.yaml": Role("backward", _SHARED, fused=True),
    "sparse_ops.yaml": Role("ops", (SPARSE,)),
    "sparse_backward.yaml": Role("backward", (SPARSE,)),
    "strings_ops.yaml": Role("ops", (STRINGS,)),
    "op_compat.yaml": Role("compat"),
    "op_version.yaml": Role("versions"),
    # Until 2024, when "legacy" meant the eager ops that were not yet unified.
    "legacy_ops.yaml": Role("ops", (EAGER,)),
    "legacy_backward.yaml": Role("backward", (EAGER,)),
    "static_ops.yaml": Role("ops", (STATIC,)),
    "static_backward.yaml": Role("backward", (STATIC,)),
    "tensor_operants.yaml": Role("names"),
    # Since then it means the old static graph.
    "inconsistent/dygraph_ops.yaml": Role("ops", (EAGER,)),
    "inconsistent/dygraph_backward.yaml": Role("backward", (EAGER,)),
    "inconsistent/static_ops.yaml": Role("ops", (PIR,)),
    "inconsistent/static_backward.yaml": Role("backward", (PIR,)),
    "inconsistent/update_ops.yaml": Role("ops", (PIR,), overrides=True),
    "inconsistent/onednn_static.yaml": Role("ops", (ONEDNN,)),
    "inconsistent/onednn_ops_extra.yaml": Role("extras"),
    "legacy/static_ops.yaml": Role("ops", (STATIC,)),
    "legacy/static_backward.yaml": Role("backward", (STATIC,)),
    "legacy/ops_exclude.yaml": Role("names", (STATIC,)),
    "legacy/backward_exclude.yaml": Role("names", (STATIC,)),
}
SUBFOLDERS = ("inconsistent", "legacy")


def known_files(folder: Path) -> list[str]:
    return [name for name in FILES if (folder / name).is_file()]


def has_pir(folder: Path) -> bool:
    """The earlier layout keeps the PIR ops elsewhere in Paddle's tree."""
    return any((folder / name).is_dir() for name in SUBFOLDERS)
