from torch import nn

SIZES = {"batch_size": 8, "input_size": 1024, "layer_sizes": [1024, 1024], "output_size": 512}
CALLS = [([32, [32, 32], 16], [(4, 32)]), ([7, [300, 9, 4], 5], [(3, 7)])]


class RightTiledLayers(nn.Module):
    """Each layer starts from its bias and adds tiles of 256 inputs."""

    def __init__(self, input_size, layer_sizes, output_size):
        super().__init__()
        widths = [input_size, *layer_sizes, output_size]
        self.layers = nn.ModuleList(nn.Linear(widths[i], widths[i + 1]) for i in range(len(widths) - 1))

    def weights(self):
        return [layer.weight.T for layer in self.layers]

    def forward(self, x):
        for index, (layer, weight) in enumerate(zip(self.layers, self.weights(), strict=True)):
            tiles = zip((x.clamp(min=0) if index else x).split(256, -1), weight.split(256), strict=True)
            x = sum((left @ right for left, right in tiles), layer.bias)
        return x


class WrongReluOnLoad(RightTiledLayers):
    """Applies the ReLU as each layer loads its input, the first one too."""

    def forward(self, x):
        return super().forward(x.clamp(min=0))


class WrongPackedOnce(RightTiledLayers):
    """Packs the weights when it is built, and so ignores any that are loaded or trained."""

    def __init__(self, input_size, layer_sizes, output_size):
        super().__init__(input_size, layer_sizes, output_size)
        self.packed = [weight.detach().clone() for weight in super().weights()]

    def weights(self):
        return self.packed
