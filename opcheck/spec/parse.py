"""One entry of a spec file to a Spec. Every mistake is reported with its file and line."""

import ast
import re
from collections.abc import Collection
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from opcheck.core.errors import unknown
from opcheck.spec.calls import read_calls
from opcheck.spec.compatibility import with_compatibility
from opcheck.spec.entry import Entry, FindFunction
from opcheck.spec.expression import Expression
from opcheck.spec.fields import (
    read_dtypes,
    read_expression,
    read_flag,
    read_name,
)
from opcheck.spec.model import Spec
from opcheck.spec.parse_arguments import read_attrs, read_inputs
from opcheck.spec.parse_results import read_output
from opcheck.spec.records import Broadcast, Definition, Distribution, DtypeRules, GradientRules, Prototype, ShapeRules
from opcheck.spec.value_functions import FORMAT_NAMES, VALUE_FUNCTIONS
from opcheck.spec.yaml_nodes import Node

FORMAT = "1"
REQUIRED_KEYS = ("op", "args", "output")
_NEEDED_BY_A_REFERENCE = ("dtypes", "shape")
OPTIONAL_KEYS = (
    *("like", "dtypes", "shape", "reference", "format", "doc", "optional", "intermediate", "inplace", "view"),
    *("lod", "elementwise", "inputs", "draw", "let", "requires", "unspecified", "may_refuse", "out_dtype"),
    *("memberwise", "assumes", "default_means", "on_request", "framework_dtypes", "conventions"),
    *("accuracy", "stored", "unjudged", "verify", "precise", "functions"),
    *("residuals", "up_to_sign", "up_to_phase"),
    *("distribution", "backward", "surrogate"),
    *("kinks", "singular", "gradient_floor", "gradient_stored", "cancelling_terms"),
    *("aliases", "registry_name", "legacy_names", "extra", "versions", "kernels", "calls"),
)
# Paddle's own keys say how its kernels are wired. They are accepted so that an entry can be pasted in.
WIRING_KEYS = ("infer_meta", "kernel", "data_transform", "interfaces", "traits", "invoke", "no_need_buffer")


def parse_spec(entry: Node, family: str, find_function: FindFunction) -> Spec:
    if (version := entry.mapping().get("format")) and version.text() != FORMAT:
        raise version.error(f"the spec has format {version.text()}, and this opcheck reads format {FORMAT}")
    keys = entry.mapping("key", (*REQUIRED_KEYS, *OPTIONAL_KEYS, *WIRING_KEYS))
    required = REQUIRED_KEYS + _NEEDED_BY_A_REFERENCE * ("reference" in keys)
    if missing := [key for key in required if key not in keys]:
        raise entry.error(f"the spec lacks {', '.join(f'`{key}`' for key in missing)}")
    return with_compatibility(_Parser(keys, find_function).spec(entry, family), keys)


class _Parser(Entry):
    def spec(self, entry: Node, family: str) -> Spec:
        keys = self.keys
        inputs = read_inputs(self)
        outputs = tuple(read_output(self, name) for name in self.outputs)
        overwritten = self._pairs("inplace")
        spec = Spec(
            op=keys["op"].parsed(read_name),
            family=family,
            origin=entry.origin,
            prototype=Prototype(
                text=" ".join(f"{keys['args'].text()} -> {keys['output'].text()}".split()),
                inputs=inputs,
                attrs=read_attrs(self, {name for tensor in inputs if tensor.shape for name in tensor.shape.names}),
                outputs=outputs,
                inplace=next(iter(overwritten), None),
                view=self._viewed_input(),
                inplace_pairs=tuple(overwritten.items()),
            ),
            dtype_rules=DtypeRules(
                checked=read_dtypes(keys["dtypes"]) if "dtypes" in keys else ("float32",),
                on_request=read_dtypes(keys["on_request"]) if "on_request" in keys else (),
                framework_only=read_dtypes(keys["framework_dtypes"]) if "framework_dtypes" in keys else (),
            ),
            shape_rules=self._shape_rules(outputs[0].shape),
            definition=self._definition(),
            gradient=self._gradient_rules(),
            doc=" ".join(keys["doc"].text().split()) if "doc" in keys else "",
        )
        self._check_whole(spec)
        return (
            replace(spec, calls=read_calls(keys["calls"], spec.prototype, self.find_function))
            if "calls" in keys
            else spec
        )

    def _shape_rules(self, shape: Expression | None) -> ShapeRules:
        keys = self.keys
        return ShapeRules(
            elementwise=read_flag(keys.get("elementwise")),
            broadcast=self._broadcast(shape),
            let={name: self.of_shapes(node) for name, node in self.lets.items()},
            requires=tuple(map(self.of_shapes, self.items("requires"))),
            unspecified=tuple(map(self.of_shapes, self.items("unspecified"))),
            may_refuse=self.of_shapes(keys["may_refuse"]) if "may_refuse" in keys else None,
            lod=keys["lod"].word("input", self.input_names) if "lod" in keys else None,
            assumes=tuple(map(self._assumption, self.items("assumes"))),
            memberwise=read_flag(keys.get("memberwise")),
        )

    def _definition(self) -> Definition:
        keys, find_function = self.keys, self.find_function
        conventions = keys["conventions"].mapping() if "conventions" in keys else {}
        return Definition(
            reference=find_function(keys["reference"]) if "reference" in keys else None,
            conventions={name: find_function(node) for name, node in conventions.items()},
            verify=find_function(keys["verify"]) if "verify" in keys else None,
            residuals=self.function_rule(keys["residuals"], [*self.outputs, *FORMAT_NAMES])
            if "residuals" in keys
            else None,
            surrogate=find_function(keys["surrogate"]) if "surrogate" in keys else None,
            precise=find_function(keys["precise"]) if "precise" in keys else None,
            distribution=self._distribution(keys["distribution"]) if "distribution" in keys else None,
        )

    def _distribution(self, node: Node) -> Distribution:
        fields = node.mapping("key", ("cdf", "support"))
        if "cdf" not in fields or not fields["cdf"].items():
            raise node.error("a distribution needs `cdf`, a function that says where each draw lies in it")
        if read_flag(self.keys.get("elementwise")) or any(self.outputs.values()):
            raise node.error("a random op cannot be `elementwise`, or return a Tensor[]")
        cdfs = tuple(self.function_rule(one, [*self.outputs, *FORMAT_NAMES]) for one in fields["cdf"].items())
        return Distribution(cdfs, " ".join(fields["support"].text().split()) if "support" in fields else "")

    def _gradient_rules(self) -> GradientRules:
        keys = self.keys
        is_elementwise = read_flag(keys.get("elementwise"))
        of_gradients = ["derivative"] if is_elementwise else [f"{name}_grad" for name in self.outputs]
        return GradientRules(
            backward=keys["backward"].parsed(read_name) if "backward" in keys else None,
            kinks=tuple(map(self.of_values, self.items("kinks"))),
            singular=self._by_input("singular"),
            floor=self.of_values(keys["gradient_floor"]) if "gradient_floor" in keys else None,
            cancelling_terms=self._by_input("cancelling_terms"),
            stored=self._by_input("gradient_stored", of_gradients),
        )

    def _assumption(self, node: Node) -> Expression:
        """A value expression, or `sentence: module.function`, whose sentence then stands for it in messages."""
        if not node.is_mapping:
            return read_expression(node, [*self.arguments, *self.lets], VALUE_FUNCTIONS)
        if len(entries := node.mapping()) != 1:
            raise node.error(
                "`assumes` is a list, with one expression or one `sentence: module.function` in each entry"
            )
        ((sentence, test),) = entries.items()
        return replace(self.function_rule(test), source=sentence)

    def _by_input(self, key: str, more_names: Collection[str] = ()) -> dict[str, Expression]:
        if (node := self.keys.get(key)) is None:
            return {}
        nodes = node.mapping("input", self.input_names) if node.is_mapping else dict.fromkeys(self.input_names, node)
        return {name: self.of_values(rule, more_names) for name, rule in nodes.items()}

    def _pairs(self, key: str) -> dict[str, str]:
        """`(x -> out), (y -> y_out)`: inputs, each with the output that shares its memory."""
        if (node := self.keys.get(key)) is None:
            return {}
        pairs: dict[str, str] = {}
        for text in node.text().split(","):
            if not (match := re.fullmatch(r"\s*\(?\s*(\w+)\s*->\s*(\w+)\s*\)?\s*", text)):
                raise node.error(f"write `{key}` as (x -> out)")
            source, target = match.groups()
            if source not in self.input_names:
                raise node.error(unknown("input", source, self.input_names))
            if target not in self.outputs:
                raise node.error(unknown("output", target, self.outputs))
            if source in pairs or target in pairs.values():
                raise node.error(f"`{key}` names '{source if source in pairs else target}' twice")
            if key == "inplace" and self.inputs[self.input_names.index(source)].is_list != self.outputs[target]:
                raise node.error(f"only one of '{source}' and '{target}' is a Tensor[]")
            pairs[source] = target
        return pairs

    def _viewed_input(self) -> str | None:
        pairs, first = self._pairs("view"), next(iter(self.outputs))
        if any(target != first for target in pairs.values()):
            raise self.keys["view"].error(f"`view` must lead to the first output, '{first}'")
        return next(iter(pairs), None)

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
        if not spec.dtype_attr and not any(not tensor.dtypes and not tensor.optional for tensor in spec.inputs):
            raise self.keys["args"].error(
                "an op needs a required tensor that has the dtype under test, or a DataType attribute that names it"
            )
        for attr in (attr for attr in spec.attrs if attr.name != spec.dtype_attr and not (attr.draw or attr.choices)):
            if attr.required and attr.kind in ("str", "ints", "floats") and "reference" in self.keys:
                raise self.keys["args"].error(f"'{attr.name}' has no default, so list its values under `draw`")
        if spec.elementwise and (spec.dtype_attr or spec.has_unknown_lengths):
            raise self.keys["elementwise"].error("an elementwise op has a data input, and its shape")
        if spec.elementwise and any([*(tensor.is_list for tensor in spec.inputs), *self.outputs.values()]):
            raise self.keys["elementwise"].error("an op on a Tensor[] cannot be elementwise")
        has_a_list = any(tensor.is_list and not tensor.optional for tensor in spec.inputs)
        if spec.shape_rules.memberwise and not (has_a_list and all(self.outputs.values())):
            raise self.keys["memberwise"].error("a memberwise op takes a Tensor[], and each of its outputs is one")
        rules = {tensor.name: tensor.shape for tensor in spec.inputs}
        rules |= {attr.name: attr.draw for attr in spec.attrs} | dict(spec.shape_rules.let)
        try:
            TopologicalSorter({name: rule.names for name, rule in rules.items() if rule}).prepare()
        except CycleError as error:
            cycle = error.args[1]
            node = self.lets.get(cycle[0]) or self.keys["inputs" if cycle[0] in self.input_names else "draw"]
            raise node.error(f"these depend on each other in a circle: {' -> '.join(cycle)}") from None
