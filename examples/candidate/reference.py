import torch


class Model(torch.nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.norm = torch.nn.LayerNorm(features)
        self.linear = torch.nn.Linear(features, classes)

    def forward(self, x):
        return torch.softmax(self.linear(self.norm(x)), dim=-1)


def get_inputs():
    return [torch.randn(16, 200)]


def get_init_inputs():
    return [200, 50]
