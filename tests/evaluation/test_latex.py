import subprocess

import numpy as np
import pytest

from senseir.evaluation import Evaluation, compare
from senseir.evaluation.latex import latex_escaped
from senseir.evaluation.measures import MAIN_MEASURES

NAMES = [
    "word",
    "α=0.5 Ω",
    "runs/2027/senseir-context_k1=0.9,b=0.4,title_weight=3,sense_weight=0.5/final.run",
    "a" * 70,
    "東京 Łódź ą жук",
    r"[1] *&%$#_{}~^\<>|",
]


def test_greek_is_set_as_mathematics():
    assert latex_escaped("α-nDCG λ Σ é") == r"$\alpha$-nDCG $\lambda$ $\Sigma$ é"


def compiled(tmp_path, body):
    packages = body.partition("\n")[0].removeprefix("% Needs ")
    page = rf"\documentclass{{article}}{packages}\begin{{document}}" + f"\n{body}\n" + r"\end{document}"
    (tmp_path / "table.tex").write_text(page, "utf-8")
    for _ in range(2):  # longtable settles its widths in a second run
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "table.tex"], cwd=tmp_path, input=b"", capture_output=True
        )
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    return log


@pytest.mark.latex
@pytest.mark.parametrize("all_pairs", [False, True])
@pytest.mark.parametrize("names", [NAMES[:2], NAMES], ids=["short", "odd"])
def test_the_table_compiles_and_fits_the_page(tmp_path, names, all_pairs):
    chance, topics = np.random.default_rng(0), ["1", "β_2", "what-is-the-capital-of-the-united-states", "4"]
    measures = [*MAIN_MEASURES, "alpha_nDCG(alpha=0.7)@20"]
    runs = [
        Evaluation(
            name=name,
            topics=topics,
            per_topic={m: dict(zip(topics, chance.random(4) / 9 + n / 7, strict=True)) for m in measures},
        )
        for n, name in enumerate(names)
    ]
    log = compiled(tmp_path, compare(runs, all_pairs=all_pairs).table("latex", per_topic=True))
    assert "Overfull" not in log and "too large" not in log


@pytest.mark.latex
def test_every_letter_and_sign_of_the_first_scripts_compiles(tmp_path):
    lines = (latex_escaped(chr(code)) for code in [*range(0x500), *range(0x1E00, 0x2070)])
    assert "Output written" in compiled(tmp_path, "% Needs \n" + "\n".join(lines))
