"""Other labels for the cases of a stored run."""

from pathlib import Path

from archlab.errors import InputError
from archlab.evalsets import Case, read_cases
from archlab.store import Labels


def corrected_cases(stored: Labels, file: Path) -> dict[str, Case]:
    """The cases in `file` that the run has too. They must ask what the run asked."""
    ran = {case.id: case for case in stored.cases}
    given = read_cases(file, stored.assistant, stored.columns.get(file.suffix))
    corrected = {case.id: case for case in given if case.id in ran}
    if not corrected:
        example = stored.cases[0].id
        raise InputError(
            f"No id in {file} is a case of this run. Keep the ids, such as {example!r}."
        )
    for case in corrected.values():
        if not same_questions(case, ran[case.id]):
            raise InputError(
                f"{file}: case {case.id!r} asks another question than the run did. Change "
                "only labels, or run it again."
            )
    return corrected


def same_questions(one: Case, other: Case) -> bool:
    return [t.question.split() for t in one.turns] == [t.question.split() for t in other.turns]
