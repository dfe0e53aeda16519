"""Every rule's name, its most severe grade, and what it finds."""

from collections.abc import Iterable
from typing import NamedTuple

from opcheck.core.errors import UsageError, unknown

GRADES = ("fail", "warn", "note")


class Rule(NamedTuple):
    grade: str
    finds: str


RULES = {
    # Files and entries
    "yaml": Rule("fail", "a file that cannot be read as YAML"),
    "schema": Rule("fail", "a missing key, a value of the wrong form, or anything that keeps a spec from loading"),
    "duplicate-key": Rule("fail", "a key given twice, of which PyYAML keeps the last"),
    "duplicate-op": Rule("fail", "a name defined twice for one view or in one suite"),
    "misspelt-key": Rule("fail", "an unknown key that is close to a known one"),
    "unknown-key": Rule("note", "an unknown key, perhaps of a later release, which is ignored"),
    "unknown-file": Rule("note", "an unknown file, perhaps of a later release, which is ignored"),
    # Signatures
    "signature": Rule("fail", "arguments, outputs or a `forward` line that cannot be read"),
    "unknown-type": Rule("fail", "an argument of a type that Paddle does not have"),
    "argument-order": Rule("fail", "a tensor after an attribute"),
    "default-order": Rule("fail", "an attribute without a default after one with a default"),
    "default-value": Rule("fail", "a default that does not fit its type"),
    "duplicate-argument": Rule("fail", "two arguments, or two outputs, of one name"),
    "dangling-argument": Rule(
        "fail", "an unknown name in `optional`, `intermediate`, `no_need_buffer`, `inplace`, `view` or `data_transform`"
    ),
    "dangling-parameter": Rule("fail", "an unknown name passed to `kernel`, `infer_meta`, `composite` or `invoke`"),
    # Forward against backward
    "backward-undefined": Rule("fail", "a `backward` that no file defines"),
    "forward-undefined": Rule("fail", "a backward whose forward op no file defines"),
    "backward-unclaimed": Rule("warn", "a backward that its forward op does not name"),
    "forward-mismatch": Rule(
        "fail", "a `forward` line that is another op's, or whose argument types do not match the op's"
    ),
    "forward-name": Rule("fail", "an attribute that the `forward` line names differently from the op"),
    "forward-default": Rule("warn", "a default that differs between the `forward` line and the op"),
    "backward-input": Rule("fail", "a backward's input that is no input, output or output gradient of the forward"),
    "backward-output": Rule("fail", "a backward's output that is not the gradient of a forward input"),
    "backward-attribute": Rule("fail", "a backward's attribute that the forward lacks, or has with another type"),
    "backward-lacks-attribute": Rule("fail", "a backward without a forward attribute that it needs"),
    # Old names and versions
    "compat-name-gone": Rule("warn", "a compat entry for an argument or a backward that no view has"),
    "compat-conflict": Rule("fail", "two compat entries that give one thing different old names"),
    "compat-op-undefined": Rule("note", "a compat entry for an op that no file defines"),
    "version-old-name": Rule("fail", "checkpoints under an op's old name, which never register"),
    "version-op-undefined": Rule("note", "checkpoints of an op that no file defines"),
    "listed-op-undefined": Rule("warn", "an op that a list of ops names and no file defines"),
    # Coverage
    "no-symbolic-inference": Rule("note", "a PIR op without InferSymbolicShapeInterface"),
    "spec-differs": Rule("note", "a spec whose signature differs from the registry's"),
    # Specs
    "signature-only": Rule("note", "a spec without a reference, which serves `shapecheck` only"),
    "unused-let": Rule("warn", "a `let` that no rule uses"),
    "unused-key": Rule("warn", "a key without effect, such as `kinks` without `backward`"),
    "alias-taken": Rule("warn", "an alias that is the name of a bundled op, and so never applies"),
    "spec-rule": Rule("fail", "an expression that fails in use, or rules that no drawn call meets"),
    "reference-load": Rule("fail", "a reference that cannot be imported, or does not take the op's arguments"),
    "reference-raises": Rule("fail", "a reference that raises, miscounts its outputs, or contradicts `precise`"),
    "reference-crash": Rule("fail", "a reference that kills its process, or hangs"),
    "reference-shape": Rule("fail", "a reference whose output disagrees with `shape`"),
    "reference-dtype": Rule("fail", "a reference whose output disagrees with `out_dtype`"),
    "reference-precision": Rule("fail", "a reference that works in float32 or float16, openly or inside"),
    "reference-float64": Rule("note", "a reference that works in float64 when it is given longdouble"),
}


def checked_names(names: Iterable[str]) -> frozenset[str]:
    names = frozenset(names)
    for name in sorted(names - set(RULES)):
        raise UsageError(f"{unknown('rule', name, RULES)} (`opcheck lint --rules` lists them)")
    return names
