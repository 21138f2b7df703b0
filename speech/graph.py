"""Writes an ONNX graph whose large products run in int8, with as little rounding error as that allows."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
Layer = tuple[Array, Array]  # a weight [outputs, inputs] and a bias
CONTRIB = {"DynamicQuantizeMatMul", "QuickGelu"}
PAGE = 1 << 16
SILU_DIP = np.array([0.3], np.float32)  # SiLU never goes this far below zero


class Graph:
    """Collects nodes. Weights go to their file at once, so that building never holds the model in memory."""

    def __init__(self, weights: BinaryIO) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(np.asarray(each)) for each in inputs]
        name = f"{kind}_{len(self.nodes)}"
        domain = "com.microsoft" if kind in CONTRIB else None
        self.nodes.append(helper.make_node(kind, names, [name], name, domain=domain, **attributes))
        return name

    def constant(self, value: Array) -> str:
        tensor = numpy_helper.from_array(value, f"constant_{len(self.constants)}")
        if value.nbytes >= PAGE:
            offset = self.weights.seek(-self.weights.tell() % PAGE, 1)
            self.weights.write(tensor.raw_data)
            place = {"location": Path(self.weights.name).name, "offset": offset, "length": value.nbytes}
            tensor = TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type)
            tensor.data_location = TensorProto.EXTERNAL
            for key, entry in place.items():
                tensor.external_data.add(key=key, value=str(entry))
        self.constants.append(tensor)
        return tensor.name

    def save(self, path: Path, inputs: dict[str, list[str | int]], outputs: list[str]) -> None:
        graph = helper.make_graph(
            self.nodes,
            path.stem,
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)

    def linear(self, x: str, weight: Array, bias: Array | str = "") -> str:
        # AVX2 adds two neighbouring products in 16 bits, so two neighbouring weights must share the range.
        reach = np.maximum(np.abs(weight).max(1), np.abs(weight[:, ::2] + weight[:, 1::2]).max(1))
        scale = np.maximum(reach, 1e-12) / 127
        quantised = np.rint(weight / scale[:, None]).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, quantised.T, scale, "", bias)

    def exact_linear(self, x: str, weight: Array, bias: Array) -> str:
        return self.op("Gemm", x, weight, bias, transB=1)

    def silu_linear(self, x: str, weight: Array, bias: Array) -> str:
        """Each frame is rounded on a scale of its own, since a few are far larger than the rest."""
        x = self.op("QuickGelu", x, alpha=1.0)
        size = self.op("Add", self.op("ReduceMax", x, axes=[1]), SILU_DIP)
        return self.op("Add", self.op("Mul", self.linear(self.op("Div", x, size), weight), size), bias)


def balance(norm: Layer, layers: list[Layer], typical: Array) -> tuple[Layer, list[Layer]]:
    """The same arithmetic, with each of the norm's channels centred and its size shared with the weights.

    Left alone, a few large channels take up the whole 8-bit range. `typical` holds outputs of the norm.
    """
    weights = np.concatenate([weight / weight.std() for weight, _ in layers])
    centre = typical.mean(0)
    step = np.sqrt((typical.std(0) + 1e-4) / (np.sqrt(np.mean(weights**2, 0)) + 1e-6))
    gain, shift = norm
    balanced = [(weight * step, bias + weight @ centre) for weight, bias in layers]
    return (gain / step, (shift - centre) / step), balanced
