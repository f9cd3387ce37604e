import polars as pl

import factsift as fs
from factsift.dataset.store import load_dataset


def test_the_evidence_has_its_page(toy, toy_text, pdf, tmp_path):
    sentences = [" ".join(record["token"]) for record in toy["train"]]
    pages = [sentences[start : start + 15] for start in range(0, len(sentences), 15)]
    drawn = ([(72, 700 - 40 * at, 10, text) for at, text in enumerate(page)] for page in pages)
    (tmp_path / "a.pdf").write_bytes(pdf(*drawn))
    result = fs.run(tmp_path / "a.pdf", toy_text["kb"], out=tmp_path / "out", system="mintz", top=10)
    listed = pl.read_csv(tmp_path / "out/facts.csv")
    assert listed["page"].n_unique() > 1
    assert all(evidence in pages[page - 1] for evidence, page in listed["evidence", "page"].iter_rows())
    assert all(own["text"] in pages[own["page"] - 1] for own in result.facts["evidence"].explode())
    assert load_dataset(tmp_path / "out/dataset").pages == result.dataset.pages
    assert result.model.extract(toy_text["corpus"], top=1).facts["page"].to_list() == [None]
