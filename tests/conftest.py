import ctypes
import io
import json
import random
import string

import pypdfium2
import pytest
import torch

from factsift.systems.catalogue import neural_systems
from factsift.systems.settings import Settings

WORDING = {
    "born_in": ["{h} was born in {t}", "{t} is the birthplace of {h}", "{h} , a native of {t} , sang"],
    "mayor_of": ["{h} is mayor of {t}", "{t} elected {h} as mayor", "{h} governs {t} from the town hall"],
    "NA": ["{h} never saw {t}", "{t} was only a stop for {h}", "{h} wrote a letter about {t}"],
}


def record(sentence, head="Ada Quill", tail="Lowmere", relation="NA"):
    """An OpenNRE line from a spaced sentence with {h} and {t} in it."""
    tokens, spans = [], {}
    for word in sentence.split():
        words = {"{h}": head, "{t}": tail}.get(word, word).split()
        spans[word] = [len(tokens), len(tokens) + len(words)]
        tokens += words
    mentions = {
        role: {"id": name, "name": name, "pos": spans[f"{{{role}}}"]}
        for role, name in (("h", head), ("t", tail))
    }
    return {"token": tokens, **mentions, "relation": relation}


def toy_records(n_pairs, seed):
    """Pairs of one to three sentences. A pair's first sentence states its relation; later ones may not."""
    draw, records = random.Random(seed), []
    for number in range(n_pairs):
        relation = draw.choice(list(WORDING))
        head, tail = f"Ada{seed}x{number} Quill{number}", f"Lowmere{draw.randrange(20)}"
        for place in range(draw.randint(1, 3)):
            wording = draw.choice(WORDING["NA" if place and draw.random() < 0.4 else relation])
            records.append(record(f"{wording} in {draw.randrange(1800, 1990)} .", head, tail, relation))
    return records


@pytest.fixture(scope="session", name="record")
def record_fixture():
    return record


@pytest.fixture(scope="session")
def toy():
    return {"train": toy_records(300, 0), "dev": toy_records(40, 1), "test": toy_records(60, 2)}


@pytest.fixture(scope="session")
def toy_files(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    for name, records in toy.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in records))
    return {name: folder / f"{name}.jsonl" for name in toy}


@pytest.fixture(scope="session")
def toy_text(toy, tmp_path_factory):
    """The training records as raw text, a table of four facts in five, and the fifths that it lacks."""
    folder, records = tmp_path_factory.mktemp("text"), toy["train"]
    (folder / "corpus.txt").write_text("\n\n".join(" ".join(line["token"]) for line in records))
    facts = sorted(
        {(line["h"]["id"], line["relation"], line["t"]["id"]) for line in records if line["relation"] != "NA"}
    )
    hidden = set(facts[::5])
    known = "".join(",".join(fact) + "\n" for fact in facts if fact not in hidden)
    (folder / "kb.csv").write_text("head,relation,tail\n" + known)
    names = sorted({line[role]["id"] for line in records for role in "ht"})
    (folder / "names.csv").write_text("id,name\n" + "".join(f"{name},{name}\n" for name in names))
    return {
        "corpus": folder / "corpus.txt",
        "kb": folder / "kb.csv",
        "names": folder / "names.csv",
        "hidden": hidden,
    }


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """The folder of a tiny untrained BERT that knows the toy sentences' words, and spells out the rest."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("backbone")
    words = {word for sentences in WORDING.values() for sentence in sentences for word in sentence.split()}
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words | {"lowmere", "quill", *letters})]
    pieces += [f"##{letter}" for letter in letters]
    transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=140, **sizes)
        transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def build():
    """An untrained network with random weights throughout, and a packer for its records."""

    from factsift.dataset.opening import open_data  # the GPU tests need no polars

    def build(system, records, **settings):
        dataset, settings = open_data(records), Settings(min_count=1, **settings)
        network = neural_systems()[system].start(dataset, None, settings, seed=0)
        network.table *= 5
        generator = torch.Generator().manual_seed(0)
        for weight in network.parameters():
            weight.data += 0.1 * torch.randn(weight.shape, generator=generator)
        return network.eval(), network.packer(dataset)

    return build


@pytest.fixture(scope="session", autouse=True)
def no_checker():
    """A real one would take most of the suite's time, so the tests of the check ask for theirs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACTSIFT_CHECKER", "none")
        yield


@pytest.fixture(scope="session")
def pdf():
    def pdf(*pages):
        """Each page is a list of lines: left, height, size and text."""
        document = pypdfium2.PdfDocument.new()
        for lines in pages:
            page = document.new_page(612, 792)
            for left, height, size, text in lines:
                line = pypdfium2.raw.FPDFPageObj_NewTextObj(document, b"Helvetica", size)
                pypdfium2.raw.FPDFText_SetText(line, (ctypes.c_ushort * (len(text) + 1))(*map(ord, text)))
                pypdfium2.raw.FPDFPageObj_Transform(line, 1, 0, 0, 1, left, height)
                pypdfium2.raw.FPDFPage_InsertObject(page, line)
            page.gen_content()
        document.save(file := io.BytesIO())
        return file.getvalue()

    return pdf
