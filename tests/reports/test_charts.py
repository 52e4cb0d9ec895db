from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import archlab
from archlab.reports import charts
from archlab.reports.charts.colours import arm_colours
from archlab.reports.charts.drawing import WIDTH, Axis
from kit import BOTH, WHERE, write_evalset

OF_A_RUN = [
    charts.cost_against_quality,
    charts.latencies,
    charts.buckets,
    charts.by_shape,
    charts.differences,
]


def found(drawing, tag):
    return ElementTree.fromstring(drawing.svg).findall(f".//{{*}}{tag}")


def words(drawing):
    return [text.text for text in found(drawing, "text")]


def extent(rect):
    return float(rect.get("x")), float(rect.get("x")) + float(rect.get("width"))


@pytest.mark.parametrize("draw", OF_A_RUN)
def test_a_chart_shows_in_jupyter_names_every_arm_and_says_it_is_modelled(support_run, draw):
    chart = draw(support_run)
    assert chart._repr_svg_() == chart.svg
    assert set(support_run.comparisons) <= set(words(chart))
    assert chart.caption.startswith("Modelled.")


def test_the_ideal_model_has_no_pass_rate(support_run):
    chart = charts.cost_against_quality(support_run)
    assert "can serve" in chart.title
    assert "pass rate" not in chart.svg + charts.by_shape(support_run).svg


def test_dots_lie_on_the_side_of_the_line_that_the_gate_finds(support_run):
    ratios = charts.buckets(support_run).panels[1]
    (line,) = (float(x.get("x1")) for x in found(ratios, "line") if x.get("stroke-dasharray"))
    under = [float(dot.get("cx")) <= line for dot in found(ratios, "circle")]
    assert under == [bool(archlab.gate(support_run, arm)) for arm in support_run.arms]


def test_tokens_stand_in_for_an_unknown_cost(shop, serve):
    run = archlab.compare("single,skills", shop, "chat:unpriced", base_url=serve(shop).url)
    chart = charts.cost_against_quality(run)
    assert chart.title == "Tokens against pass rate"
    assert len(found(chart, "circle")) == 2


def test_unknown_usage_is_not_drawn_as_zero(shop, serve):
    server = serve(shop, edit=lambda reply: reply.pop("usage"))
    run = archlab.compare("single,skills", shop, "chat:unpriced", base_url=server.url)
    for panel in [*charts.cost_against_quality(run).panels, *charts.buckets(run).panels]:
        keys = [rect for rect in found(panel, "rect") if rect.get("height") == "10"]
        assert found(panel, "circle") == []
        assert len(found(panel, "rect")) == len(keys)
    assert words(charts.buckets(run)).count("unknown") == 4


def test_parallel_calls_overlap_and_calls_in_turn_do_not(tmp_path):
    run = archlab.compare("subagents,handoffs", write_evalset(tmp_path / "shop", [BOTH]))
    overlaps = [
        any(min(a[1], b[1]) - max(a[0], b[0]) > 5 for a, b in combinations(bars, 2))
        for panel in charts.timeline(run, "both").panels
        if (bars := [extent(rect) for rect in found(panel, "rect")])
    ]
    assert overlaps == [True, False]


def test_a_timeline_of_what_did_not_run_says_so(shop):
    run = archlab.compare("single", shop)
    with pytest.raises(archlab.InputError, match="where"):
        charts.timeline(run, "were")
    with pytest.raises(archlab.InputError, match="from 0 to 0"):
        charts.timeline(run, "where", turn=1)
    assert "No such attempt" in charts.timeline(run, "where", repeat=1).caption


def test_markup_and_control_characters_in_a_tag_stay_text(tmp_path):
    folder = write_evalset(tmp_path / "shop", [{**WHERE, "tags": ['"><img onerror=a>\x07']}])
    chart = charts.by_shape(archlab.compare("single", folder))
    assert '"><img onerror=a>\\x07 (1 case)' in words(chart)
    assert found(chart, "img") == []


def test_twelve_equal_arms_get_labels_and_colours_of_their_own(shop):
    names = [f"an-arm-with-a-very-long-name-{n:02}" for n in range(12)]
    config = {"arms": {name: {"architecture": "single"} for name in names}}
    (panel,) = charts.cost_against_quality(archlab.compare(names, shop, config=config)).panels
    labels = [text for text in found(panel, "text") if "…" in text.text]
    assert len({label.text for label in labels}) == 12
    assert len({(label.get("y"), label.get("text-anchor")) for label in labels}) == 12
    assert len({dot.get("fill") for dot in found(panel, "circle")}) == 12


def test_an_architecture_keeps_its_colour_from_run_to_run():
    assert arm_colours(["mine", "router"])["router"] == arm_colours(["router"])["router"]
    assert len(set(arm_colours(["mine", "single", "handoffs"]).values())) == 3


def test_a_sweep_has_a_line_for_each_arm_cold_and_cached(shop):
    chart = charts.sweep(archlab.sweep("skills,router", shop, sizes=[500, 4000]))
    assert [len(found(panel, "polyline")) for panel in chart.panels] == [2, 2]
    assert {"skills", "router"} <= set(words(chart))


@given(st.lists(st.floats(-1e9, 1e9).map(lambda value: round(value, 9))))
def test_an_axis_holds_every_value_under_distinct_labels(values):
    axis = Axis.over(values)
    assert all(-0.01 <= axis.place(value, 0, WIDTH) <= WIDTH + 0.01 for value in values)
    assert len(set(axis.labels().values())) == len(axis.ticks) <= 8
