from helpers import random_beliefs
from rs_gym.stopping import Budget


def test_a_budget_waits_for_the_episode_that_ends_first():
    belief = random_beliefs(3, remaining=[9, 4, 6])
    assert (Budget().patience(belief), Budget(unspent=3).patience(belief)) == (4, 1)
    assert Budget(unspent=4).reached(belief).tolist() == [False, True, False]
