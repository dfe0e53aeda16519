"""Describes the public interface as JSON data. public_surface.json is its description of release 0.1.0."""

import inspect
import json
from collections.abc import Mapping
from pathlib import Path

import click

from opcheck.plugin import Backend, BackendInfo, Form, Support

RECORD = Path(__file__).with_name("public_surface.json")


def plain(value):
    """Containers and literals as they are; any other object by its name, if it has one."""
    if isinstance(value, Mapping):
        return {str(key): plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    return value if isinstance(value, str | int | float | None) else getattr(value, "name", "an object")


def signature(function):
    def describe(parameter):
        if parameter.default is parameter.empty:
            return f"{parameter.name} {parameter.kind.name} required"
        # A list of dtypes or layouts may grow.
        is_literal = isinstance(parameter.default, str | int | float | None) or parameter.default == ()
        return f"{parameter.name} {parameter.kind.name} {repr(parameter.default) if is_literal else '...'}"

    return [describe(parameter) for parameter in inspect.signature(function).parameters.values()]


def fits(old, new):
    """Whether every call of the old signature means the same to the new one."""
    required = {parameter.rpartition(" ")[0]: parameter for parameter in old if parameter.endswith(" required")}
    new = [required.get(parameter.rpartition(" ")[0], parameter) for parameter in new]  # a default may be added
    positional = [parameter for parameter in old if " POSITIONAL" in parameter]
    added = [parameter for parameter in new if parameter not in old]
    needed = [parameter for parameter in added if parameter.endswith(" required") and " VAR_" not in parameter]
    return new[: len(positional)] == positional and set(old) <= set(new) and not needed


def members(instance, names):
    """Of those names that can be read, the methods' signatures and the others' values."""
    found = {name: getattr(instance, name) for name in names if hasattr(instance, name)}
    return {
        "methods": {name: signature(value) for name, value in found.items() if inspect.isroutine(value)},
        "attributes": {name: plain(value) for name, value in found.items() if not inspect.isroutine(value)},
    }


def recorded_members(label, instance):
    old = json.loads(RECORD.read_text())["instances"][label]
    return members(instance, [*old["methods"], *old["attributes"]])


def flags(command):
    def describe(parameter):
        info = parameter.to_info_dict()
        is_flag = info.get("is_flag", False)
        default = info["default"][0] if isinstance(info["default"], list) and info["default"] else info["default"]
        default = default if isinstance(default, str | int | float) else None
        return {
            "takes_value": not is_flag,
            "default": bool(default) if is_flag else default,
            "repeats": parameter.multiple or parameter.nargs == -1,
            "required": parameter.required,
        }

    parameters = command.get_params(click.Context(command, help_option_names=["-h", "--help"]))
    options = [one for one in parameters if isinstance(one, click.Option)]
    arguments = [one for one in parameters if isinstance(one, click.Argument)]
    by_name = {name: describe(one) for one in options for name in (*one.opts, *one.secondary_opts)}
    return by_name | {f"argument {place}": describe(one) for place, one in enumerate(arguments)}


def commands():
    from opcheck.cli import cli

    context = click.Context(cli)
    return {"": flags(cli)} | {name: flags(cli.get_command(context, name)) for name in cli.list_commands(context)}


class Probe(Backend):
    """Writes down what a plugin can read of the objects that only opcheck makes."""

    def __init__(self, device):
        self.info = BackendInfo("probe", "1", device)

    def note(self, label, instance):
        Path(f"{label}.probed").write_text(json.dumps(recorded_members(label, instance)))

    def support(self, spec):
        return Support(forward=Form.complete(spec))

    def view(self, storage, view):
        self.note("View", view)
        return view.of(storage)

    def forward(self, spec, case, tensors):
        for label, instance in {
            "Spec": spec,
            "Spec.inputs": spec.inputs[0],
            "Spec.attrs": spec.attrs[0],
            "Spec.outputs": spec.outputs[0],
            "Case": case,
        }.items():
            self.note(label, instance)
        return {"out": tensors["x"] * 2}
