import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from archlab.errors import InputError
from archlab.evalsets import EvalSet, load_evalset, read_yaml
from archlab.evalsets.documents import MOST_YAML_BYTES
from archlab.evalsets.spec import MOST_DOMAINS, MOST_TOOLS

TOOLS = "def look(id: str): return id\ndef other(id: str): return id\nLIMIT = 3\n"


def load(folder: Path, spec: str | dict, files: dict[str, str] | None = None) -> EvalSet:
    text = spec if isinstance(spec, str) else json.dumps(spec, ensure_ascii=False)
    usual = {"evalset.yaml": text, "cases.jsonl": '{"question": "Hi"}', "tools.py": TOOLS}
    for name, content in (usual | (files or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return load_evalset(str(folder))


def refusal(folder: Path, spec: str | dict, files: dict[str, str] | None = None) -> str:
    with pytest.raises(InputError) as caught:
        load(folder, spec, files)
    assert "\n" not in str(caught.value)
    assert "evalset.yaml" in str(caught.value)
    return str(caught.value)


def test_the_nearest_writes_mark_wins(tmp_path):
    evalset = load(
        tmp_path,
        """
        writes: true
        tools: [{code: "tools.py:look", name: top}]
        domains:
          a: {writes: no, tools: ["tools.py:other", {code: "more.py:look", writes: yes}]}
        """,
        {"more.py": TOOLS},
    )
    marks = {name: tool.writes for name, tool in evalset.assistant.tools.items()}
    assert marks == {"other": False, "look": True, "top": True}


def test_an_unmarked_tool_is_refused_before_any_code_is_imported(tmp_path):
    spec = "domains: {a: {tools: [{code: 'tools.py:a', writes: false}, 'tools.py:b']}}"
    message = refusal(tmp_path, spec, {"tools.py": "raise RuntimeError('imported')"})
    assert "domains.a.tools[1]: say whether tools.py:b writes" in message


def test_the_same_code_in_two_domains_is_one_tool(tmp_path):
    spec = """
    writes: false
    domains:
      a: {tools: ["tools.py:look"]}
      b: {tools: [{code: "tools:look", description: Look.}]}
    """
    assistant = load(tmp_path, spec).assistant
    assert assistant.domains_with == {"look": ["a", "b"]}
    assert assistant.tools["look"].description == "Look."


@pytest.mark.parametrize("name", ["look", "renamed"])
def test_code_cannot_both_write_and_not_write(tmp_path, name):
    spec = f"""
    domains:
      a: {{writes: false, tools: ["tools.py:look"]}}
      b: {{writes: true, tools: [{{code: "./tools.py:look", name: {name}}}]}}
    """
    assert "differ in `writes`" in refusal(tmp_path, spec)


def test_different_tools_with_one_name_both_stay_reachable(tmp_path):
    spec = "{writes: false, domains: {a: {tools: ['tools.py:look']}, b: {tools: ['more.py:look']}}}"
    case = '{"question": "Hi", "calls": [{"tool": "b.look"}]}'
    evalset = load(tmp_path, spec, {"more.py": TOOLS, "cases.jsonl": case})
    labels = {name: tool.label for name, tool in evalset.assistant.tools.items()}
    assert labels == {"a_look": "a.look", "b_look": "b.look"}
    assert evalset.code["a_look"] is not evalset.code["b_look"]
    assert evalset.cases[0].turns[0].calls[0].tool == "b_look"


def test_odd_names_become_safe_and_distinct_while_ordinary_ones_stay(tmp_path):
    odd = ["Billing Agent", "a.b", "注文", "返品", "é", "x" * 70, "x" * 71, "a_b\n"]
    ordinary = ["billing-agent", "a_b", "_private", "GetOrder"]
    tools = [{"name": name} for name in [*odd, *ordinary, "route", "transfer_to_a_b"]]
    spec = {"tools": tools, "domains": {name: {} for name in odd + ordinary}}
    assistant = load(tmp_path, spec).assistant
    routing = [f"transfer_to_{domain.name}" for domain in assistant.domains]
    names = [*assistant.tools, *routing, "route"]
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names)
    assert len({name.lower().replace("-", "_") for name in names}) == 2 * len(odd + ordinary) + 3
    for part in [*assistant.tools.values(), *assistant.domains]:
        assert part.label not in ordinary or part.name == part.label


def test_keys_and_empty_values_mean_what_was_typed(tmp_path):
    spec = "\ufeffname: 2025\r\ntools:\r\ndomains:\r\n  2024:\r\n  no:\r\n    tools:\r\n  1.10:\r\n"
    assistant = load(tmp_path, spec).assistant
    assert assistant.name == "2025"
    assert [domain.label for domain in assistant.domains] == ["2024", "no", "1.10"]


def test_values_are_not_silently_converted(tmp_path):
    (tmp_path / "a.yaml").write_text("[no, 007, 12:30, 2024-01-05, 1e5, 5, -0.5, true, null]")
    expected = ["no", "007", "12:30", "2024-01-05", "1e5", 5, -0.5, True, None]
    assert read_yaml(tmp_path / "a.yaml") == expected


def test_merged_keys_may_be_overridden(tmp_path):
    (tmp_path / "a.yaml").write_text("a: &a {x: 1, y: 1}\nb: &b {<<: *a, x: 2}\nc: {<<: *b}")
    assert read_yaml(tmp_path / "a.yaml")["c"] == {"x": 2, "y": 1}


def tool(fields: str) -> str:
    return f"domains: {{a: {{writes: false, tools: [{{{fields}}}]}}}}"


def bomb(form: str) -> str:
    levels = (f"a{n}: &a{n} " + form % ",".join([f"*a{n - 1}"] * 9) for n in range(1, 30))
    return "a0: &a0 {k: v}\n" + "\n".join(levels)


MISTAKES = {
    "": "domains: this key is missing",
    "- a": "got ['a']. Write `key: value` pairs",
    "domain: {a: {}}": "Did you mean 'domains'?",
    "domains: {tools: {boundry: x}}": "domains.tools.boundry: Unknown key 'boundry'. Did you mean",
    "domains: {}": "Give at least 1",
    "domains:\n  a:\n  a:": "line 3: not valid YAML: the key 'a' stands twice",
    "domains:\n\ta:": "line 2: not valid YAML: a tab in the indentation. Indent with spaces.",
    "domains:\n  a:\n    description: Orders: late": "line 3",
    "domains: \0": "not valid YAML",
    "domains: {a: {instructions: {{name}}}}": "Quote text that starts with {",
    "domains: {a: {tools: x}}": "domains.a.tools: got 'x'. Write a list",
    "domains: {a: {instructions_file: gone.md}}": "instructions_file: Cannot read",
    "domains: {a: {instructions_file: a.md, instructions: b}}": "not both",
    "domains: {a: {tools: [{name: t, description: a}, {name: t}]}}": "Give one another `name`",
    "{domains: {a: }, descriptions: {s: {tools: {t: x}}}}": "descriptions.s: Unknown tool 't'",
    "{domains: {ab: }, descriptions: {s: {domains: {abc: x}}}}": "Did you mean 'ab'?",
    "{domains: {a: }, data: ['*.db']}": "'*.db' matches no file",
    "{domains: {a: }, reset: 'tools.py:LIMIT'}": "Refer to a function",
    tool("name: t, writs: true"): "Did you mean 'writes'?",
    tool("mcp: {comand: x}"): "Did you mean 'command'?",
    tool("mcp: {}"): "Give either `command` or `url`",
    tool("name: t, writes: maybe"): "tools[0].writes: got 'maybe'. Write true or false.",
    tool("description: d"): "Give `code`, `mcp`, or a `name`",
    tool("code: tools.py"): "file.py:name or package.module:name",
    tool("code: 'gone.py:f'"): "There is no file gone.py",
    tool("code: 'gone.away:f'"): "No module named 'gone'",
    tool("code: 'tools.py:lok'"): "Did you mean 'look'?",
    tool("code: 'tools.py:LIMIT'"): "not a tool",
    tool("name: t, parameters: {id: {type: string}}"): "JSON Schema of type object",
    tool("name: t, parameters: {properties: {id: {type: str}}}"): "parameters.properties.id.type",
    tool("name: t, parameters: {properties: {id: {$ref: other.json}}}"): "none is fetched",
    tool("name: t, parameters: {properties: {id: {$ref: '#/$defs/x'}}}"): "not in this schema",
    "domains: &a {a: *a}": "refers to itself",
    "domains: " + "[" * 100_000: "not valid YAML",
    "domains:\n" + "- " * 100 + "a": "levels deep",
    "{name: ' ', domains: {a: }}": "name: it is blank",
    bomb("[%s]"): "aliases expand",
    bomb("{<<: [%s]}"): "aliases expand",
}


@pytest.mark.parametrize(("spec", "words"), MISTAKES.items(), ids=MISTAKES.values())
def test_a_mistake_is_named_in_one_line(tmp_path, spec, words):
    assert words in refusal(tmp_path, spec)


def test_local_references_in_parameters_are_kept(tmp_path):
    schema = {"properties": {"id": {"$ref": "#/$defs/id"}}, "$defs": {"id": {"type": "string"}}}
    evalset = load(tmp_path, {"domains": {"a": {"tools": [{"name": "t", "parameters": schema}]}}})
    assert evalset.assistant.tools["t"].parameters == schema | {"type": "object"}


def test_a_set_loads_at_the_limits_and_not_past_them(tmp_path):
    each = MOST_TOOLS // MOST_DOMAINS
    domains = {
        f"d{d}": {"tools": [{"name": f"t{d}_{t}"} for t in range(each)]}
        for d in range(MOST_DOMAINS)
    }
    assert len(load(tmp_path, {"domains": domains}).assistant.tools) == MOST_TOOLS
    assert "limit is 200" in refusal(tmp_path, {"domains": domains | {"more": {}}})
    assert "limit is 2,000" in refusal(tmp_path, {"domains": domains, "tools": [{"name": "t"}]})
    assert "over the limit" in refusal(tmp_path, "#" * (MOST_YAML_BYTES + 1))


def test_files_cover_what_the_tools_depend_on_wherever_the_project_is(tmp_path):
    spec = """
    instructions_file: text/all.md
    data: [fixtures]
    domains: {a: {writes: false, tools: ["tools.py:look"]}}
    """
    files = {
        "tools.py": "import json, common\ndef look():\n    import late",
        "late.py": "",
        "unused.py": "",
        "text/all.md": "Be brief.",
        "fixtures/deep/a.json": "{}",
        "../common.py": "",
        "../.git/HEAD": "",
    }
    first = load(tmp_path / "one" / "evals", spec, files).files
    read = {"evalset.yaml", "cases.jsonl", *files} - {"unused.py", "../.git/HEAD"}
    assert set(first) == read
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    (tmp_path / "two" / "common.py").write_text("RATE = 2")
    second = load_evalset(str(tmp_path / "two" / "evals")).files
    assert [name for name in first if first[name] != second[name]] == ["../common.py"]


def test_the_bundled_sets_load_without_a_framework():
    script = (
        "import sys; from archlab.evalsets import load_evalset\n"
        "assert 'corpus.json' in load_evalset('support').files; load_evalset('patterns')\n"
        "assert not {'langchain', 'langchain_core', 'agents', 'mcp', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
