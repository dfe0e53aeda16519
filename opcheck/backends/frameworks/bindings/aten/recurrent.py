"""Recurrent layers."""

from typing import Any

from opcheck.backends.frameworks.bindings.recurrent_layout import check_direction, parameters


def recurrent_layer(
    torch: Any,
    cell: str,
    x: Any,
    weight_ih: Any,
    weight_hh: Any,
    bias: Any,
    lengths: Any,
    initial: Any,
    direction: str,
    batch_first: bool,
) -> Any:
    check_direction(direction, lengths is not None)
    x = x.transpose(0, 1) if batch_first else x
    x = x.flip(0) if direction == "reverse" else x
    (steps, batch, _), (directions, _, hidden) = x.shape, weight_hh.shape
    zeros = x.new_zeros(directions, batch, hidden)
    states = [zeros if one is None else one.transpose(0, 1) if batch_first else one for one in initial]
    flat = [one for each in parameters(cell, torch.cat, weight_ih, weight_hh, bias) for one in each]
    settings = flat, bias is not None, 1, 0.0, torch.is_grad_enabled(), direction == "bidirectional"
    kernel = getattr(torch.ops.aten, cell)
    if lengths is None:
        out, *states = kernel.input(x, states if cell == "lstm" else states[0], *settings, False)
    else:
        packed = torch.nn.utils.rnn.pack_padded_sequence(x, lengths.cpu(), enforce_sorted=False)
        states = [one[:, packed.sorted_indices] for one in states]
        data, *states = kernel.data(packed.data, packed.batch_sizes, states if cell == "lstm" else states[0], *settings)
        out = torch.nn.utils.rnn.pad_packed_sequence(packed._replace(data=data), total_length=steps)[0]
        states = [one[:, packed.unsorted_indices] for one in states]
    out = (out.flip(0) if direction == "reverse" else out).unflatten(2, (directions, hidden))
    return (
        (out.transpose(0, 1), *(one.transpose(0, 1) for one in states))
        if batch_first
        else (out.transpose(1, 2), *states)
    )
