import numpy as np
import pytest

from factsift.reviewing.estimation import Answers, Share, longest_list, precision_of_top, probabilities
from factsift.reviewing.sampling import band_ends, draw_places


def ranking(n, seed=0):
    """Scores, each fact's chance of being true, and its truth."""
    chance = 0.97 / (1 + (np.arange(n) / 1500) ** 1.5)
    return chance**2, chance, np.random.default_rng(seed).random(n) < chance


def sample(truth, seed):
    places = draw_places(len(truth), np.random.default_rng(seed))
    return Answers(places, truth[places].astype(float))


@pytest.mark.parametrize("n", [0, 1, 100, 101, 999, 1001, 5000, 50_000, 10**8])
def test_the_draw_is_distinct_reaches_every_band_and_favours_the_top(n):
    places = draw_places(n, np.random.default_rng(0))
    assert len(set(places)) == len(places) == min(n, 100)
    assert np.sum(places < 1000) >= min(n, 70)
    assert set(band_ends(n).searchsorted(places, "right")) == set(range(len(band_ends(n)) if n else 0))


@pytest.mark.parametrize("n_answered", [100, 30])
def test_the_estimate_is_unbiased_and_the_interval_covers(n_answered):
    truth = ranking(5000)[2]
    samples = [sample(truth, seed) for seed in range(200)]
    for n in 300, 1000, 3000:
        found = [precision_of_top(Answers(s.places[:n_answered], s.truth[:n_answered]), n) for s in samples]
        shares, right = [share for share in found if share], truth[:n].mean()
        assert np.mean([share.estimate for share in shares]) == pytest.approx(right, abs=0.025)
        assert np.mean([share.low <= right <= share.high for share in shares]) >= 0.9


def test_bands_weigh_by_their_size_and_not_by_their_draws():
    drawn = Answers(np.array([1, 2, 3, 4, 150, 250]), np.array([1, 1, 1, 1, 1, 0.0]))
    assert precision_of_top(drawn, 300).estimate == pytest.approx(2 / 3, abs=1e-4)
    assert precision_of_top(drawn, 1000) is None


def test_one_large_band_gets_the_textbook_interval():
    drawn = Answers(10**6 - 1 - np.arange(10), np.array([1.0] * 8 + [0] * 2))
    assert precision_of_top(drawn, 10**6) == Share(0.8, 0.4931, 0.9632)


def test_a_list_judged_whole_is_exact_but_for_the_unsure():
    assert precision_of_top(Answers(np.arange(4), np.array([1, 1, 1, 0.0])), 4) == Share(0.75, 0.75, 0.75)
    assert precision_of_top(Answers(np.arange(5), np.array([1, 1, 1, 0, np.nan])), 5) == Share(0.75, 0.6, 0.8)


def reached(verdicts, n_elsewhere=0):
    """A letter for each drawn fact: y and n were asked for, p is a picked no, and - has no verdict."""
    given = [{"y": "yes", "n": "no", "p": "no"}.get(letter) for letter in verdicts]
    is_asked, n_judged = [letter in "yn" for letter in verdicts], len(verdicts.replace("-", "")) + n_elsewhere
    truth = Answers.of(range(len(verdicts)), given, is_asked, n_judged).truth
    return "".join("?" if np.isnan(own) else "ny"[int(own)] for own in truth)


def test_a_skipped_fact_is_unsure_and_one_never_reached_is_left_out():
    assert reached("y-n--") == "y?n"


def test_a_pick_counts_only_once_the_review_has_passed_it():
    assert reached("yyyyypyyyyypp-p") == "yyyyynyyyyy"
    assert reached("y" * 10 + "---n" * 4) == "y" * 10
    assert reached("pp-p--") == reached("n---n---n") == reached("n---", n_elsewhere=5) == ""
    assert reached("ppp") == "nnn"


def test_a_relation_whose_facts_were_wrong_gets_a_lower_probability():
    relations, places = np.arange(300) % 3, np.flatnonzero(np.arange(60) % 3 < 2)
    good, bad, unjudged = probabilities(
        Answers(places, 1.0 - relations[places]), np.full(300, 0.5), relations
    )[:3]
    assert good > 0.85 > 0.15 > bad
    assert unjudged == pytest.approx(0.5, abs=0.01)


def test_probabilities_follow_the_truth_and_the_export_meets_its_precision():
    scores, chance, truth = ranking(5000)
    errors, met = [], []
    for seed in range(30):
        drawn = sample(truth, seed)
        probability = probabilities(drawn, scores, np.zeros(5000, int))
        assert np.all(np.diff(probability) <= 0)
        errors.append(np.abs(probability - chance).mean())
        met.append(truth[: longest_list(drawn, probability, 0.8)].mean())
    assert np.mean(errors) < 0.09
    assert np.mean(met) == pytest.approx(0.81, abs=0.025)


def test_verdicts_that_all_agree_give_no_certainty_and_ties_agree():
    probability = probabilities(
        Answers(np.arange(3), np.ones(3)), np.array([0.9, 0.5, 0.5, 0.0]), np.zeros(4, int)
    )
    assert 0.5 < probability[0] < 0.99
    assert probability[1] == probability[2]
