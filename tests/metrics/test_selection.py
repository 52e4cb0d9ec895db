import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import archlab
from archlab.evalsets import ExpectedCall
from archlab.metrics.selection import match
from archlab.records import Slips
from kit import ARCHITECTURES, TRACK, WHERE, call, does, numbered, results, says, write_evalset


def test_planted_wrong_tools_come_out_as_exactly_that_many_errors(serve):
    server = serve("support", slips=Slips(wrong_tool=0.4))
    run = archlab.compare(model="chat:m", base_url=server.url, limit=12)
    planted = server.model.planted["wrong_tool"]
    assert 12 < planted < 60
    assert run.summary.tool_selection_errors.sum() == planted == run.turns.unexpected.sum()


def test_a_wrong_domain_is_an_error_even_when_the_answer_is_right(tmp_path):
    run = archlab.compare(
        "all", write_evalset(tmp_path, numbered(3)), config={"slips": {"wrong_domain": 1}}
    )
    assert run.summary.tool_selection_errors.to_dict() == {
        arm: 3 * (arm != "single") for arm in ARCHITECTURES
    }
    assert run.summary.pass_rate.to_dict() == {arm: arm != "router" for arm in ARCHITECTURES}


def test_the_ideal_model_measures_no_errors_unless_slips_are_planted(support_run):
    assert support_run.summary.tool_selection_errors.isna().all()


Z9, Z8 = {"code": "Z9"}, {"code": "Z8"}


@pytest.mark.parametrize(
    ("labels", "made", "errors", "kinds"),
    [
        ({}, [("track", Z9)], 0, {}),
        ({}, [], 1, {"missed": 1}),
        ({}, [("track", Z8)], 0, {"wrong_arguments": 1}),
        ({}, [("track", Z9), ("track", Z9)], 0, {"duplicate": 1}),
        ({}, [("history", {}), ("count", {"item": "x"})], 1, {"unexpected": 2, "missed": 1}),
        ({"allowed": ["history"]}, [("track", Z9), ("history", {})], 0, {}),
        ({"calls": [TRACK, {**TRACK, "args": Z8}]}, [("track", Z9)], 1, {"missed": 1}),
        ({"calls": []}, [("track", Z9)], 1, {"unexpected": 1}),
        ({"calls": None}, [("track", Z9)], None, {}),
    ],
)
def test_each_kind_of_mistake(tmp_path, serve, labels, made, errors, kinds):
    def model(request):
        return (
            says("Leeds")
            if results(request) or not made
            else does(*(call(n, **a) for n, a in made))
        )

    evalset = write_evalset(tmp_path, [{**WHERE, **labels}])
    arm = archlab.compare(
        "single", evalset, "chat:m", base_url=serve(evalset, model=model).url
    ).arms["single"]
    assert (arm.tool_selection_errors, arm.mistakes) == (errors, kinds)


@pytest.mark.parametrize(("tool", "errors"), [("track", 0), ("refund", 1)])
def test_an_earlier_read_satisfies_an_expected_call_and_an_earlier_write_does_not(
    tmp_path, serve, tool, errors
):
    turn = {"question": "Z9?", "calls": [{**TRACK, "tool": tool}], "facts": ["Leeds"]}
    evalset = write_evalset(tmp_path, [{"id": "twice", "turns": [turn, turn]}])
    server = serve(evalset, model=lambda request: says("Leeds") if results(request) else None)
    assert (
        archlab.compare("single", evalset, "chat:m", base_url=server.url)
        .arms["single"]
        .tool_selection_errors
        == errors
    )


@pytest.mark.parametrize(("answer", "errors"), [("Leeds", 0), ("York", 1)])
def test_an_earlier_read_in_other_words_counts_if_it_gave_the_right_answer(
    tmp_path, serve, answer, errors
):
    turn = {"question": "Z9?", "calls": [TRACK], "facts": ["Leeds"]}
    evalset = write_evalset(tmp_path, [{"id": "twice", "turns": [turn, turn]}])
    reworded = does(call("track", code="parcel Z9"))
    server = serve(evalset, model=lambda request: says(answer) if results(request) else reworded)
    run = archlab.compare("single", evalset, "chat:m", base_url=server.url)
    assert run.arms["single"].tool_selection_errors == errors


@pytest.mark.parametrize(
    ("labels", "passed"),
    [
        ({"facts": ["7 days"]}, False),
        ({"facts": [["York", "17-DAYS"]]}, True),
        ({"facts": ["17 days"], "forbidden": ["about"]}, False),
        ({}, None),
    ],
)
def test_what_passes(tmp_path, serve, labels, passed):
    evalset = write_evalset(tmp_path, [{"question": "How long?", **labels}])
    server = serve(evalset, model=lambda _: says("About 17 days."))
    assert (
        archlab.compare("single", evalset, "chat:m", base_url=server.url).scores["single"][0].passed
        is passed
    )


@settings(derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 2))), st.randoms(), st.integers(0, 3)
)
def test_matching_is_one_to_one_in_any_order(calls, dice, left_out):
    expected = [ExpectedCall(tool=tool, args={"n": n}) for tool, n in calls]
    made = [(tool, {"n": n}) for tool, n in dice.sample(calls, len(calls))][left_out:]
    unmet, spare = match(expected, made)
    assert (len(unmet), spare) == (min(left_out, len(calls)), [])
