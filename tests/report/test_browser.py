"""The HTML report in headless Chromium, with scripts off."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support.crowded import crowded_spec
from tests.support.specs import SPECS

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LAYOUT_FAULTS = """() => {
  const faults = [], box = e => e.getBoundingClientRect();
  const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1
    && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  const meet = (a, b) => a.left < b.right && b.left < a.right
    && a.top < b.bottom && b.top < a.bottom;
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const graph of document.querySelectorAll("svg.graph")) {
    const nodes = [...graph.querySelectorAll(".node rect")].map(box);
    nodes.forEach((a, i) => {
      if (!inside(a, box(graph))) faults.push("a node is cut off");
      if (nodes.slice(0, i).some(b => meet(a, b))) faults.push("nodes overlap");
    });
    for (const label of graph.querySelectorAll("text"))
      if (!inside(box(label), box(label.parentNode.querySelector("rect"))))
        faults.push(label.textContent);
    if (box(graph).width < 0.79 * graph.viewBox.baseVal.width) faults.push("names are too small");
  }
  for (const cell of document.querySelectorAll("td, th"))
    if (cell.scrollWidth > cell.clientWidth + 1) faults.push("cell " + cell.textContent);
  return faults;
}"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("HYPOTEST_NEEDS_BROWSER") else pytest.skip)("no chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def open_report(browser, work, *specs, command="check"):
    assert work.run(command, *specs, "--output", "r.html").code == 0
    page = browser.new_context(java_script_enabled=False, offline=True).new_page()
    requests, address = [], Path("r.html").absolute().as_uri()
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address, wait_until="networkidle")
    assert requests == [address]
    assert page.locator("script, [src], [href]:not([href^='#']):not([href^='data:'])").count() == 0
    for width in (360, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(LAYOUT_FAULTS) == []
    return page


def test_figure_8(browser, work):
    page = open_report(browser, work, SPECS / "fig8.yaml")
    names = [text.split()[1:3] for text in page.locator(".verdict .name").all_inner_texts()]
    assert names == [["plausible", "a"], ["rejected", "b"]]
    assert (page.locator("svg.graph").count(), page.locator("figure.plot").count()) == (2, 2)
    assert page.locator(".latent text").all_text_contents() == list("UVWUV")
    assert page.locator(".marked text").all_text_contents() == ["X7", "X8"]
    assert page.locator(".failing .edge").count() == 1
    assert (page.locator(".claim:not(.scale)").count(), page.locator(".effect").count()) == (25, 15)
    worst, zero = (
        page.locator(f".claim.rejected {s}").first.bounding_box() for s in ("circle", ".null")
    )
    assert worst["x"] > zero["x"] + 100
    data, a, b = (page.locator(".plot .track").nth(i) for i in range(3))
    marks = [b.locator(".end"), data.locator("circle"), a.locator(".end")]
    places = [mark.bounding_box()["x"] for mark in marks]
    assert places == sorted(places)
    assert page.locator("pre").inner_text().strip() == (SPECS / "fig8.yaml").read_text().strip()


def test_a_repair(browser, work):
    page = open_report(browser, work, SPECS / "fig8.yaml", command="repair")
    assert page.locator(".edited .edge").count() == page.locator(".edits li").count() == 1


def test_several_specs_share_one_page_with_an_index(browser, work):
    page = open_report(browser, work, SPECS)
    links = [link.get_attribute("href") for link in page.locator("nav a").all()]
    assert len(links) == len(list(SPECS.glob("*.yaml")))
    assert all(page.locator(link).count() == 1 for link in links)
    assert page.locator(".heat td[title]").count() == 5 * 4


def test_a_crowded_spec(browser, work):
    spec = crowded_spec(12, 16)
    spec["ancestors"] = {"variables": spec["observed"][:10]}
    assert open_report(browser, work, work.write("s.yaml", spec)).locator("svg.graph").count() == 12
