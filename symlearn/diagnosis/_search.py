"""``diagnose``: run the tests, choose the first fault, and write the report."""

from importlib import import_module
from typing import Any

from torch import nn
from tqdm import tqdm

from ..groups._experiment import Experiment, measuring
from ..groups._inputs import Action, act
from ..groups._laws import Kind
from ..groups._typed import input_type
from ._causes import CAUSES, SUMS, describe
from ._exact import FAINT, OUTPUT_SIDE, Examination, Fault
from ._interpolated import RotationTest
from ._report import Report, Row
from ._state import borrowed, modules_of, own_attributes, perturb
from ._tracing import Trace, Tracer


def diagnose(
    model: nn.Module, x: Any, group: Any, on_input: Action = act, on_output: Action = act
) -> Report:
    """Find how each layer's output transforms, and name the first layer that breaks equivariance.

    The model runs in the mode that it is in, on ``x``, on a second input like it, and on their
    transformed copies. It is measured with its own weights first. Weights that are still at their
    initial values, such as a bias of zeros, are then perturbed as training would perturb them.
    Afterwards the model is exactly as it was.

    Args:
        model: Any module. No types need be declared.
        x: An input of the size that the model is used at: images, regular fields, a
            ``GeometricTensor``, volumes, ``Points`` or ``Vectors``, or ``Arguments`` for several.
        group: A group such as ``dihedral(4)``, ``euclidean()`` or ``octahedral()``, a gspace, or
            the elements of a subgroup.
        on_input: How an element transforms the input, as for :func:`equivariance_error`.
        on_output: How it transforms the output. By default an output without pixels or points
            must be invariant, and any other may follow any fixed law.

    Returns:
        A report, which prints as a table, and in a notebook also shows the error by layer and the
        difference at the first fault.

    Examples:
        >>> import torch
        >>> from symlearn.groups import dihedral
        >>> model = nn.Sequential(nn.ReLU(), nn.MaxPool2d(2))
        >>> diagnose(model, torch.randn(1, 3, 8, 8), dihedral(4)).ok
        True
        >>> diagnose(model, torch.randn(1, 3, 9, 9), dihedral(4)).first_fault
        '1'
    """
    if not isinstance(model, nn.Module):
        raise TypeError(
            f"a {type(model).__name__} has no layers to look into: pass an nn.Module, or check a "
            "function with symlearn.assert_equivariant"
        )
    if any(map(nn.parameter.is_lazy, [*model.parameters(), *model.buffers()])):
        raise ValueError("the model has lazy layers that are not built yet: call model(x) first")
    modules = modules_of(model)
    progress = tqdm(desc="diagnose", unit=" passes", delay=2, leave=False)
    with progress, measuring(x, group), borrowed(modules.values()):
        tracer = Tracer(modules, progress.update)
        given = _typed_if_needed(x, input_type(model, x), tracer)
        with own_attributes(modules.values()):  # it runs the model, which may update statistics
            experiment = Experiment(model, given, group, on_input, on_output)
        return _search(experiment, tracer)


def _typed_if_needed(x: Any, declared: Any, tracer: Tracer) -> Any:
    """Wrap a plain tensor in the first layer's type, if the model then gets further with it."""

    def progress(given: Any) -> tuple[bool, int]:
        trace = Trace(lambda step, values: None)
        tracer.run(given, trace)
        return trace.error is None, trace.operations + len(trace.running)

    library = declared and import_module(type(declared).__module__.partition(".")[0] + ".nn")
    return max([x, library.GeometricTensor(x, declared)], key=progress) if declared else x


def _search(experiment: Experiment, tracer: Tracer) -> Report:
    """Measure the model as it is. If it fails, the later tests can only find an earlier fault."""
    own = Examination(experiment, tracer)
    if own.fault is None and (overlooked := _overlooked_elements(experiment, tracer)):
        experiment.space.generators += overlooked[:1]
        own = Examination(experiment, tracer)
    fault, doubt = own.explained(own.fault), own.doubt()
    if fault and not any(parent.parents for parent in fault.step.parents):
        return _report(own, fault, doubt)  # it is in the first layer, and none can be earlier

    is_perturbed = _perturb_fresh_weights(own)
    trained = Examination(experiment, tracer, fault and fault.step.key) if is_perturbed else own
    # Perturbed weights that leave zeros or NaN prove nothing, either way.
    is_void = trained.fault and trained.fault.cause in (CAUSES["not finite"], CAUSES["zeros"])
    if not is_void and own.earliest(fault, trained.fault) is not fault:
        fault = trained.explained(trained.fault, remark=CAUSES["hidden"])
    elif reason := trained.fault.cause if trained.fault else trained.doubt():
        doubt = doubt or f"With its fresh weights perturbed, the model proves nothing. {reason}"

    # Where the values have faded, the next bias drowns them, and its own law cannot be seen.
    has_faded = experiment.space.axes and any(0 < e.size < FAINT for e in own.steps.values())
    if has_faded and (fault or doubt):
        louder = Examination(experiment, tracer, fault and fault.step.key, amplify=True)
        earliest = own.earliest(fault, *louder.breaks.values())
        fault = fault if earliest is fault else louder.explained(earliest)

    g = _interpolating_element(experiment)
    if g is None:
        return _report(own, fault, doubt)
    rotation = RotationTest(trained, g, fault and fault.step.key)
    fault = own.earliest(fault, rotation.fault)
    return _report(own, fault, doubt if fault or doubt else _doubt_after(rotation), rotation)


def _perturb_fresh_weights(own: Examination) -> bool:
    """Perturb each in proportion to its module's signal, and return whether there were any."""
    signals = {
        name: max(own.steps[step.key].size * own.steps[step.key].signal for step in steps)
        for name, steps in own.trace.outputs.items()
    }
    sums = [op for step in own.trace.steps.values() for op in step.operations if op.name in SUMS]
    biases = {operand.parameter for operation in sums for operand in operation.operands}
    return perturb(own.tracer.modules, signals, biases)


def _overlooked_elements(experiment: Experiment, tracer: Tracer) -> list[Any]:
    """The other exact elements that the model fails on ``x``, as one with branches may."""
    space = experiment.space
    others = [g for g in space.elements if g not in (*space.generators, *space.interpolating)]
    with own_attributes(tracer.modules.values()):
        outputs = experiment.measure(others, experiment.inputs[:1], side=OUTPUT_SIDE).values()
    return [g for g in others if not all(output.holds(g) for output in outputs)]


def _interpolating_element(experiment: Experiment) -> Any:
    """One element that gives the whole group together with the exact ones, if any is needed."""
    g: Any = next(iter(experiment.space.interpolating), None)
    order = g and next(k for k in range(1, 2 * g.n + 1) if (g**k).index == 0)
    return g ** (order // 2) if g and order % 2 == 1 else g  # a larger angle shows more


def _doubt_after(rotation: RotationTest) -> str | None:
    """What the layers could not show of the rotation must hold end to end."""
    experiment = rotation.exact.experiment
    if step := next(filter(rotation.hides_filters, rotation.exact.trace.steps.values()), None):
        module = repr(step.owner) if step.owner else "the model's own forward"
        return CAUSES["hidden filters"].format(element=describe(rotation.g), module=module)
    outputs_judged = all(
        end.key in (rotation.wanted if experiment.is_declared else rotation.matrices)
        and end.key in rotation.errors
        for end in rotation.exact.trace.results.values()
    )
    if rotation.is_complete and (experiment.space.generators or outputs_judged):
        return None
    outputs = experiment.measure_smoothed([rotation.g]).values()
    error = max(
        (output.error for output in outputs if output.error > output.tolerance), default=None
    )
    return CAUSES["unjudged"].format(element=describe(rotation.g), error=error) if error else None


def _report(
    own: Examination, fault: Fault | None, doubt: str | None, rotation: Any = None
) -> Report:
    """The report on the model as it is, with the first fault of all the tests."""
    rows = _rows(own, fault, rotation)
    laws = [f"the output{path} transforms {e.kind}" for path, e in own.outputs.items()]
    laws = laws if own.space.generators else [f"the output transforms {rows[-1].transforms}"]
    failing = fault.elements if fault else ()
    return Report(
        reading=f"The input was read as {own.space.reading}, and {', '.join(laws)}.",
        first_fault=fault and fault.module,
        cause=f"{fault.cause} {own.space.hint}".strip() if fault else doubt,
        failed=list(dict.fromkeys(describe(g).split()[0] for g in failing)),
        rows=rows,
        exact=list(dict.fromkeys(map(describe, own.space.generators))),
        interpolated=rotation and describe(rotation.g),
        compared=fault and fault.compared,
    )


def _rows(own: Examination, fault: Fault | None, rotation: Any) -> list[Row]:
    """A row for each module that ran, in the order in which they finished."""
    evidence = {**own.steps, **(fault.evidence if fault else {})}
    rows, errors = [], rotation.errors if rotation else {}
    for name, steps in own.trace.outputs.items():
        tensors = {step.key: evidence[step.key] for step in steps}
        kinds = [evidence[s.key].kind if evidence[s.key].laws else rotation.kind(s) for s in steps]
        is_lawless = Kind.NONE in kinds or (rotation and rotation.broken & tensors.keys())
        relative = [min(e.error, 10) / max(e.signal, 0.01) for e in tensors.values() if e.laws]
        row = Row(
            name=name,
            layer=type(own.tracer.modules[name]).__name__,
            shape=tuple(steps[0].shape),
            transforms=Kind.NONE.value if is_lawless else ", ".join(dict.fromkeys(kinds)),
            error=max(relative, default=None),
            interpolated_error=max((errors[key] for key in tensors if key in errors), default=None),
            ok=not is_lawless and not (fault and fault.module == name),
        )
        rows.append(row)
    return rows
