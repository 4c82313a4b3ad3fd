"""AALpy's automata and systems under learning. AALpy is imported only to make one."""

from typing import Any

from ._errors import InputError

_KINDS = {"Dfa": "dfa", "MooreMachine": "moore", "MealyMachine": "mealy"}


def _class_names(value: object) -> list[str]:
    """The names of the AALpy classes that the object is an instance of."""
    classes = type(value).__mro__
    return [each.__name__ for each in classes if each.__module__.startswith("aalpy.")]


def is_automaton(value: object) -> bool:
    return "Automaton" in _class_names(value)


def is_vpa(value: object) -> bool:
    return "Vpa" in _class_names(value)


def is_markov_chain(value: object) -> bool:
    return "MarkovChain" in _class_names(value)


def is_sul(value: object) -> bool:
    return "SUL" in _class_names(value)


def kind_of(automaton: object) -> str | None:
    names = _class_names(automaton)
    return next((_KINDS[name] for name in names if name in _KINDS), None)


def arguments_of(automaton: Any) -> dict[str, Any]:
    """The arguments of the `Machine` that equals `automaton`."""
    kind = kind_of(automaton)
    if kind is None:
        found = type(automaton).__name__
        raise InputError(
            f"expected AALpy's Dfa, MooreMachine or MealyMachine, not {found}"
        )
    # AALpy does not need the states' ids to differ.
    ids = [str(state.state_id) for state in automaton.states]
    if len(set(ids)) < len(ids):
        ids = [f"s{number}" for number in range(len(ids))]
    names = dict(zip(map(id, automaton.states), ids, strict=True))
    transitions = []
    for state in automaton.states:
        for symbol, target in state.transitions.items():
            output = [state.output_fun[symbol]] if kind == "mealy" else []
            transitions.append([names[id(state)], symbol, names[id(target)], *output])
    arguments: dict[str, Any] = {
        "transitions": transitions,
        "start": names[id(automaton.initial_state)],
    }
    named = list(zip(ids, automaton.states, strict=True))
    if kind == "dfa":
        arguments["accepting"] = [name for name, state in named if state.is_accepting]
    elif kind == "moore":
        arguments["outputs"] = {name: state.output for name, state in named}
    return arguments


def automaton(
    kind: str, outputs: dict[str, Any], transitions: list[tuple[Any, ...]], start: str
) -> Any:
    """`outputs` has every state; in a Mealy machine their values are not used."""
    from aalpy import automata

    make_machine, make_state = {
        "dfa": (automata.Dfa, automata.DfaState),
        "moore": (automata.MooreMachine, automata.MooreState),
        "mealy": (automata.MealyMachine, lambda name, _: automata.MealyState(name)),
    }[kind]
    states = {name: make_state(name, output) for name, output in outputs.items()}
    for source, symbol, target, *output in transitions:
        states[source].transitions[symbol] = states[target]
        if output:
            states[source].output_fun[symbol] = output[0]
    return make_machine(states[start], list(states.values()))
