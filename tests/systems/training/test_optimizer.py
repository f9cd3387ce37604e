import copy

import numpy as np
import pytest
import torch

from factsift.systems.training.optimizer import Optimizer

TORCHS = {
    "adam": torch.optim.Adam,
    "adadelta": lambda *given, **options: torch.optim.Adadelta(*given, rho=0.95, **options),
    "sgd": torch.optim.SGD,
}


@pytest.mark.parametrize("name", TORCHS)
def test_the_layers_move_as_under_torchs_own_class(build, toy, name):
    network, _ = build("pcnn+att", toy["dev"], optimizer=name, hidden_width=4, weight_decay=0.1)
    twin = copy.deepcopy(network)
    ours, theirs = Optimizer(network, 0.5), TORCHS[name](twin.parameters(), lr=0.002, weight_decay=0.1)
    for _ in range(3):
        for each in network, twin:
            sum(weight.sin().sum() for weight in each.parameters()).backward()
        ours.step(np.empty(0, np.int64), None, done=0, factor=1)
        theirs.step()
        theirs.zero_grad()
    torch.testing.assert_close(network.state_dict(), twin.state_dict())
