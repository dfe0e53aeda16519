"""The modes of padding. torch lists the widths from the last axis on."""

from typing import Any

Ints = tuple[int, ...]
Arguments = dict[str, Any]

_MODES = {"reflection": "reflect", "replication": "replicate"}


def _from_last_axis(widths: Any) -> list[int]:
    return [n for start in reversed(range(0, len(widths), 2)) for n in widths[start : start + 2]]


def pad(torch: Any, x: Any, paddings: Ints, pad_value: complex, mode: str = "constant") -> Any:
    if mode == "constant":
        return torch.constant_pad_nd(x, _from_last_axis(paddings), pad_value)
    # The axes that are not padded are the channels, and perhaps a batch.
    kept = 2 if x.ndim > 2 and not any(paddings[:4]) else 1
    if any(paddings[:2]) or not 1 <= x.ndim - kept <= 3 or 0 in x.shape[kept - 1 :]:
        raise NotImplementedError("this mode is for the last one to three axes, and only the batch may be empty")
    return torch.nn.functional.pad(x, _from_last_axis(paddings[2 * kept :]), mode)


def pad_inverse(name: str, seen: Arguments) -> Arguments:
    widths = seen["pad"] if "pad" in seen else seen["padding"]
    paddings = [0] * (2 * seen["self"].ndim - len(widths)) + _from_last_axis(widths)
    mode = _MODES.get(name.partition("_")[0], "constant")
    return {"x": seen["self"], "paddings": paddings, "pad_value": seen.get("value"), "mode": mode}
