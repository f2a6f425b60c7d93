"""Records what ONNX Runtime gives for each operator, for spec/nn/onnx.spec.ts.

Each file is one graph for one opset. Its weights also hold the input that was given, as "given",
and each output that came of it, as "=NAME". Needs onnx and onnxruntime. Run it from the
repository's root.
"""

import re

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

random = np.random.default_rng(0)


def reals(*shape: int) -> np.ndarray:
    return random.normal(size=shape).astype(np.float32)


# x is [2, 2, 3, 4]. Entrywise operators take m, a [2, 3] corner of it, and p, which is positive.
GIVEN = 2 * reals(2, 2, 3, 4)
WEIGHTS = {
    "w": reals(2, 2, 2, 3),
    "g": reals(2, 1, 2, 2),
    "line": reals(1, 2, 2),
    "a": reals(3, 2),
    "b": reals(2),
    "c": reals(3),
    "var": np.abs(reals(2)),
}

# A line is NAME = NODE, or a node alone. [1, 2] stands for whole numbers, and {1.5} for reals.
UNARY = "Abs Ceil Cos Erf Exp Floor Neg Reciprocal Sign Sin Relu LeakyRelu Tanh Elu Selu"
UNARY += " HardSigmoid Sigmoid Softplus Softsign Identity Dropout Shape Size IsNaN Transpose"
REDUCTIONS = "L1 L2 LogSumExp Max Mean Min Prod Sum SumSquare"
CASES = {
    9: [
        "corner = Slice<starts=[0,1,1,-3],ends=[2,2,2,99]>(x)",
        "m = Squeeze<axes=[1,2]>(corner)",
        "p = Abs(m)",
        *(f"{name}(m)" for name in UNARY.split()),
        *(f"{name}(m, c)" for name in "Add Sub Mul Div Max Min PRelu Less".split()),
        *(f"Reduce{name}<axes=[0,2],keepdims=0>(x)" for name in REDUCTIONS.split()),
        *"""Log(p); Sqrt(p); Pow(p, c); Sum(m, c, p); LeakyRelu<alpha=0.3>(m); Elu<alpha=0.3>(m)
        yes = Greater(m, c); no = Not(yes); And(yes, no); Or(yes, no); Xor(yes, yes)
        Where(yes, m, c); whole = Cast<to=7>(m); Div(whole, [2]); Equal(whole, [0]); Cast<to=9>(m)
        Clip<min=-1.0,max=0.5>(m); ReduceMean(x); best = ArgMax<axis=1,keepdims=0>(m); ArgMin(m)
        cube = Reshape(m, [0,-1,1]); Softmax<axis=0>(cube); LogSoftmax(m); Flatten<axis=2>(cube)
        Unsqueeze<axes=[0,3]>(m); Squeeze(cube); Concat<axis=1>(m, p); Tile(m, [1,2])
        Expand(m, [2,1,1]); Gather<axis=1>(m, [2,0]); Gather(a, best); OneHot(best, [3], {-1,2})
        ConstantOfShape<value=float[1]{3}>([2]); Pad<pads=[0,1,1,0],value=2.0>(m)
        Pad<pads=[0,2,0,1],mode="reflect">(m); left, right = Split<axis=1,split=[1,2]>(m)
        Gemm(m, a, b); Gemm<transA=1,transB=1,alpha=0.5,beta=2.0>(a, m, b); MatMul(m, a)
        MatMul(m, c); MatMul(b, m); turned = Transpose<perm=[0,2,1]>(cube); MatMul(turned, cube)
        Conv(x, w, b); Conv<strides=[2,3],pads=[1,0,0,2]>(x, w)
        Conv<group=2,dilations=[2,2]>(x, g, b); Conv<auto_pad="SAME_LOWER",strides=[2,2]>(x, w)
        Conv<auto_pad="SAME_UPPER",strides=[2,2]>(x, w); row = Reshape(m, [1,2,3]); Conv(row, line)
        MaxPool<kernel_shape=[2,3],strides=[2,2],pads=[1,1,0,0]>(x)
        AveragePool<kernel_shape=[2,3],strides=[2,2],pads=[1,1,0,0]>(x)
        AveragePool<kernel_shape=[2,3],strides=[2,2],pads=[1,1,0,0],count_include_pad=1>(x)
        GlobalAveragePool(x); GlobalMaxPool(x); BatchNormalization(row, b, var, b, var)
        InstanceNormalization<epsilon=0.1>(row, b, var)""".replace("\n", ";").split(";"),
    ],
    11: """corner = Slice(x, [1,1,-1], [2,2,-4], [1,2,-1], [1,1,-1]); m = Reshape(corner, [2,3])
        Slice(m, [9], [-9], [1], [-2]); Clip(m, {-1}, {0.5}); Clip(m, "", {0.5}); Round(m)
        Round({0.5,1.5,-2.5}); Mod<fmod=1>(m, c); Mod([-7,7], [3,-3]); Range({5}, {0}, {-2})
        Pad(m, [0,-1,1,0], {2}); Pad<mode="edge">(m, [1,0,0,2]); Gemm(m, a)
        best = ArgMax<axis=-1>(m); GatherElements<axis=1>(m, best); Gather<axis=-1>(m, [-1])
        OneHot<axis=0>([-1,0,7], [3], {0,1}); Unsqueeze<axes=[-1]>(m); Softmax<axis=-2>(m)
        MaxPool<kernel_shape=[2,3],strides=[2,2],ceil_mode=1>(x)
        MaxPool<kernel_shape=[2,2],dilations=[2,2]>(x)
        AveragePool<kernel_shape=[2,3],strides=[2,2],ceil_mode=1>(x)
        long = Reshape(x, [1,1,48]); short = Slice(long, [0], [12], [2])
        MaxPool<auto_pad="SAME_UPPER",kernel_shape=[1],strides=[3]>(short)
        MaxPool<auto_pad="SAME_LOWER",kernel_shape=[2],strides=[6]>(short)
        MaxPool<auto_pad="SAME_UPPER",kernel_shape=[2],dilations=[2]>(short)
        AveragePool<auto_pad="SAME_UPPER",kernel_shape=[2],strides=[6],count_include_pad=1>(short)
        pair = Reshape(b, [1,1,2]); Conv<auto_pad="SAME_UPPER",strides=[6]>(short, pair)
        Conv<auto_pad="SAME_LOWER",strides=[12]>(short, pair)
        Pad<mode="reflect">(short, [0,0,-9,0,0,2]); Pad<mode="edge">(short, [0,0,2,0,0,-9])
        no = Equal([1], [2])
        If<then_branch=t()=>(float[] u){u=Neg(m)},else_branch=e()=>(float[] v){v=Abs(m)}>(no)""",
    13: """corner = Slice(x, [1,1,1], [2,2,4], [1,2,3]); m = Squeeze(corner, [1,2])
        Softmax<axis=0>(corner); LogSoftmax(corner); Unsqueeze(m, [-1,0]); ReduceSum(x, [1,3])
        ReduceSum<noop_with_empty_axes=1>(m); left, right = Split<axis=1>(m, [2,1])
        GreaterOrEqual(m, c); LessOrEqual(m, m); Pow(m, [3]); Dropout(m, {0.5})
        Celu<alpha=2.0>(m); flat = Sign(m); ArgMax<axis=1,select_last_index=1>(flat)
        Constant<value_ints=[1,2]>(); Constant<value_float=1.5>()""",
    20: """corner = Slice(x, [1,1,1], [2,2,4], [1,2,3]); m = Squeeze(corner); HardSwish(m); Mish(m)
        Gelu(m); Gelu<approximate="tanh">(m); Shape<start=1,end=-1>(x); CastLike(m, [1])
        LayerNormalization(m, c, c); LayerNormalization<axis=0,epsilon=0.1>(m, m)
        ReduceMean<keepdims=0>(x, [-1,0]); ReduceMax(x); Pad<mode="wrap">(m, [2,1], "", [-1])
        left, right = Split<axis=1,num_outputs=2>(m)
        Pad<mode="wrap">(m, [0,-1,0,2]); Pad<mode="wrap">(m, [1,2,0,-1])
        AveragePool<kernel_shape=[2,2],dilations=[2,2]>(x)""",
}


def record(opset: int, cases: str | list[str]) -> None:
    weights, nodes, names = dict(WEIGHTS), [], []

    def constant(match: re.Match[str]) -> str:
        name = f"k{len(weights)}"
        values = np.array(match[0][1:-1].split(","), np.int64 if match[0][0] == "[" else np.float32)
        is_scalar = match[0][0] == "{" and values.size == 1
        weights[name] = values.reshape(()) if is_scalar else values
        return name

    for case in re.split("[;\n]", cases) if isinstance(cases, str) else cases:
        outputs, _, node = case.strip().rpartition(" = ")
        operator, _, inputs = node.rpartition("(")
        outputs = outputs or f"y{len(nodes)}"
        inputs = re.sub(r"\[.*?\]|\{.*?\}", constant, inputs)
        nodes.append(f"{outputs} = {operator}({inputs}")
        names += outputs.split(", ")
    head = f'<ir_version: 9, opset_import: ["": {opset}]> cases (float[2,2,3,4] x) => ()'
    model = onnx.parser.parse_model(head + "{" + "\n".join(nodes) + "}")
    model.graph.initializer.extend(numpy_helper.from_array(w, name) for name, w in weights.items())
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    results = session.run(names, {"x": GIVEN})
    recorded = {"given": GIVEN} | {f"={n}": y for n, y in zip(names, results, strict=True)}
    model.graph.initializer.extend(numpy_helper.from_array(y, name) for name, y in recorded.items())
    onnx.save(model, f"spec/fixtures/onnx/opset-{opset}.onnx")


for version, listed in CASES.items():
    record(version, listed)
