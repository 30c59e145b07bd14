from rs_gym import make_scenario
from rs_train import evaluate


def test_halving_keeps_the_better_half():
    result = evaluate("halving", make_scenario(n_alternatives=11, n0=0, budget=400), 50)
    assert [round_.survivors for round_ in result.rounds] == [6, 3, 2, 1]
    assert sum(round_.budget for round_ in result.rounds) == 400
