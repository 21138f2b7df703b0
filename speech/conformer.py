"""Assembles Parakeet's FastConformer as an int8 ONNX graph, straight from its safetensors weights."""

import json
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np
import onnxruntime
from safetensors import safe_open
from tqdm import tqdm

from speech.chunking import LONGEST
from speech.graph import Array, Graph, Layer, balance

# The largest arrays are worked through in parts, which saves memory, and a quarter of attention's products.
PARTS = 4
END = np.iinfo(np.int64).max


def build_graph(source: Path, out: Path) -> None:
    """Writes `out` and, beside it, its weights. Features [time, bands] in, log-probabilities out."""
    typical = measure_norms(source, out)
    with out.with_suffix(".weights").open("wb") as weights:
        graph = Conformer(source, weights, typical)
        graph.save(out, graph.inputs, [graph.assemble("Preparing the recogniser")])


def measure_norms(source: Path, scratch: Path) -> dict[str, Array]:
    """The norms' outputs for noise, which shows the channels that run large just as well as speech does."""
    with scratch.with_suffix(".weights").open("wb") as weights:
        graph = Conformer(source, weights, typical={})
        graph.assemble("Measuring the recogniser")
        graph.save(scratch, graph.inputs, list(graph.norms.values()))
    patches = np.random.default_rng(0).standard_normal((250, graph.config["num_mel_bins"] // 8), np.float32)
    session = onnxruntime.InferenceSession(scratch, providers=["CPUExecutionProvider"])
    outputs = session.run(None, {"features": patches.repeat(8, 0).repeat(8, 1)})
    return dict(zip(graph.norms, outputs, strict=True))


class Conformer(Graph):
    def __init__(self, source: Path, weights: BinaryIO, typical: dict[str, Array]) -> None:
        super().__init__(weights)
        self.source, self.typical = source / "model.safetensors", typical
        self.config = json.loads((source / "config.json").read_text())["encoder_config"]
        self.width, self.heads = self.config["hidden_size"], self.config["num_attention_heads"]
        self.inputs: dict[str, list[str | int]] = {"features": ["time", self.config["num_mel_bins"]]}
        self.norms: dict[str, str] = {}  # the output of each norm that feeds an int8 product

    def tensor(self, name: str) -> Array:
        with safe_open(self.source, "np") as tensors:
            return tensors.get_tensor(name)

    def layer(self, name: str, factor: float = 1.0) -> Layer:
        """A linear layer's or a 1x1 convolution's weight and bias, with a constant factor folded in."""
        weight = self.tensor(f"{name}.weight")
        return weight.reshape(len(weight), -1) * factor, self.tensor(f"{name}.bias") * factor

    def norm(self, name: str) -> Layer:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def norm_linears(self, x: str, name: str, *layers: Layer) -> list[str]:
        norm, linears = self.norm(name), list(layers)
        if self.typical:
            norm, linears = balance(norm, linears, self.typical[name])
        x = self.norms[name] = self.op("LayerNormalization", x, *norm)
        return [self.linear(x, *layer) for layer in linears]

    def assemble(self, task: str) -> str:
        x = self.subsample("features")
        heard = self.op("Shape", x, end=1)
        # No part may be empty, even for a click.
        frames = self.op("Max", heard, [PARTS])
        x = self.op("Pad", x, self.op("Concat", [0, 0], self.op("Sub", frames, heard), [0], axis=0))
        self.edges = [self.op("Div", self.op("Mul", frames, [part]), [PARTS]) for part in range(PARTS + 1)]
        for index in tqdm(range(self.config["num_hidden_layers"]), task, unit="layer"):
            at = f"encoder.layers.{index}"
            for module, norm, name in (
                (self.feed_forward, "norm_feed_forward1", "feed_forward1"),
                (self.attend, "norm_self_att", "self_attn"),
                (self.convolve, "norm_conv", "conv"),
                (self.feed_forward, "norm_feed_forward2", "feed_forward2"),
            ):
                x = self.op("Add", x, module(x, f"{at}.{norm}", f"{at}.{name}"))
            x = self.op("LayerNormalization", x, *self.norm(f"{at}.norm_out"))
        x = self.op("Slice", x, [0], heard, [0])
        return self.op("LogSoftmax", self.exact_linear(x, *self.layer("ctc_head")))

    def subsample(self, x: str) -> str:
        def convolve(x: str, index: int, channels: Array | slice = np.s_[:]) -> str:
            weight, bias = (
                self.tensor(f"{at}.layers.{index}.{part}")[channels] for part in ("weight", "bias")
            )
            size = weight.shape[-1]
            stride = self.config["subsampling_conv_stride"] if size > 1 else 1
            group = len(weight) if index and size > 1 else 1
            return self.op("Conv", x, weight, bias, strides=[stride] * 2, pads=[size // 2] * 4, group=group)

        at = "encoder.subsampling"
        x = self.op("Unsqueeze", x, [0, 1])
        groups = np.array_split(np.arange(self.config["subsampling_conv_channels"]), 2 * PARTS)
        parts = [convolve(self.op("Relu", convolve(x, 0, group)), 2, group) for group in groups]
        x = self.op("Relu", convolve(self.op("Concat", *parts, axis=1), 3))
        for stage in range(2, int(np.log2(self.config["subsampling_factor"]))):
            x = self.op("Relu", convolve(convolve(x, 3 * stage - 1), 3 * stage))
        weight, bias = self.layer(f"{at}.linear", self.width**0.5 if self.config["scale_input"] else 1.0)
        x = self.op("Reshape", self.op("Transpose", x, perm=[0, 2, 1, 3]), [-1, weight.shape[1]])
        return self.exact_linear(x, weight, bias)

    def feed_forward(self, x: str, norm: str, at: str) -> str:
        (x,) = self.norm_linears(x, norm, self.layer(f"{at}.linear1"))
        return self.silu_linear(x, *self.layer(f"{at}.linear2", 0.5))

    def convolve(self, x: str, norm: str, at: str) -> str:
        weight, bias = self.layer(f"{at}.pointwise_conv1")
        value, gate = self.norm_linears(x, norm, *zip(np.split(weight, 2), np.split(bias, 2), strict=True))
        x = self.op("Mul", value, self.op("Sigmoid", gate))

        gain = self.tensor(f"{at}.norm.weight") / np.sqrt(self.tensor(f"{at}.norm.running_var") + 1e-5)
        weight, bias = self.layer(f"{at}.depthwise_conv")
        bias = (bias - self.tensor(f"{at}.norm.running_mean")) * gain + self.tensor(f"{at}.norm.bias")
        pad = weight.shape[1] // 2
        # As a picture one pixel high, for which ONNX Runtime has a vectorised depthwise kernel.
        x = self.op("Transpose", self.op("Reshape", x, [1, 1, -1, self.width]), perm=[0, 3, 1, 2])
        kernel = (weight * gain[:, None])[:, None, None]
        x = self.op("Conv", x, kernel, bias, group=self.width, pads=[0, pad, 0, pad])
        x = self.op("Reshape", self.op("Transpose", x, perm=[0, 2, 3, 1]), [-1, self.width])
        return self.silu_linear(x, *self.layer(f"{at}.pointwise_conv2"))

    def attend(self, x: str, norm: str, at: str) -> str:
        scale = (self.width / self.heads) ** -0.5
        content_bias, position_bias = (self.tensor(f"{at}.bias_{name}") * scale for name in "uv")
        weight, bias = self.layer(f"{at}.q_proj", scale)
        layers = (weight, bias + content_bias.ravel()), self.layer(f"{at}.k_proj"), self.layer(f"{at}.v_proj")
        query, key, value = (
            self.op("Transpose", self.op("Reshape", projected, [0, self.heads, -1]), perm=[1, 0, 2])
            for projected in self.norm_linears(x, norm, *layers)
        )
        key = self.op("Transpose", key, perm=[0, 2, 1])
        distances = self.constant(self.distance_keys(at))
        parts = []
        for first, last in pairwise(self.edges):
            some = self.op("Slice", query, first, last, [1])
            by_content = self.op("MatMul", some, key)
            some = self.op("Add", some, (position_bias - content_bias)[:, None])
            scores = self.op("Add", by_content, self.score_distances(some, distances, first, last))
            parts.append(self.op("MatMul", self.op("Softmax", scores), value))
        x = self.op("Transpose", self.op("Concat", *parts, axis=1), perm=[1, 0, 2])
        return self.linear(self.op("Reshape", x, [-1, self.width]), *self.layer(f"{at}.o_proj"))

    def distance_keys(self, at: str) -> Array:
        """A key for each distance from LONGEST down, which can be worked out before there is any input."""
        distances = np.arange(LONGEST, -LONGEST, -1)[:, None]
        angles = distances / 10000 ** (np.arange(0, self.width, 2) / self.width)
        waves = np.stack([np.sin(angles), np.cos(angles)], -1).reshape(len(distances), -1).astype(np.float32)
        return (self.tensor(f"{at}.relative_k_proj.weight") @ waves.T).reshape(self.heads, -1, len(distances))

    def score_distances(self, query: str, keys: str, first: str, last: str) -> str:
        """Scores [head, i, j] for the distance i - j, where i runs from `first` to `last`."""
        rows, frames = self.op("Sub", last, first), self.edges[-1]
        since, reach = self.op("Sub", [LONGEST], last), self.op("Add", rows, frames)
        scores = self.op("MatMul", query, self.op("Slice", keys, since, self.op("Add", since, reach), [2]))
        # Rows read back one shorter than they were written: each then starts one distance further on.
        scores = self.op("Slice", self.op("Reshape", scores, [self.heads, -1]), rows, [END], [1])
        scores = self.op("Reshape", scores, self.op("Concat", [self.heads], rows, [-1], axis=0))
        return self.op("Slice", scores, [0], frames, [2])
