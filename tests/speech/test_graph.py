import numpy as np
import onnxruntime
import pytest

from speech.graph import Graph, balance

RANDOM = np.random.default_rng(0)
WEIGHT, BIAS = RANDOM.standard_normal((64, 256), np.float32), RANDOM.standard_normal(64, np.float32)


@pytest.fixture
def run(tmp_path):
    def run(build, x):
        with (tmp_path / "graph.weights").open("wb") as weights:
            graph = Graph(weights)
            graph.save(tmp_path / "graph.onnx", {"x": ["frames", 256]}, [build(graph)])
        return onnxruntime.InferenceSession(tmp_path / "graph.onnx").run(None, {"x": x.astype(np.float32)})[0]

    return run


def worst_error(found, exact):
    return (np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact - BIAS, axis=1)).max()


@pytest.mark.parametrize("weight", [np.ones_like(WEIGHT), -np.ones_like(WEIGHT), np.abs(WEIGHT), WEIGHT])
def test_the_largest_products_do_not_saturate(run, weight):
    x = np.ones((3, 256))
    assert worst_error(run(lambda graph: graph.linear("x", weight, BIAS), x), x @ weight.T + BIAS) < 0.02


def test_one_huge_frame_does_not_drown_the_others(run):
    x = RANDOM.standard_normal((20, 256))
    x[7] *= 100
    exact = x / (1 + np.exp(-x)) @ WEIGHT.T + BIAS
    assert worst_error(run(lambda graph: graph.silu_linear("x", WEIGHT, BIAS), x), exact) < 0.03


def test_one_huge_channel_does_not_drown_the_others(run):
    gain, shift = np.ones(256, np.float32), np.zeros(256, np.float32)
    shift[5] = 300
    typical, x = (RANDOM.standard_normal((200, 256), np.float32) for _ in range(2))
    (even_gain, even_shift), (layer,) = balance((gain, shift), [(WEIGHT, BIAS)], typical + shift)
    exact = (x + shift) @ WEIGHT.T + BIAS
    balanced = run(lambda graph: graph.linear("x", *layer), x * even_gain + even_shift)
    plain = run(lambda graph: graph.linear("x", WEIGHT, BIAS), x + shift)
    assert np.std(balanced - exact) < 0.02 * exact.std(0).mean() < np.std(plain - exact) / 10
