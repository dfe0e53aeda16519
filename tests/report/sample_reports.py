"""Hand-made reports, with everything that a format must show."""

import random

from opcheck.core.results import BackendInfo, Finding, LintFinding, Report, Result

PADDLE, TORCH = BackendInfo("paddle", "3.3.1"), BackendInfo("torch", "2.13.0")
HOSTILE = (
    "</code><script>alert(1)</script> ``` ]]> & @all \x00\x1b[2J\ud800\uffff\u202e\r\n::error::forged ##[error]x 5%"
)


def tensor(values, **more):
    return {"dtype": "float32", "shape": [len(values)], "values": values, **more}


def finding(kind="special", condition="x or y is NaN", grade="fail", **more):
    case = {"format": 1, "op": "minimum", "inputs": {"x": tensor(["nan"]), "y": tensor([1], novel=True)}}
    fields = {"message": "out[0] is 1.0, expected nan", "case": case, "file": "cases/a b.json"} | more
    return Finding(kind, grade, condition=condition, subjects=[str(condition)], **fields)


def result(op="minimum", status="pass", *findings, backend=PADDLE, check="forward", dtype="float32", **more):
    return Result(backend, op, check, dtype, status, 0 if status == "unsupported" else 100, list(findings), **more)


def gate_report():
    inputs = {
        "x": tensor([0], shape=[3, 5], declared=[3, -1], lod=[[0, 1, 3]]),
        "index": tensor([2], dtype="int64", declared=[1], constant=True),
    }
    case = {"op": "gather", "check": "shape", "inputs": inputs, "attrs": {"axis": 0}}
    wrong_shape = finding("shape", None, message="out is inferred as [1, 1], and is [1, 5]", case=case)
    limits = {"contiguous": True, "ranks": [1, 2]}
    results = [
        result("minimum", "fail", finding()),
        result("minimum", "fail", finding(), dtype="float16"),
        result("minimum", check="grad", budget_used=0.83),
        result("minimum", backend=TORCH, limits=limits),
        result("minimum", backend=TORCH, dtype="int64", limits=limits),
        result("gather", "fail", wrong_shape, check="shape", dtype=None),
        result("fmin", "known", finding("value", "|x| > 2**53", known="goes through float64"), dtype="int64"),
        result("stanh", "warn", finding("value", None, "warn", message="a little off"), backend=TORCH),
        result("lerp", "unsupported", backend=TORCH, notes=["no kernel"]),
        result("topk", "inconclusive", check="grad", notes=["most gradients could not be resolved numerically"]),
    ]
    lint = [LintFinding("stale-known-failure", "fail", "fmax", "known.toml", 12, "it no longer fails; remove it")]
    return Report(0, results, ["a note on the run"], lint)


def hostile_report():
    text, backend = HOSTILE, BackendInfo(HOSTILE + ".py", HOSTILE, HOSTILE, HOSTILE, HOSTILE)
    case = {"inputs": {text: tensor([1], layout=text)}, "attrs": {text: text}}
    found = [finding(text, text, message=text, case=case, file=text, remarks=[text], known=k) for k in (None, text)]
    results = [
        Result(backend, text, text, text, text, 1, found, notes=[text], conventions=[text], limits={text: text}),
        Result(backend, "other", "forward", "float32", "error", error=text),
    ]
    return Report(0, results, [text], [LintFinding(text, "fail", text, text, 1, text)], unchecked=[text])


def large_report(ops=160, backends=4, failing=0.004):
    chance, results = random.Random(0), []
    columns = [("forward", dtype) for dtype in ("bool", "int8", "int32", "int64", "uint8")]
    floats = ("float16", "bfloat16", "float32", "float64", "complex64")
    columns += [(check, dtype) for check in ("forward", "grad", "grad2") for dtype in floats]
    names = [PADDLE, TORCH, BackendInfo("jax", "0.10.2"), BackendInfo("numpy", "2.4.6")]
    for backend, number in ((backend, number) for backend in names[:backends] for number in range(ops)):
        for check, dtype in [*columns, ("reject", "float32"), ("shape", None)]:
            status = chance.choices(["pass", "unsupported", "fail", "warn"], [0.8, 0.15, failing, 0.003])[0]
            found = [finding(grade=status)] * (status in ("fail", "warn"))
            share = round(chance.random() ** 3 * 0.9, 3) if (check, dtype) in columns[5:] else None
            more = {"backend": backend, "check": check, "dtype": dtype, "budget_used": share}
            results.append(result(f"op_{number:03}", status, *found, **more))
    return Report(0, results)
