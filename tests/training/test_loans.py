from pathlib import Path

from rcp_core import Settings, fit
from rcp_core.training.jobs import loans, specs
from rcp_core.training.jobs.applying import Applying


def test_a_copy_lasts_until_the_last_visit_that_needs_it_has_ended(small, empty_cache):
    empty_cache()
    for visit in ("first", "second", "third"):
        with loans.made_by(visit):
            copy = Path(specs.layout(small).arguments["graph"])
    loans.end("first", remove=True)
    loans.end("second", remove=False)
    assert copy.exists()
    loans.end("third", remove=True)
    assert not copy.exists()


def test_an_uploaded_predictors_model_goes_with_its_visit(small, empty_cache):
    folder = empty_cache() / "graphs"
    predictor = fit(small, Settings(method="base", epochs=2))
    with loans.made_by("visit"):
        specs.prediction(Applying(predictor, predictor.prepare(small)))
    assert len(list(folder.iterdir())) == 2
    loans.end("visit", remove=True)
    assert list(folder.iterdir()) == []
