import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"seq_len": 32}
CALLS = [
    ([8, 16, 3], [(6, 2, 8), (3, 2, 16)]),
    ([5, 3, 2, False, True], [(4, 4, 5), (2, 4, 3)]),
]


class RightHoistedInputs(nn.Module):
    """Projects a layer's inputs for all steps at once, then loops over the steps."""

    def __init__(self, input_size, hidden_size, num_layers=3, bias=True, batch_first=False):
        super().__init__()
        self.gru = nn.GRU(input_size, hidden_size, num_layers, bias)
        self.time = 1 if batch_first else 0

    def new_gate(self, reset, state, weight, bias):
        return reset * F.linear(state, weight, bias)

    def forward(self, x, h0):
        if x.dim() != 3:
            raise ValueError("expected a batch of sequences")
        size = self.gru.hidden_size
        for state, (w_input, w_state, *biases) in zip(h0, self.gru.all_weights, strict=True):
            b_input, b_state = biases or x.new_zeros(2, 3 * size)
            states = []
            for step in F.linear(x, w_input, b_input).unbind(self.time):
                gates = step[:, : 2 * size] + F.linear(state, w_state[: 2 * size], b_state[: 2 * size])
                reset, update = gates.sigmoid().chunk(2, 1)
                new = torch.tanh(
                    step[:, 2 * size :] + self.new_gate(reset, state, w_state[2 * size :], b_state[2 * size :])
                )
                state = (1 - update) * new + update * state
                states.append(state)
            x = torch.stack(states, self.time)
        return x


class WrongMergedBias(RightHoistedInputs):
    """Merges the two biases, as is right for an LSTM. It is wrong at the example too."""

    def new_gate(self, reset, state, weight, bias):
        return reset * F.linear(state, weight) + bias
