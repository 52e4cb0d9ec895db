import json
from pathlib import Path

import jsonschema
import pytest

from archlab.errors import InputError
from archlab.evalsets import fitting_domains, load_evalset
from archlab.evalsets.sgd.importer import Imported, import_sgd

SAMPLE = Path(__file__).resolve().parents[3] / "shared" / "data" / "sgd"


def service(name, **intents):
    size = {"name": "size", "is_categorical": True, "possible_values": ["1", "2"]}
    listed = [
        {"name": intent, "is_transactional": writes, "required_slots": ["city", "size"]}
        for intent, writes in intents.items()
    ]
    return {"service_name": name, "slots": [{"name": "city"}, size], "intents": listed}


def exchange(name, reply, method=None, args=None, results=(), offered=()):
    frame = {"service": name, "actions": [{"act": "OFFER", "values": offered}]}
    if method:
        frame["service_call"] = {"method": method, "parameters": args or {}}
        frame["service_results"] = results
    system = {"speaker": "SYSTEM", "utterance": reply, "frames": [frame]}
    return [{"speaker": "USER", "utterance": "Please."}, system]


def write_part(folder, *files):
    schema = [
        service("Boats_1", Find=False, Hire=True),
        service("Boats_2", Find=False),
        service("Ferry_1", Board=True),
        service("Unused_1", Look=False),
    ]
    folder.mkdir()
    (folder / "schema.json").write_text(json.dumps(schema))
    for number, turns in enumerate(files):
        dialogues = [{"dialogue_id": "1_00000", "turns": turns}]
        (folder / f"dialogues_00{number}.json").write_text(json.dumps(dialogues))
    return folder


def imported(source, out):
    summary, evalset = import_sgd(source, out), load_evalset(str(out))
    turns = [turn for case in evalset.cases for turn in case.turns]
    for call in (call for turn in turns for call in turn.calls):
        schema = evalset.assistant.tools[call.tool].parameters
        jsonschema.Draft202012Validator(schema | {"additionalProperties": False}).validate(
            call.args
        )
    for turn in turns:
        assert fitting_domains(turn, evalset.assistant)
        for fact in turn.facts:
            assert fact.found_in(turn.answer) and fact.found_in(turn.calls[0].result_text)
    return summary, evalset, turns


def test_odd_calls_fit_the_tools(tmp_path):
    boat = {"name": "Blue Heron", "size": "2"}
    offer = ["Blue Heron", "2", "noon"]
    first = [
        *exchange("Boats_1", "Which city?"),
        *exchange("Boats_1", "Blue Heron, for 2, at noon?", "Find", {"size": "9"}, [boat], offer),
        *exchange("Boats_1", "That failed.", "Hire", {"size": "dontcare", "oars": "4"}),
    ]
    second = [*exchange("Ferry_1", "Where to?"), *exchange("Boats_2", "None.", "Find")]
    source = write_part(tmp_path / "dev", first, second)
    summary, evalset, (ask, find, hire, ferry, _) = imported(source, tmp_path / "out")

    assert summary == Imported(domains=4, tools=5, cases=2, turns=5, calls=3)
    assert (ask.calls, ask.allowed, ask.facts) == ((), (find.calls[0].tool,), ())
    assert [fact.any_of for fact in find.facts] == [("Blue Heron",)]
    assert hire.calls[0].result_text == "[]"
    assert evalset.assistant.tools[hire.calls[0].tool].writes
    assert ferry.domains == ("Ferry_1",)
    assert "2019-03-01" in evalset.assistant.instructions
    assert "CC BY-SA 4.0" in (tmp_path / "out" / "SOURCE.md").read_text()


def test_nothing_is_overwritten(tmp_path):
    source = write_part(tmp_path / "dev", exchange("Boats_1", "Hello."))
    (source / "cases.jsonl").write_text("mine")
    with pytest.raises(InputError, match="already has"):
        import_sgd(source, source)
    assert (source / "cases.jsonl").read_text() == "mine"
    assert not (source / "SOURCE.md").exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "has no dialogues"),
        ([[]], "answered user turns"),
        ([[{"speaker": "USER"}]], "not a Schema-Guided Dialogue file"),
        ([exchange("Trains_1", "Hello.")], "no service 'Trains_1'"),
        ([exchange("Boats_1", "Done.", "Sink")], "no intent 'Boats_1.Sink'"),
    ],
)
def test_a_bad_source_writes_nothing(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        import_sgd(write_part(tmp_path / "dev", *files), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_top_folder_points_to_a_part(tmp_path):
    write_part(tmp_path / "dev")
    with pytest.raises(InputError, match=r"one part of the data, like .*dev"):
        import_sgd(tmp_path, tmp_path / "out")


@pytest.mark.skipif(not SAMPLE.is_dir(), reason="needs the Schema-Guided Dialogue sample")
def test_the_public_sample(tmp_path):
    summary, evalset, _ = imported(SAMPLE, tmp_path / "out")
    assert summary == Imported(domains=17, tools=30, cases=60, turns=558, calls=179)
    assert len(evalset.assistant.tools) == 30
