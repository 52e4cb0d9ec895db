from collections import Counter

from archlab.evalsets import contains, load_evalset


def test_support_has_the_size_and_shapes_that_the_docs_state():
    support = load_evalset("support")
    assert len(support.assistant.tools) == 14
    assert [
        tool for tool, domains in support.assistant.domains_with.items() if len(domains) == 2
    ] == ["search_changelog"]
    shapes = {
        "one-shot": 10,
        "repeat": 4,
        "multi-domain": 14,
        "multi-hop": 5,
        "ambiguous": 4,
        "no-tool": 3,
    }
    assert Counter(tag for case in support.cases for tag in case.tags) == shapes


def test_every_fact_is_in_the_results_of_its_expected_calls(support_run):
    results = (
        support_run.tool_calls.query("arm == 'single'")
        .groupby(["case", "turn"])
        .result.agg(" ".join)
    )
    for case in support_run.cases.values():
        for index, turn in enumerate(case.turns):
            source = results[case.id, index] if turn.calls else support_run.assistant.instructions
            assert turn.facts, case.id
            for fact in turn.facts:
                assert fact.found_in(source) and fact.found_in(turn.answer), (case.id, fact)
                assert not any(contains(turn.question, wording) for wording in fact.any_of), (
                    case.id,
                    fact,
                )
