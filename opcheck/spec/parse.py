"""One entry of a spec file to a Spec. Every mistake is reported with its file and line."""

import ast
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from opcheck import dtypes
from opcheck.errors import unknown
from opcheck.spec.compatibility import with_compatibility
from opcheck.spec.expression import Expression, Helper
from opcheck.spec.fields import read_dtypes, read_expression, read_flag, read_name, read_value
from opcheck.spec.model import MODELS, Accuracy, Attr, Broadcast, Function, Input, Output, Spec
from opcheck.spec.shape_functions import DRAW_FUNCTIONS, SHAPE_FUNCTIONS
from opcheck.spec.signature import parse_args, parse_outputs
from opcheck.spec.value_functions import DTYPE_FUNCTIONS, FORMAT_FUNCTIONS, FORMAT_NAMES, VALUE_FUNCTIONS
from opcheck.spec.yaml_nodes import Node

FORMAT = "1"
REQUIRED_KEYS = ("op", "args", "output")
_NEEDED_BY_A_REFERENCE = ("dtypes", "shape")
OPTIONAL_KEYS = (
    *("dtypes", "shape", "reference", "format", "doc", "optional", "intermediate", "inplace", "view", "lod"),
    *("elementwise", "inputs", "draw", "let", "requires", "unspecified", "may_refuse", "out_dtype"),
    *("default_means", "on_request", "framework_dtypes", "conventions"),
    *("accuracy", "unjudged", "verify", "precise", "functions"),
    *("backward", "kinks", "singular", "gradient_floor", "cancelling_terms"),
    *("aliases", "registry_name", "legacy_names", "extra", "versions", "kernels"),
)
# Paddle's own keys say how its kernels are wired. They are accepted so that an entry can be pasted in.
WIRING_KEYS = ("infer_meta", "kernel", "data_transform", "interfaces", "traits", "invoke", "no_need_buffer")
_ACCURACY_KEYS = {
    "copy": (),
    "exact": (),
    "arithmetic": ("ulps", "intermediates", "componentwise"),
    "function": ("scale", "intermediates", "underflows", "componentwise"),
    "formula": ("scale", "length", "intermediates", "underflows", "componentwise"),
    "sum": ("length", "componentwise"),
    "fft": ("axes",),
}

FindFunction = Callable[[Node], Function]


def parse_spec(entry: Node, family: str, find_function: FindFunction) -> Spec:
    if (version := entry.mapping().get("format")) and version.text() != FORMAT:
        raise version.error(f"the spec has format {version.text()}, and this opcheck reads format {FORMAT}")
    keys = entry.mapping("key", (*REQUIRED_KEYS, *OPTIONAL_KEYS, *WIRING_KEYS))
    required = REQUIRED_KEYS + _NEEDED_BY_A_REFERENCE * ("reference" in keys)
    if missing := [key for key in required if key not in keys]:
        raise entry.error(f"the spec lacks {', '.join(f'`{key}`' for key in missing)}")
    return with_compatibility(_Parser(keys).spec(entry, family, find_function), keys)


class _Parser:
    def __init__(self, keys: dict[str, Node]) -> None:
        self.keys = keys
        self.inputs, self.attrs = keys["args"].parsed(parse_args)
        self.outputs = keys["output"].parsed(parse_outputs)
        self.helpers: list[Helper] = []
        self.input_names = [tensor.name for tensor in self.inputs]
        self.arguments = [*self.input_names, *(attr.name for attr in self.attrs)]
        self.lets = keys["let"].mapping() if "let" in keys else {}
        for name, node in self.lets.items():
            if name in self.arguments:
                raise node.error(f"'{name}' is an argument already")
        for name in set(self.outputs) & set(self.arguments):
            raise keys["output"].error(f"'{name}' is an argument already")

    def spec(self, entry: Node, family: str, find_function: FindFunction) -> Spec:
        keys = self.keys
        self.helpers = self._helpers(find_function)
        inputs = self._inputs()
        conventions = keys["conventions"].mapping() if "conventions" in keys else {}
        outputs = tuple(self._output(name) for name in self.outputs)
        spec = Spec(
            op=keys["op"].parsed(read_name),
            family=family,
            origin=entry.origin,
            signature=" ".join(f"{keys['args'].text()} -> {keys['output'].text()}".split()),
            inputs=inputs,
            attrs=self._attrs({name for tensor in inputs if tensor.shape for name in tensor.shape.names}),
            outputs=outputs,
            dtypes=read_dtypes(keys["dtypes"]) if "dtypes" in keys else ("float32",),
            reference=find_function(keys["reference"]) if "reference" in keys else None,
            framework_dtypes=read_dtypes(keys["framework_dtypes"]) if "framework_dtypes" in keys else (),
            on_request=read_dtypes(keys["on_request"]) if "on_request" in keys else (),
            conventions={name: find_function(node) for name, node in conventions.items()},
            doc=" ".join(keys["doc"].text().split()) if "doc" in keys else "",
            aliases=tuple(node.parsed(read_name) for node in self._items("aliases")),
            registry_name=keys["registry_name"].parsed(read_name) if "registry_name" in keys else None,
            elementwise=read_flag(keys.get("elementwise")),
            broadcast=self._broadcast(outputs[0].shape),
            let={name: self._of_shapes(node) for name, node in self.lets.items()},
            requires=tuple(map(self._of_shapes, self._items("requires"))),
            unspecified=tuple(map(self._of_shapes, self._items("unspecified"))),
            may_refuse=self._of_shapes(keys["may_refuse"]) if "may_refuse" in keys else None,
            verify=find_function(keys["verify"]) if "verify" in keys else None,
            precise=find_function(keys["precise"]) if "precise" in keys else None,
            inplace=self._shared_input("inplace"),
            view=self._shared_input("view"),
            lod=keys["lod"].word("input", self.input_names) if "lod" in keys else None,
            backward=keys["backward"].parsed(read_name) if "backward" in keys else None,
            kinks=tuple(map(self._of_values, self._items("kinks"))),
            singular=self._by_input("singular"),
            cancelling_terms=self._by_input("cancelling_terms"),
            gradient_floor=self._of_values(keys["gradient_floor"]) if "gradient_floor" in keys else None,
        )
        self._check_whole(spec)
        return spec

    def _items(self, key: str) -> list[Node]:
        return self.keys[key].items() if key in self.keys else []

    def _listed(self, key: str, what: str, valid: Collection[str]) -> set[str]:
        """Names given as a list or, as Paddle writes them, with commas between."""
        names = set()
        for node in self._items(key):
            for word in node.text().split(","):
                if word.strip() not in valid:
                    raise node.error(unknown(what, word.strip(), valid))
                names.add(word.strip())
        return names

    def _of_shapes(self, node: Node) -> Expression:
        return read_expression(node, [*self.arguments, *self.lets], SHAPE_FUNCTIONS)

    def _of_values(self, node: Node) -> Expression:
        names = [*self.arguments, *self.lets, *self.outputs, *FORMAT_NAMES]
        rule = read_expression(node, names, [*VALUE_FUNCTIONS, *FORMAT_FUNCTIONS, *(h.name for h in self.helpers)])
        return replace(rule, helpers=tuple(helper for helper in self.helpers if helper.name in rule.functions))

    def _helpers(self, find_function: FindFunction) -> list[Helper]:
        helpers = []
        for node in self._items("functions"):
            function = find_function(node)
            if function.name in (*VALUE_FUNCTIONS, *FORMAT_FUNCTIONS):
                raise node.error(f"'{function.name}' is a function of the spec language already")
            helpers.append(Helper(function.path, function.name))
        return helpers

    def _drawn(self, node: Node, names: Collection[str] | None = None) -> Expression:
        return read_expression(node, names, [*SHAPE_FUNCTIONS, *DRAW_FUNCTIONS])

    def _inputs(self) -> tuple[Input, ...]:
        optional = self._listed("optional", "tensor", [*self.input_names, *self.outputs])
        described = self.keys["inputs"].mapping("input", self.input_names) if "inputs" in self.keys else {}
        inputs = []
        for tensor in self.inputs:
            tensor = replace(tensor, optional=tensor.name in optional)
            node = described.get(tensor.name)
            fields = {} if node is None else {"shape": node}
            if node is not None and node.is_mapping:
                fields = node.mapping("key", ("shape", "dtypes", "range", "sentinel", "sorted", "distinct"))
            if "shape" in fields:
                tensor = replace(tensor, shape=self._drawn(fields["shape"]))
            if "dtypes" in fields:
                tensor = replace(tensor, dtypes=read_dtypes(fields["dtypes"]))
            if "range" in fields:
                if len(bounds := fields["range"].items()) != 2:
                    raise fields["range"].error("a range is [lowest, highest]")
                tensor = replace(tensor, range=(self._of_shapes(bounds[0]), self._of_shapes(bounds[1])))
            for key in ("sentinel", "distinct"):
                if key in fields and not tensor.is_index:
                    raise fields[key].error(f"`{key}` is for indices: give integer `dtypes` and a `range`")
            if "sentinel" in fields:
                tensor = replace(tensor, sentinel=self._of_shapes(fields["sentinel"]))
            if "distinct" in fields:
                tensor = replace(tensor, distinct=self._of_shapes(fields["distinct"]))
            inputs.append(replace(tensor, sorted=read_flag(fields.get("sorted"))))
        return tuple(inputs)

    def _attrs(self, pattern_names: set[str]) -> tuple[Attr, ...]:
        names = [attr.name for attr in self.attrs]
        draws = self.keys["draw"].mapping("attribute", names) if "draw" in self.keys else {}
        optional = [attr.name for attr in self.attrs if not attr.required]
        meanings = self.keys["default_means"].mapping("default", optional) if "default_means" in self.keys else {}
        attrs = []
        for attr in self.attrs:
            if attr.name in meanings:
                attr = replace(attr, default_means=self._of_shapes(meanings[attr.name]))
            node = draws.get(attr.name)
            if node is not None and node.is_sequence and node.items():
                attr = replace(attr, choices=tuple(read_value(attr, item) for item in node.items()))
            elif node is not None:
                attr = replace(attr, draw=self._drawn(node, {*self.arguments, *self.lets, *pattern_names}))
            elif attr.required and attr.kind in ("str", "ints", "floats") and "reference" in self.keys:
                raise self.keys["args"].error(f"'{attr.name}' has no default, so list its values under `draw`")
            attrs.append(attr)
        return tuple(attrs)

    def _for_output(self, key: str, name: str) -> Node | None:
        """A key's value is either for every output, or a mapping from outputs' names."""
        node = self.keys.get(key)
        if node is None or not node.is_mapping:
            return node
        if key == "accuracy" and not set(node.mapping()) & set(self.outputs):
            return node
        return node.mapping("output", self.outputs).get(name)

    def _output(self, name: str) -> Output:
        shape, dtype, accuracy, unjudged = (
            self._for_output(key, name) for key in ("shape", "out_dtype", "accuracy", "unjudged")
        )
        if shape is None and "shape" in self.keys:
            raise self.keys["shape"].error(f"no shape is given for the output '{name}'")
        return Output(
            name=name,
            shape=self._of_shapes(shape) if shape else None,
            is_list=self.outputs[name],
            auxiliary=name in self._listed("intermediate", "output", self.outputs),
            dtype=read_expression(dtype, [*self.arguments, *dtypes.ALL], DTYPE_FUNCTIONS) if dtype else None,
            accuracy=self._accuracy(accuracy) if accuracy else Accuracy(),
            unjudged=self._of_values(unjudged) if unjudged else None,
        )

    def _accuracy(self, node: Node) -> Accuracy:
        if not node.is_mapping:
            return Accuracy(node.word("accuracy model", MODELS))
        given = node.mapping("key", {"model", *(key for keys in _ACCURACY_KEYS.values() for key in keys)})
        model = given["model"].word("accuracy model", MODELS) if "model" in given else "formula"
        keys = node.mapping(f"key of the model {model}:", ("model", *_ACCURACY_KEYS[model]))
        intermediates = keys["intermediates"].items() if "intermediates" in keys else []
        return Accuracy(
            model=model,
            scale=self._of_values(keys["scale"]) if "scale" in keys else None,
            ulps=self._of_values(keys["ulps"]) if "ulps" in keys else None,
            length=self._of_shapes(keys["length"]) if "length" in keys else None,
            axes=self._of_shapes(keys["axes"]) if "axes" in keys else None,
            intermediates=tuple(map(self._of_values, intermediates)),
            underflows=read_flag(keys.get("underflows")),
            componentwise=read_flag(keys.get("componentwise")),
        )

    def _by_input(self, key: str) -> dict[str, Expression]:
        if (node := self.keys.get(key)) is None:
            return {}
        nodes = node.mapping("input", self.input_names) if node.is_mapping else dict.fromkeys(self.input_names, node)
        return {name: self._of_values(rule) for name, rule in nodes.items()}

    def _shared_input(self, key: str) -> str | None:
        if (node := self.keys.get(key)) is None:
            return None
        if not (match := re.fullmatch(r"\(?\s*(\w+)\s*->\s*(\w+)\s*\)?", node.text())):
            raise node.error(f"write `{key}` as (x -> out)")
        if match[1] not in self.input_names:
            raise node.error(unknown("input", match[1], self.input_names))
        if match[2] != (first := next(iter(self.outputs))):
            raise node.error(f"`{key}` must lead to the first output, '{first}'")
        return match[1]

    def _broadcast(self, shape: Expression | None) -> Broadcast | None:
        match shape and shape.tree:
            case ast.Call(func=ast.Name(id="broadcast"), args=arguments):
                names = [ast.unparse(argument) for argument in arguments]
                integers = [attr.name for attr in self.attrs if attr.kind == "int"]
                axis = names.pop() if names and names[-1] in integers else None
                if names and set(names) <= set(self.input_names):
                    return Broadcast(tuple(names), axis)
        return None

    def _check_whole(self, spec: Spec) -> None:
        if not any(not tensor.dtypes and not tensor.optional for tensor in spec.inputs):
            raise self.keys["args"].error("an op needs a required tensor that has the dtype under test")
        if spec.elementwise and any([*(tensor.is_list for tensor in spec.inputs), *self.outputs.values()]):
            raise self.keys["elementwise"].error("an op on a Tensor[] cannot be elementwise")
        rules = {tensor.name: tensor.shape for tensor in spec.inputs}
        rules |= {attr.name: attr.draw for attr in spec.attrs} | dict(spec.let)
        try:
            TopologicalSorter({name: rule.names for name, rule in rules.items() if rule}).prepare()
        except CycleError as error:
            cycle = error.args[1]
            node = self.lets.get(cycle[0]) or self.keys["inputs" if cycle[0] in self.input_names else "draw"]
            raise node.error(f"these depend on each other in a circle: {' -> '.join(cycle)}") from None
