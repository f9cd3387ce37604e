from factsift.core import progress


def test_no_bar_is_live_between_steps(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("TTY_INTERACTIVE", "1")
    with progress.show_progress():
        live = progress._displays[-1].live
        with progress.step("Reading"):
            with progress.step("Counting"):
                pass
            assert live.is_started
        assert not live.is_started
    assert "Reading" in capsys.readouterr().err
