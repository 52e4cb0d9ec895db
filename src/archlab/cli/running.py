"""The commands that run attempts."""

from typing import Annotated, Literal

from typer import BadParameter, Option

from . import options


def compare(
    arch: Annotated[
        str,
        Option(
            metavar="A,B",
            help="single, handoffs, subagents, router, skills, sdk-handoffs, all (those six), "
            "hosted, hosted-single, an arm from the config, or your own file.py:build.",
        ),
    ] = "all",
    evalset: options.EvalSet = None,
    model: Annotated[
        str,
        Option(metavar="SPEC", help="ideal, openai:NAME, ollama:NAME, chat:NAME or replay:RUN."),
    ] = "ideal",
    base_url: options.BaseUrl = None,
    temperature: Annotated[
        float | None,
        Option(metavar="T", help="For arms that set none. [default: the server's; 1 in Ollama]"),
    ] = None,
    cases: options.Cases = None,
    config: options.Config = None,
    repeats: Annotated[
        int | None, Option(metavar="N", min=1, help="Attempts per arm and case. [default: 1]")
    ] = None,
    limit: options.Limit = None,
    seed: options.Seed = None,
    baseline: Annotated[
        str | None,
        Option(metavar="ARM", help="The arm to compare with. [default: single, else the first]"),
    ] = None,
    concurrency: options.Concurrency = None,
    scheduler: options.Scheduler = None,
    workers: options.Workers = None,
    budget: options.Budget = None,
    judge: options.Judge = None,
    judge_base_url: options.JudgeBaseUrl = None,
    run_writes: Annotated[
        bool, Option("--run-writes", help="Really run the tools that write. Only for a sandbox.")
    ] = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare several architectures on one eval set."""
    from archlab import api

    from .output import show_run, watching

    with watching(as_json) as watcher:
        run = api.compare(
            arch,
            evalset,
            model,
            base_url=base_url,
            cases=cases,
            config=config,
            repeats=repeats,
            limit=limit,
            seed=seed,
            baseline=baseline,
            temperature=temperature,
            concurrency=concurrency,
            budget=budget,
            judge=judge,
            judge_base_url=judge_base_url,
            run_writes=run_writes,
            out=out,
            watcher=watcher,
            scheduler=scheduler,
            workers=workers,
        )
    show_run(run, as_json)


def resume(
    run: options.RunPath,
    budget: options.BudgetAsBefore = None,
    base_url: options.BaseUrl = None,
    concurrency: Annotated[
        int | None,
        Option(metavar="N", min=1, help="The most attempts in flight. [default: as before]"),
    ] = None,
    scheduler: options.Scheduler = None,
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Finish a run that stopped, and retry what the provider failed."""
    from archlab import api

    from .output import show_run, watching

    with watching(as_json) as watcher:
        finished = api.resume(
            run,
            base_url=base_url,
            budget=budget,
            concurrency=concurrency,
            scheduler=scheduler,
            workers=workers,
            watcher=watcher,
        )
    show_run(finished, as_json)


def sweep(
    arch: Annotated[
        str, Option(metavar="A,B", help="The arms.")
    ] = "single,handoffs,subagents,router,skills",
    evalset: options.EvalSet = None,
    vary: Annotated[
        Literal["instructions", "domains"],
        Option(help="Tokens in each domain's instructions, or the number of unrelated domains."),
    ] = "instructions",
    sizes: Annotated[
        str | None,
        Option(metavar="N,N", help="The sizes to try. [default: 500 to 8000, or 1 to 16]"),
    ] = None,
    baseline: Annotated[str, Option(metavar="ARM", help="The arm to compare with.")] = "single",
    model: Annotated[
        str, Option(metavar="SPEC", help="ideal, or ideal:NAME for that model's prices.")
    ] = "ideal",
    cases: options.Cases = None,
    config: options.Config = None,
    limit: Annotated[
        int, Option(metavar="N", min=1, help="The most cases, drawn across tags.")
    ] = 40,
    as_json: options.AsJson = False,
) -> None:
    """Find the size from which each split starts to pay. Free: it uses the ideal model."""
    from archlab import api

    from .output import show_tables, watching

    try:
        numbers = [int(size) for size in api.split_names(sizes or "")]
    except ValueError:
        raise BadParameter(
            "Write whole numbers, such as 500,2000,8000.", param_hint="--sizes"
        ) from None
    with watching(as_json) as watcher:
        swept = api.sweep(
            arch,
            evalset,
            vary,
            sizes=numbers,
            baseline=baseline,
            model=model,
            cases=cases,
            config=config,
            limit=limit,
            watcher=watcher,
        )
    show_tables(swept, as_json)


def study(
    model: Annotated[
        str, Option(metavar="SPEC", help="ideal for a rehearsal, or openai:NAME.")
    ] = "ideal",
    evalset: Annotated[str, Option(metavar="NAME|PATH", help="The cases.")] = "casework",
    base_url: options.BaseUrl = None,
    pairs: Annotated[int, Option(metavar="N", min=1, help="Pairs of attempts per case.")] = 5,
    limit: options.Limit = None,
    seed: options.Seed = None,
    budget: Annotated[float, Option(metavar="USD", help="The most that the study may spend.")] = 25,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare OpenAI's hosted subagents with the same model alone."""
    from archlab import api

    from .output import show_run, watching

    with watching(as_json) as watcher:
        run = api.study(
            model,
            evalset,
            base_url=base_url,
            pairs=pairs,
            limit=limit,
            seed=seed,
            budget=budget,
            out=out,
            watcher=watcher,
        )
    show_run(run, as_json)
