"""A case file in legacy names, or from before one of its op's checkpoints, brought up to date."""

from collections.abc import Iterable
from typing import Any

from opcheck.spec.model import Spec

Json = dict[str, Any]


def modernised(spec: Spec, data: Json) -> Json:
    """Raises ValueError with the cause. Malformed fields are left for `case_from_json` to report."""
    data = dict(data)
    attrs = [*spec.attrs_by_name, *spec.extra_defaults]
    groups: dict[str, Iterable[str]] = {"attrs": attrs, "upstream": spec.outputs_by_name}
    for key, names in (groups | dict.fromkeys(("inputs", "directions", "wrt", "shared"), spec.inputs_by_name)).items():
        if isinstance(given := data.get(key), list):
            data[key] = [spec.current_name(str(word), names) for word in given]
        elif isinstance(given, dict):
            data[key] = {spec.current_name(word, names): value for word, value in given.items()}
            for word in given:
                if word not in data[key] and (name := spec.current_name(word, names)) in given:
                    raise ValueError(f"'{word}' is the legacy name of '{name}', and both are given")
    if isinstance(given := data.get("attrs") or {}, dict):
        data["attrs"] = _upgraded(spec, given, data.pop("op_version", None))
    return data


def _upgraded(spec: Spec, attrs: Json, version: Any) -> Json:
    newest = len(spec.compatibility.versions)
    if isinstance(version, str | float) and (digits := str(version).removesuffix(".0")).isdecimal():
        version = int(digits)
    if version is not None and (type(version) is not int or not 0 <= version <= newest):
        raise ValueError(f"it is for version {version!r} of {spec.op}, and the spec knows versions 0 to {newest}")
    implied: Json = {}
    for checkpoint in reversed(spec.compatibility.versions[version or 0 :]):
        attrs = {
            name: value for name, value in attrs.items() if name not in checkpoint.deleted or name in spec.arguments
        }
        implied |= {**checkpoint.added, **checkpoint.modified}
    if version is None:
        # A file without a version is taken as current, unless it lacks an attribute that is now required.
        implied = {
            name: implied[name] for name, attr in spec.attrs_by_name.items() if attr.required and name in implied
        }
    defaults = spec.defaults | spec.extra_defaults
    return {name: value for name, value in implied.items() if value != defaults.get(name)} | attrs
