"""The keys of one spec, and the names that each kind of expression in it may use."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace

from opcheck.core.errors import unknown
from opcheck.spec.expression import Expression, Helper
from opcheck.spec.fields import (
    read_expression,
    read_function_rule,
)
from opcheck.spec.records import Function
from opcheck.spec.shape_functions import DRAW_FUNCTIONS, SHAPE_FUNCTIONS
from opcheck.spec.signature import parse_args, parse_outputs
from opcheck.spec.value_functions import FORMAT_FUNCTIONS, FORMAT_NAMES, VALUE_FUNCTIONS
from opcheck.spec.yaml_nodes import Node

_FUNCTION_NAME = re.compile(r"[^\W\d][\w-]*(\.[^\W\d]\w*)+")

FindFunction = Callable[[Node], Function]


class Entry:
    def __init__(self, keys: dict[str, Node], find_function: FindFunction) -> None:
        self.keys, self.find_function = keys, find_function
        self.inputs, self.attrs = keys["args"].parsed(parse_args)
        self.outputs = keys["output"].parsed(parse_outputs)
        self.input_names = [tensor.name for tensor in self.inputs]
        self.arguments = [*self.input_names, *(attr.name for attr in self.attrs)]
        self.lets = keys["let"].mapping() if "let" in keys else {}
        for name, node in self.lets.items():
            if name in self.arguments:
                raise node.error(f"'{name}' is an argument already")
        for name in set(self.outputs) & set(self.arguments):
            raise keys["output"].error(f"'{name}' is an argument already")
        self.helpers = self._helpers()

    def items(self, key: str) -> list[Node]:
        return self.keys[key].items() if key in self.keys else []

    def listed(self, key: str, what: str, valid: Collection[str]) -> set[str]:
        """Names given as a list or, as Paddle writes them, with commas between."""
        names = set()
        for node in self.items(key):
            for word in node.text().split(","):
                if word.strip() not in valid:
                    raise node.error(unknown(what, word.strip(), valid))
                names.add(word.strip())
        return names

    def of_shapes(self, node: Node) -> Expression:
        functions = [*SHAPE_FUNCTIONS, *(helper.name for helper in self.helpers)]
        return self._with_helpers(read_expression(node, [*self.arguments, *self.lets], functions))

    def of_values(self, node: Node, more_names: Collection[str] = ()) -> Expression:
        names = [*self.arguments, *self.lets, *self.outputs, *FORMAT_NAMES, *more_names]
        if not node.is_sequence and _FUNCTION_NAME.fullmatch(node.text()):
            return read_function_rule(node, self.find_function(node), names, self.arguments)
        rule = read_expression(node, names, [*VALUE_FUNCTIONS, *FORMAT_FUNCTIONS, *(h.name for h in self.helpers)])
        return self._with_helpers(rule)

    def function_rule(self, node: Node, more_names: Collection[str] = ()) -> Expression:
        names = [*self.arguments, *self.lets, *more_names]
        return read_function_rule(node, self.find_function(node), names, self.arguments)

    def drawn(self, node: Node, names: Collection[str] | None = None) -> Expression:
        functions = [*SHAPE_FUNCTIONS, *DRAW_FUNCTIONS, *(helper.name for helper in self.helpers)]
        return self._with_helpers(read_expression(node, names, functions))

    def _with_helpers(self, rule: Expression) -> Expression:
        return replace(rule, helpers=tuple(helper for helper in self.helpers if helper.name in rule.functions))

    def _helpers(self) -> list[Helper]:
        helpers = []
        for node in self.items("functions"):
            function = self.find_function(node)
            if function.name in (*VALUE_FUNCTIONS, *FORMAT_FUNCTIONS):
                raise node.error(f"'{function.name}' is a function of the spec language already")
            helpers.append(Helper(function.path, function.name))
        return helpers
