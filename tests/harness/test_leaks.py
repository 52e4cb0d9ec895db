import os
import subprocess
import sys
from pathlib import Path

import pytest

import archlab
from kit import error

GUARDED = """
import sys

def guard(event, arguments):
    # Refuses before anything is sent, unless it goes to the model's address.
    if event == "socket.connect" and "http://%s:%s/v1" % arguments[1][:2] in sys.argv:
        return
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("LEAK", event, arguments, file=sys.stderr)
        raise OSError("blocked by the test")

sys.addaudithook(guard)
from archlab.cli import main
main()
"""
OWN_RUNNER = """
from agents import Agent, Runner

def build(assistant, options, lab):
    tools = lab.sdk_tools(assistant.tools.values())
    agent = Agent("mine", model=lab.sdk_model("mine"), tools=tools)

    async def answer(question, memory):
        return (await Runner.run(agent, question)).final_output

    return answer
"""


def guarded(*arguments):
    tracing = {
        "LANGSMITH_TRACING": "true",
        "LANGCHAIN_TRACING_V2": "true",
        "LANGSMITH_API_KEY": "lsv2-test-key",
    }
    nowhere = {"LANGSMITH_ENDPOINT": "http://127.0.0.1:9"}
    command = [sys.executable, "-c", GUARDED, "compare", *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | tracing | nowhere, capture_output=True, text=True
    )


def test_nothing_but_model_calls_leaves_whatever_the_environment_says(shop, serve):
    Path("mine.py").write_text(OWN_RUNNER)
    server = serve(shop)
    done = guarded(
        "--arch",
        "all,mine.py:build",
        "--evalset",
        shop,
        "--model",
        "openai:gpt-6.1-sol",
        "--base-url",
        server.url,
    )
    assert (done.returncode, len(server.requests)) == (0, 20)
    assert "LEAK" not in done.stderr


def test_the_guard_sees_tracing_once_the_user_turns_it_on(shop):
    Path("archlab.yaml").write_text("tracing: true")
    with subprocess.Popen(
        [sys.executable, "-c", GUARDED, "compare", "--arch", "single", "--evalset", shop],
        env=os.environ
        | {
            "LANGSMITH_TRACING": "true",
            "LANGSMITH_API_KEY": "k",
            "LANGSMITH_ENDPOINT": "http://127.0.0.1:9",
        },
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        leaked = any("LEAK" in line for line in process.stderr)
        process.kill()
    assert leaked


@pytest.mark.parametrize(
    ("spec", "sent"),
    [
        ("openai:m", "Bearer sk-test-0123456789"),
        ("chat:m", "Bearer from-dot-env"),
        ("ollama:m", None),
    ],
)
def test_each_key_goes_only_to_its_own_kind_of_model(shop, serve, spec, sent):
    Path(".env").write_text("ARCHLAB_API_KEY=from-dot-env\n")
    server = serve(shop)
    archlab.compare("single,sdk-handoffs", shop, spec, base_url=server.url)
    assert {headers.get("Authorization") for headers in server.headers} == {sent}


@pytest.mark.parametrize("status", [400, 401])
def test_no_secret_reaches_a_run_folder_or_a_message(shop, serve, cli, status):
    async def echo(http, number, request):
        return error(
            status, f"Bad {http.headers['Authorization']} hunter2 at {http.url} sk-test-0123456789"
        )

    server = serve(shop, fault=echo)
    url = server.url.replace("//", "//me:hunter2@") + "?sig=query-secret"
    done = cli(
        "compare", "--evalset", shop, "--model", "openai:m", "--base-url", url, "--out", "run"
    )
    written = "".join([done.out, done.err, *(path.read_text() for path in Path("run").iterdir())])
    assert "[hidden]" in written
    for secret in (
        "hunter2",
        "query-secret",
        "sk-test",
        server.headers[0]["Authorization"].split()[1],
    ):
        assert secret not in written
    assert "Give --base-url again" in cli("resume", "run").err
    server.fault = None
    assert (
        cli("resume", "run", "--base-url", url, "--json").json["arms"]["single"]["pass_rate"] == 1
    )


def test_a_redirect_is_not_followed(shop, serve, cli):
    elsewhere = serve(shop)

    async def redirect(http, number, request):
        return error(307, headers={"Location": f"{elsewhere.url}/chat/completions"})

    done = cli(
        "compare",
        "--evalset",
        shop,
        "--model",
        "chat:m",
        "--base-url",
        serve(shop, fault=redirect).url,
    )
    assert (done.code, elsewhere.requests) == (3, [])
