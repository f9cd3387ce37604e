import pytest

import factsift as fs


def test_a_bag_of_5000_sentences_is_scored_whole(toy, record):
    model = fs.train(
        toy["train"], system="pcnn+one", config={"hidden_width": 16, "learning_rate": 0.01}, epochs=3
    )
    noise = [record(f"{{h}} never saw {{t}} in {year} .") for year in range(4_999)]
    telling = record("{h} was born in {t} in 1850 .", relation="born_in")

    def born_in(records):
        return model.evaluate(records).predictions.filter(relation="born_in")["score"].item()

    # `one` gives a bag the score of its best sentence, which a sample would most likely miss.
    assert born_in(noise) < born_in([*noise, telling]) == pytest.approx(born_in([telling]), abs=1e-5)
