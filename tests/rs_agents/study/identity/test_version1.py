from functools import partial

import numpy as np

from rs_agents.study.identity.version1 import fingerprint, simulator_name


class Shop:
    def __init__(self):
        self.days, self.rates, self.rule = frozenset("abc"), np.arange(2.0), object()


def test_designs_and_simulators_have_the_names_that_the_first_release_gave_them():
    assert fingerprint([Shop(), {"size": (1, None)}]).startswith("aa0bc4a0549bca03")
    assert simulator_name(partial(max, 1, key=abs)) == "max with arguments 11a709e882d4"
