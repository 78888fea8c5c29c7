import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from rcp_core import RcpError, Settings, load_graph, train
from rcp_core.cli import main
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.experiment import table_to_choose_by
from rcp_core.evaluation.selection import PAPER_GRID, PAPER_SPACE, grid, random_search
from rcp_core.models.learning import corrector
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import stream_runs, train_all
from rcp_core.training.store import load_run
from tests.training.test_training import QUICK, scrambled

TINY = "sweep --dataset synthetic --size 300 --epochs 20 --corrector-epochs 25"


@pytest.fixture
def batch_sizes(monkeypatch):
    """The size of each batch of correctors that trains. A batch over `sizes.most` does not fit."""

    class Sizes(list):
        most = np.inf

    sizes, real = Sizes(), corrector.train_correctors

    def recording(tensors, members, progress):
        if len(members) > sizes.most:
            raise torch.OutOfMemoryError
        sizes.append(len(members))
        return real(tensors, members, progress)

    monkeypatch.setattr(corrector, "CORRECTOR", replace(corrector.CORRECTOR, train=recording))
    return sizes


def test_batched_and_one_by_one_agree(small, empty_cache, batch_sizes):
    wanted = [run for point in grid(Settings(), PAPER_GRID) for run in over_seeds(point, 2)]
    empty_cache()
    together = train_all(small, wanted)
    assert batch_sizes == [64]
    assert len({len(run.history) for run in together}) > 3  # members left at different epochs
    empty_cache()
    for batched in together[::4] + together[3::4]:  # every setting once, on either seed
        alone = train(small, batched.settings)
        assert alone.chosen_epoch == batched.chosen_epoch
        np.testing.assert_allclose(alone.probabilities, batched.probabilities, atol=1e-4)


def test_running_out_of_memory_halves_the_batch(small, empty_cache, batch_sizes):
    empty_cache()
    batch_sizes.most = 10
    assert len(train_all(small, grid(QUICK, PAPER_GRID))) == 32
    assert batch_sizes == [8] * 4
    batch_sizes.most = 0
    with pytest.raises(RcpError, match="does not fit in the memory"):
        train(small, replace(QUICK, tau=5))


def test_an_interrupted_sweep_resumes_where_it_stopped(small, empty_cache, batch_sizes):
    empty_cache()
    batch_sizes.most, wanted = 8, grid(QUICK, PAPER_GRID)

    def interrupt(activity, share):
        if len(batch_sizes) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(stream_runs(small, wanted, interrupt))
    assert sum(load_run(small, settings) is not None for settings in wanted) == 16
    batch_sizes.clear()
    train_all(small, wanted)
    assert sum(batch_sizes) == 16


def test_random_search_is_distinct_and_extends():
    longer = random_search(Settings(), PAPER_SPACE, 200)
    assert len(set(longer)) == 200
    assert longer[:20] == random_search(Settings(), PAPER_SPACE, 20)
    for field, values in PAPER_SPACE.items():
        assert {getattr(settings, field) for settings in longer} == set(values)


def test_no_pool_label_reaches_the_validation_size(small):
    run = train(small, QUICK)
    ours, other = (
        table_to_choose_by(graph, run, Rule(), [0.2]).iloc[0]
        for graph in (small, scrambled(small, run.split.pool))
    )
    assert ours["validation_size"] == other["validation_size"]
    assert ours["size"] != other["size"]


def test_the_command_writes_a_tidy_table(capsys):
    assert main(f"{TINY} --tau 0.1,1 --lambda 0 2 --alpha 0.1 0.2 --runs 2".split()) == 0
    output = capsys.readouterr()
    table = pd.read_csv(io.StringIO(output.out)).set_index(["tau", "lambda", "alpha", "seed"])
    assert (len(table), table.index.is_unique) == (16, True)
    means = table.xs(0.1, level="alpha").groupby(["tau", "lambda"])["validation_size"].mean()
    best = "--tau {} --lambda {}".format(*means.idxmin())
    graph, base = load_graph("synthetic", size=300), Settings(method="base", epochs=20)
    runs = train_all(graph, over_seeds(base, 2))
    rows = pd.concat(table_to_choose_by(graph, run, Rule(), [0.1]) for run in runs)
    choice = best if means.min() < rows["validation_size"].mean() else "--method base"
    assert f"validation nodes: {choice}\n" in output.err
    main(f"{TINY.replace('sweep', 'run')} --tau 1 --lambda 2 --alpha 0.2 --seed 1 --json".split())
    single = pd.read_json(io.StringIO(f"[{capsys.readouterr().out}]")).iloc[0]
    row = table.loc[1, 2, 0.2, 1]
    assert (row["size"], row["base_size"]) == pytest.approx(
        (single["size"], single["base"]["size"])
    )


@pytest.mark.parametrize(("flags", "rows"), [("", 32), ("--budget 3", 3), ("--method base", 1)])
def test_how_many_settings_are_swept(flags, rows, tmp_path):
    assert main([*TINY.split(), *flags.split(), "--out", str(tmp_path / "sweep.csv")]) == 0
    assert len(pd.read_csv(tmp_path / "sweep.csv")) == rows
