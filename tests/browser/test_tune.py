import re

from playwright.sync_api import expect

from rcp_core import Settings, load_graph
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import train_all
from rcp_core.training.store import load_run
from tests.browser.driving import settle
from tests.waiting import until


def test_the_grid_fills_and_a_click_applies_a_cell(page):
    page.goto("tune?dataset=synthetic&size=500&corrector-epochs=40")
    expect(page.get_by_role("button", name="Use this setting")).to_be_visible()
    settle(page)
    graph = load_graph("synthetic", size=500)
    runs = train_all(
        graph, over_seeds(Settings(tau=1, lambda_=0.1, kappa=0, corrector_epochs=40), 3)
    )
    cell = page.locator(".st-key-map-0 .textpoint").nth(6)
    expect(cell).to_contain_text(f"{Evaluation(graph, runs, Rule()).summary(0.1)['size']:.3f}")
    texts = "".join(page.locator(".textpoint").all_text_contents())
    expect(page.locator(".st-key-grid-verdict")).to_contain_text(
        f"smaller in {texts.count('↓')} of 32 cells and larger in {texts.count('↑')};"
    )
    cell.hover(force=True)
    cell.click(force=True, delay=100)
    expect(page).to_have_url(re.compile(r"tau=1.0&lambda=0.1&kappa=0.0"))


def test_the_idle_worker_trains_the_neighbouring_settings(page, cora):
    page.goto("?seed=41")
    settle(page)
    for change in ({"tau": 0.03}, {"tau": 0.3}, {"lambda_": 3}, {"kappa": 0}):
        assert until(lambda change=change: load_run(cora, Settings(seed=41, **change)))
    assert load_run(cora, Settings(seed=41, tau=1)) is None
